package scan

import (
	"slices"

	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// Mark returns a key for a feed's folds that is 1 for the facts that pass a filter, and
// else 0. So a table can look past that filter for some measures, and apply it to others.
func (p *Plan) Mark(f *Feed, filter where.Filter) (*where.Set, error) {
	filters := []where.Filter{filter}
	if at := slices.IndexFunc(f.marks, func(set *where.Set) bool { return set.Is(filters) }); at >= 0 {
		return f.marks[at], nil
	}
	set, err := p.Glossary.Prepare(filters)
	if err == nil {
		f.marks = append(f.marks, set)
	}
	return set, err
}

// ByDay returns the key that has the dates within the periods of a calendar.
func (p *Plan) ByDay(calendar *members.Dimension) (*members.Dimension, error) {
	d, err := calendar.ByDay()
	if err != nil {
		return nil, err
	}
	if known := named(p.unnamed, d.Name); known != nil {
		return known, nil
	}
	p.unnamed = append(p.unnamed, d)
	return d, nil
}

// mark comes before the encoders read, since a filter may use their memory.
func (f *feeder) mark(c *pass.Cursor, w *feedWorker) {
	for _, set := range f.marks {
		set.Selector(f.scan.Pass).Select(c, &w.Doubts)
	}
}

// readMembers is [members.Encoder.Read]. It also shows a calendar that needs its
// run the dates of all the batch's rows, which the first feed does for all.
func (f *feeder) readMembers(e *members.Encoder, c *pass.Cursor, rows source.Rows) (ids []uint32, inDoubt bool) {
	if !e.NeedsRun() || f != f.scan.feeders[0] {
		return e.Read(c, rows)
	}
	ids, inDoubt = e.Read(c, nil)
	e.NoteDates(c, ids)
	if rows == nil {
		return ids, inDoubt
	}
	return e.Read(c, rows)
}

// seesAll reports whether the source must deliver the facts that no filter passes, too.
func (p *Plan) seesAll() bool { return slices.ContainsFunc(p.Declared, (*members.Dimension).NeedsRun) }

func (p *Plan) hasMarks() bool {
	return slices.ContainsFunc(p.feeds, func(f *Feed) bool { return f.marks != nil })
}
