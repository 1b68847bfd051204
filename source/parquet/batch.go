package parquet

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A batch is one worker's place in the file. Its rows lie within one page of
// each column.
type batch struct {
	scan    *scan
	stretch *stretch
	decoder decoder
	cursors []cursor
	needs   []need

	task *task
	// first counts within the row group.
	first int64
	rows  int
	// damage is the first failure to read a page. The page then reads as nulls,
	// and the scan ends with this error as soon as the visit does.
	damage  error
	helping bool

	leads *batch
	lead  []byte
}

// A need is a column that is read in one way.
type need struct {
	source.Need
	*cursor
	// stretch is the column's own, or else the batch's.
	stretch *stretch
	texts   textReader
	numbers numberReader
	// unmixer is nil unless the column is a mixture.
	unmixer *unmixer
}

func (s *scan) newBatch(st *stretch) *batch {
	b := &batch{decoder: decoder{thrift: newThriftDecoder()}, cursors: make([]cursor, len(s.used)), needs: make([]need, len(s.slots))}
	for i, wanted := range s.request.Needs {
		n := &b.needs[i]
		n.Need, n.cursor = wanted, &b.cursors[s.slots[i]]
		n.texts.dates.Column = wanted.Column
	}
	b.enter(s, st)
	return b
}

// batchFor takes over the batch that a worker used last, with its dictionaries
// and buffers, if values read the same here as they did there.
func (s *scan) batchFor(st *stretch, cache *ability.WorkerCache) *batch {
	b, held := cache.Held.(*batch)
	switch {
	case held && b.stretch == st:
	case held && b.stretch.isLike(st) && slices.Equal(b.scan.slots, s.slots) &&
		slices.EqualFunc(b.cursors, s.used, func(c cursor, index int) bool { return c.column.valueType == s.column(index).valueType }):
		b.enter(s, st)
	default:
		b = s.newBatch(st)
		cache.Held = b
	}
	return b
}

func (b *batch) enter(s *scan, st *stretch) {
	b.scan, b.stretch, b.leads = s, st, nil
	b.decoder.open(s.data, s.size)
	for i, index := range s.used {
		c := &b.cursors[i]
		c.batch, c.column, c.chunk, c.page = b, s.column(index), nil, nil
	}
	for i := range b.needs {
		n := &b.needs[i]
		n.stretch = st
		if own, ok := st.own[n.column.name]; ok {
			n.stretch = own
			n.texts.dict.SetNotation(own.notation)
		}
		if m := s.mixtureOf(n.column.name); m >= 0 {
			n.unmixer = newUnmixer(&b.cursors[slices.Index(s.used, markerIndex(m))], n.column, st.variants[m])
		}
		if n.column.printsPoint() {
			n.texts.dict.SetNotation(sourcekit.WithPoint(n.stretch.notation))
		}
		r := &n.numbers
		r.parser, r.readAt = sourcekit.NumberReader{Column: b.needs[i].Column, Currencies: s.currencies}, source.Place{}
	}
}

// walk moves the batch over the rows of a task.
func (b *batch) walk(ctx context.Context, t *task, visit func(*batch) error) error {
	b.task = t
	for b.first = t.from; b.first < t.to; b.first += int64(b.rows) {
		end := min(t.to, b.first+batchRows)
		for i := range b.cursors {
			end = min(end, b.cursors[i].seek(&t.chunks[i]))
		}
		b.rows = int(end - b.first)
		err := ctx.Err()
		if err == nil && b.damage == nil {
			err = visit(b)
		}
		if b.damage != nil {
			return b.damage
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// loadOthers is what a worker does in place of waiting for a cursor's large page.
func (b *batch) loadOthers(waiting *cursor) {
	if b.helping {
		return
	}
	b.helping = true
	for i := range b.cursors {
		if c := &b.cursors[i]; c != waiting && c.page == nil && c.chunk != nil && !c.chunk.isBusy() {
			c.load()
		}
	}
	b.helping = false
}

func (b *batch) Len() int { return b.rows }

func (b *batch) Place(row int) source.Place {
	return source.Place{File: b.scan.path, Line: b.task.before + b.first + int64(row) + 1}
}

func (b *batch) Notation() *source.Notation { return b.stretch.notation() }
