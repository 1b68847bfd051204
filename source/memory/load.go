package memory

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/source"
)

// Load reads a source into memory, in one scan: the columns named, or else all of
// them. Queries of the table give what they would from the source, and their
// errors name the source's files and lines.
func Load(ctx context.Context, src source.Source, columns ...string) (*Table, error) {
	needs, floatBits, err := converted.Needs(ctx, src, columns)
	if err != nil {
		return nil, err
	}
	l := loader{Table: &Table{floatBits: floatBits}}
	for _, need := range needs {
		l.names = append(l.names, need.Column)
	}
	// One worker gets the rows in their order.
	err = src.Scan(ctx, source.Request{Needs: needs, Workers: 1, Copy: true}, func(_ int, batch source.Batch) error {
		if batch.Len() > 0 {
			l.add(batch)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if l.part != nil {
		l.part.seal()
	}
	return l.Table, nil
}

type loader struct {
	*Table
	part *part
	// hasGap marks the rows of a batch that leave some column empty.
	hasGap []bool
	leads  []uint32
}

func (l *loader) add(batch source.Batch) {
	if stretch := converted.Of(batch); l.part == nil || !stretch.Continues(l.part.Stretch) {
		if l.part != nil {
			l.part.seal()
		}
		l.part = l.newPart(stretch)
	}
	s := l.newSegment(l.part, batch.Len(), batch.Place(0))
	s.lines = lines(batch)
	s.faults = slices.Clone(source.RowFaults(batch, nil))
	l.hasGap = append(l.hasGap[:0], make([]bool, s.rows)...)
	for i, c := range s.columns {
		if l.floatBits[i] > 0 {
			s.cells[i].numbers = copyNumbers(batch.Numbers(i, nil))
		} else if integers, ok := sourcekit.IntegersToCopy(batch, i); ok {
			c.addIntegers(&s.cells[i], integers)
		} else {
			c.addTexts(&s.cells[i], batch.Texts(i, nil), &c.ofTexts)
			l.markGaps(c)
		}
	}
	if s.Footers {
		l.addLeads(s, batch)
	}
}

// lines returns nil if the rows follow each other.
func lines(batch source.Batch) []int64 {
	first := batch.Place(0).Line
	var all []int64
	for row := range batch.Len() {
		line := batch.Place(row).Line
		if all == nil && line == first+int64(row) {
			continue
		}
		for len(all) < row {
			all = append(all, first+int64(len(all)))
		}
		all = append(all, line)
	}
	return all
}

func copyNumbers(numbers source.Numbers) source.Numbers {
	own := &decimal.Vector{Form: numbers.Form, Scale: numbers.Scale}
	own.Concat(numbers.Vector)
	return source.Numbers{Vector: own, Faults: slices.Clone(numbers.Faults)}
}

func (l *loader) markGaps(c *column) {
	if empty, occurs := c.table.Find([]byte{0}); occurs && l.part.Footers {
		for row, code := range c.codes {
			l.hasGap[row] = l.hasGap[row] || code == empty
		}
	}
}

// addLeads keeps a row's first field only where it may be the word of a footer,
// which leaves some column empty.
func (l *loader) addLeads(s *segment, batch source.Batch) {
	c := s.part.leads
	none := c.code("", nil, nil)
	l.leads = l.leads[:0]
	for row, hasGap := range l.hasGap {
		l.leads = append(l.leads, none)
		if !hasGap {
			continue
		}
		if lead := batch.Lead(row); len(lead) > 0 && (lead[0] < '0' || lead[0] > '9') {
			l.leads[row] = c.code(string(lead), nil, nil)
		}
	}
	s.leads.Pack(l.leads)
}
