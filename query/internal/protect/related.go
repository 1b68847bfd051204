package protect

import (
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// combinationOf states a part of a measure as one sum, unless it has only counts, and multiples of them.
func combinationOf(linear formula.Linear, termOf func(formula.Aggregate) disclosure.Term) (_ disclosure.Combination, ok bool) {
	made := disclosure.Combination{Name: linear.Text}
	first := linear.Terms[0]
	for _, t := range linear.Terms {
		// The rules do not care for the unit, and a ratio of 1 keeps the sum exact.
		ratio := t.Factor / math.Abs(first.Factor)
		factor, err := decimal.Parse(strconv.FormatFloat(ratio, 'f', factorPlaces, 64))
		if err != nil || first.Func == formula.Count && math.Abs(ratio) != 1 {
			return made, false
		}
		term := termOf(t.Aggregate)
		term.Factor = factor.Trim(0)
		made.Terms = append(made.Terms, term)
	}
	return made, true
}

// addCombination has a part of a measure tested as one sum.
func (j *joint) addCombination(linear formula.Linear) {
	made, ok := combinationOf(linear, func(a formula.Aggregate) disclosure.Term {
		column := j.column(testedAs(j.scan.Inputs, a))
		return disclosure.Term{Measure: column.Measure, Conditions: column.Conditions}
	})
	same := func(a, b disclosure.Term) bool {
		return a.Measure == b.Measure && a.Factor == b.Factor && slices.Equal(a.Conditions, b.Conditions)
	}
	if ok && !slices.ContainsFunc(j.combinations, func(other disclosure.Combination) bool { return slices.EqualFunc(made.Terms, other.Terms, same) }) {
		j.combinations = append(j.combinations, made)
	}
}

const factorPlaces = 12

// relateSums keeps in the fold what it takes to tell how several sums relate on each
// fact: how many facts a row has, and their signs. A credit note must not blur that
// domestic sales are a part of all sales.
func (j *joint) relateSums() {
	sums := slices.DeleteFunc(slices.Clone(j.measures), func(m jointMeasure) bool { return m.count })
	if len(sums) < 2 {
		return
	}
	j.scan.ByRow = true
	j.sizes = &measure.Partial{Input: j.scan.Inputs.Facts(), Op: state.Count}
	for _, m := range sums {
		for _, p := range m.plain {
			j.keyOf(&negative{p.Input})
		}
	}
}

// negative is the key that is 1 for the facts whose value is below 0, and else 0.
type negative struct{ input *measure.Input }

func (k *negative) Columns() []string { return k.input.Value.Columns() }

func (k *negative) Start(p *pass.Pass) (pass.KeyReader, error) {
	return &negativeReader{k.input.Reader(p), make([][]uint32, p.Workers())}, nil
}

type negativeReader struct {
	input *measure.Reader
	ids   [][]uint32 // by worker
}

func (r *negativeReader) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	values := &r.input.Read(c, rows, measure.Cache{}).Values
	ids := mem.Sized(r.ids[c.Worker], c.Size(rows))
	for row := range ids {
		ids[row] = uint32(mem.Bit(!values.IsEmpty(row) && values.Float64(row) < 0))
	}
	r.ids[c.Worker] = ids
	return ids, false
}

func (r *negativeReader) Finish() {}
