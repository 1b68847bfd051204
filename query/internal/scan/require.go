package scan

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// fractions is a column whose values must all be from 0 up to 1.
type fractions struct {
	values *measure.Input
	// fitting counts the facts that have such a value, for a source that adds them up.
	fitting *measure.Input
	err     error
}

// RequireFractions makes an error of each fact that stays, and whose value is empty, below 0, or 1 or more.
func (p *Plan) RequireFractions(value *formula.Node, err error) {
	compare := func(op formula.Op, bound int64) *formula.Node {
		return &formula.Node{Op: op, Args: []*formula.Node{value, {Op: formula.OpNumber, Number: decimal.New(bound, 0)}}}
	}
	fits := &formula.Node{Op: formula.OpAnd, Args: []*formula.Node{compare(formula.OpGreaterOrEqual, 0), compare(formula.OpLess, 1)}}
	p.fractions = &fractions{p.Inputs.SumOf(formula.Aggregate{Value: value}), p.Inputs.Of(formula.Aggregate{Func: formula.Count, Where: fits}), err}
}

func (f *fractions) check(p *pass.Pass, c *pass.Cursor, rows source.Rows, cache measure.Cache) {
	if f == nil || !c.Folded && allFractions(&f.values.Reader(p).Read(c, rows, cache).Values) {
		return
	}
	for i, fitting := range f.fitting.Reader(p).Counts(c, rows) {
		if !c.Folded && fitting == 0 || c.Folded && fitting < c.Counts[sourcekit.RowAt(rows, i)] {
			c.RefuseValues(rows, source.Fault{Row: i, Err: f.err})
		}
	}
}

// allFractions is the quick test, which passes only small exact numbers.
func allFractions(values *decimal.Vector) bool {
	one, fits := decimal.New(1, 0).Scaled(values.Scale)
	greatest := uint64(0) // an empty or negative value is greater than any other
	for _, value := range values.Ints {
		greatest = max(greatest, uint64(value))
	}
	return values.Form == decimal.Narrow && fits && greatest < uint64(one)
}
