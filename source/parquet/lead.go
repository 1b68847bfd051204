package parquet

import "cmp"

// Lead is for files that were converted from a format with footers. It may need
// any column, so it moves a batch of its own, one row long.
func (b *batch) Lead(row int) []byte {
	if !b.stretch.Footers {
		return nil
	}
	if b.leads == nil {
		all := &scan{file: b.scan.file, layout: b.scan.layout, data: b.scan.data}
		for i, c := range all.columns {
			if c.problem == nil && c.constant == nil {
				all.used = append(all.used, i)
			}
		}
		b.leads = all.newBatch(b.stretch)
	}
	l := b.leads
	if l.task == nil || l.task.group != b.task.group {
		l.task = new(l.scan.wholeGroup(b.task.group, b.task.before))
	}
	l.first, l.rows, b.lead = b.first+int64(row), 1, b.lead[:0]
	for i := 0; i < len(l.cursors) && len(b.lead) == 0; i++ {
		c := &l.cursors[i]
		c.seek(&l.task.chunks[i])
		b.lead = append(b.lead, c.column.print(c.raw(c.pick(nil), 0))...)
	}
	b.damage = cmp.Or(b.damage, l.damage)
	return b.lead
}
