package parquet

import (
	"context"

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
	texts   textReader
	numbers numberReader
}

func (s *scan) newBatch(st *stretch) *batch {
	b := &batch{scan: s, stretch: st, decoder: decoder{file: s.data, thrift: newThriftDecoder()}}
	for _, index := range s.used {
		b.cursors = append(b.cursors, cursor{batch: b, column: s.column(index)})
	}
	b.needs = make([]need, len(s.slots))
	for i, wanted := range s.request.Needs {
		n := &b.needs[i]
		n.Need, n.cursor = wanted, &b.cursors[s.slots[i]]
		n.texts.dates.Column = wanted.Column
		n.numbers.parser = source.NumberReader{Column: wanted.Column, Currencies: s.currencies}
	}
	return b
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
