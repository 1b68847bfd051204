// Package memory holds a table that is loaded once and queried many times.
//
// [Load] copies any source, and [New] builds a table from Go values. A [Table] is
// itself a source, which any number of queries may scan at once.
//
// Each value is kept once, and each row has a code of as few bits as tell the
// values apart. A yes/no column thus takes one bit a row, and a filter tests it
// 64 rows at a time.
package memory

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/packed"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/source"
)

// A Table is rows in memory. It never changes.
type Table struct {
	names     []string
	floatBits []int
	rows      int64

	// lock guards the shelves, and the segments, which [Table.Shelf] may swap for equal ones.
	lock     sync.Mutex
	segments []*segment
}

// A part is the rows whose text is written in one way. They share dictionaries.
type part struct {
	converted.Stretch
	columns []*column
	// leads has the first fields of rows that may be footers.
	leads *column
}

// A segment is the rows of one batch.
type segment struct {
	*part
	rows  int
	cells []cells
	leads packed.Codes
	// faults are those of whole rows: see [source.RowFaults].
	faults []source.Fault
	// first is the first row's place. The rest follow it, unless they have lines.
	first source.Place
	lines []int64
}

// Len is the number of rows.
func (t *Table) Len() int64 {
	if t == nil {
		return 0
	}
	return t.rows
}

// Columns returns the names of the columns.
func (t *Table) Columns(context.Context, []string) ([]string, error) {
	if t == nil {
		return nil, sourcekit.ErrNilSource
	}
	return slices.Clone(t.names), nil
}

// Floats names the columns of binary floats, so that a copy of the table keeps them as such.
func (t *Table) Floats(context.Context) (map[string]int, error) {
	if t == nil {
		return nil, sourcekit.ErrNilSource
	}
	floats := map[string]int{}
	for i, bits := range t.floatBits {
		if bits > 0 {
			floats[t.names[i]] = bits
		}
	}
	return floats, nil
}

// Scan calls visit with every batch.
func (t *Table) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	if t == nil {
		return sourcekit.ErrNilSource
	}
	found, err := request.Locate(t.names)
	if err != nil {
		return err
	}
	t.lock.Lock()
	segments := t.segments
	t.lock.Unlock()
	currencies := sourcekit.WatchCurrencies(request)
	batches := make([]*batch, parallel.Workers(request.Workers))
	return currencies.Check(parallel.Each(ctx, len(batches), len(segments), func(worker, i int) error {
		if batches[worker] == nil {
			batches[worker] = newBatch(request.Needs, found, currencies)
		}
		b := batches[worker]
		if b.segment = segments[i]; request.Progress != nil {
			request.Progress(float64(b.rows) / float64(t.rows))
		}
		return b.guard.Visit(visit, worker, b, request.Skip)
	}))
}

func (t *Table) newPart(stretch converted.Stretch) *part {
	p := &part{Stretch: stretch}
	p.leads = newColumn(&p.Notation)
	for range t.names {
		p.columns = append(p.columns, newColumn(&p.Notation))
	}
	for i, bits := range t.floatBits {
		p.columns[i].places = ability.Places(bits)
	}
	return p
}

func (t *Table) newSegment(p *part, rows int, first source.Place) *segment {
	s := &segment{part: p, rows: rows, cells: make([]cells, len(p.columns)), first: first}
	t.segments, t.rows = append(t.segments, s), t.rows+int64(rows)
	return s
}

// seal lets go of what was needed only to add rows.
func (p *part) seal() {
	p.leads.builder = nil
	for _, c := range p.columns {
		c.builder = nil
	}
}
