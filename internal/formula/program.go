package formula

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A program is what the workers on some typed formulas share. Each of them makes
// its own steps from it, one for each node, which hold that node's results.
type program struct {
	// needs says which need of a batch each column node reads.
	needs map[*Node]int
	// rolledUp is set where the rows are cells, not facts.
	rolledUp   bool
	currencies *sourcekit.Currencies

	lock sync.Mutex
	// scales holds the largest scale seen so far in each input of a product.
	scales map[*Node]int
}

func newProgram(currencies *sourcekit.Currencies) *program {
	return &program{needs: map[*Node]int{}, scales: map[*Node]int{}, currencies: currencies}
}

// bind finds a need for each column of a typed formula.
func (p *program) bind(typed *Node, need func(column string, kind source.Kind) int) {
	for n := range typed.all() {
		if n.Op == OpColumn {
			p.needs[n] = need(n.Text, n.Type.kind())
		}
	}
}

func (t Type) kind() source.Kind {
	switch t {
	case Number:
		return source.Number
	case Date:
		return source.Date
	}
	return source.Text
}

// A scope is the rows that steps work on: some of a batch, or else cells.
type scope struct {
	source.Batch
	rows  source.Rows
	count int
	// slots holds the aggregates and measures of the cells.
	slots []source.Numbers
	// noSums marks, by slot, the rows in which a sum stands in a calculated row that is none.
	noSums map[int][]bool
}

func (s *scope) enter(batch source.Batch, rows source.Rows) *scope {
	s.Batch, s.rows, s.count = batch, rows, len(rows)
	if rows == nil {
		s.count = batch.Len()
	}
	return s
}

// Place counts among the rows that were picked.
func (s *scope) Place(row int) source.Place {
	switch {
	case s.Batch == nil:
		return source.Place{}
	case s.rows != nil:
		row = int(s.rows[row])
	}
	return s.Batch.Place(row)
}

func (s *scope) Notation() *source.Notation {
	if s.Batch == nil {
		return nil
	}
	return s.Batch.Notation()
}

func (s *scope) Missing() []string {
	if s.Batch == nil {
		return nil
	}
	return ability.Missing(s.Batch)
}

func (s *scope) Defer() *ability.Deferred { return ability.Settled(s.Notation()) }

// A faultList gathers faults in the order of their rows, the first for each row.
type faultList struct {
	list, spare []source.Fault
}

func (f *faultList) reset() { f.list = f.list[:0] }

// add merges in those faults whose row counts. A nil function counts all rows.
func (f *faultList) add(faults []source.Fault, counts func(row int) bool) {
	if len(faults) == 0 {
		return
	}
	merged, old := f.spare[:0], f.list
	for _, fault := range faults {
		if counts != nil && !counts(fault.Row) {
			continue
		}
		for len(old) > 0 && old[0].Row <= fault.Row {
			merged, old = append(merged, old[0]), old[1:]
		}
		if len(merged) == 0 || merged[len(merged)-1].Row != fault.Row {
			merged = append(merged, fault)
		}
	}
	merged = append(merged, old...)
	f.list, f.spare = merged, f.list
}

// of returns the faults of all the lists.
func (f *faultList) of(lists ...[]source.Fault) []source.Fault {
	f.reset()
	for _, faults := range lists {
		f.add(faults, nil)
	}
	return f.list
}

// sized returns a slice of that length, in the memory of the old one.
func sized[T any](old []T, length int) []T { return slices.Grow(old[:0], length)[:length] }

// filled returns a slice of that length which repeats a value, given an old one that does.
func filled[T any](old []T, length int, value T) []T {
	if length <= cap(old) {
		return old[:length]
	}
	return slices.Repeat([]T{value}, length)[:length:length]
}

// lookUp returns table[code] for each code, in the memory of an old result.
func lookUp[T any](old []T, codes []uint32, table []T) []T {
	results := sized(old, len(codes))
	for row, code := range codes {
		results[row] = table[code]
	}
	return results
}
