package query

import (
	"errors"
	"math"
	"strings"
	"sync/atomic"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A contributor is the key that tells respondents apart.
type contributor struct {
	// Either a column names them, or the facts are numbered as they come.
	column   string
	identity *identity
	numbered atomic.Int64
	ids      [][]uint32 // by worker
}

func (s *scan) newContributor(column string) (k *contributor, err error) {
	k = &contributor{column: column, ids: make([][]uint32, s.options.Threads)}
	if strings.ReplaceAll(column, " ", "") == EachRow {
		s.byRow = true
		return k, nil
	}
	k.identity, err = s.identity(formula.Aggregate{Func: formula.Distinct, Value: formula.Column(column)})
	return k, err
}

func (k *contributor) read(r *reader, rows source.Rows) ([]uint32, bool) {
	if k.identity == nil {
		return k.number(r, rows), false
	}
	ids, omits := k.identity.read(r, rows)
	for i := 0; omits && i < len(ids); i++ {
		if ids[i] == cube.Omitted {
			r.blame(rows, []source.Fault{{Row: i, Err: &source.ValueError{Column: k.column, Problem: "names no contributor, and under confidentiality every fact needs one"}}})
		}
	}
	return ids, omits
}

func (k *contributor) number(r *reader, rows source.Rows) []uint32 {
	ids := mem.Sized(k.ids[r.worker], r.size(rows))
	end := k.numbered.Add(int64(len(ids)))
	if end > math.MaxInt32 && len(ids) > 0 {
		r.blame(rows, []source.Fault{{Err: errors.New("the facts are too many to be a contributor each; the limit is about two billion")}})
	}
	for i := range ids {
		ids[i] = uint32(end-int64(len(ids)-i)) & math.MaxInt32
	}
	k.ids[r.worker] = ids
	return ids
}

// size is above every id.
func (k *contributor) size() int {
	if k.identity != nil {
		return k.identity.size()
	}
	return int(k.numbered.Load())
}

func (k *contributor) columns() []string { return []string{k.column} }

func (k *contributor) seal() {}

// A condition is the key that is 1 for the facts that meet an aggregate's where, and else 0.
type condition struct {
	counter *input
	ids     [][]uint32 // by worker
}

func (k *condition) read(r *reader, rows source.Rows) ([]uint32, bool) {
	ids := k.ids[r.worker][:0]
	for _, count := range k.counter.counted(r, rows) {
		ids = append(ids, uint32(count))
	}
	k.ids[r.worker] = ids
	return ids, false
}

func (k *condition) columns() []string { return k.counter.Where.Columns() }

func (k *condition) seal() {}

// A grossing multiplies each value of an input, or each 1 of a count, by the fact's sampling weight.
type grossing struct {
	values, weights *input
	column          string
}

// grossedUp returns the input with sampling weights applied, if the plan has any.
func (s *scan) grossedUp(values *input) *input {
	c := s.secrecy
	if c == nil || c.Weight == "" {
		return values
	}
	if c.grossed[values] == nil {
		s.byRow = true
		c.grossed[values] = s.newInput(formula.Aggregate{Func: formula.Sum})
		c.grossed[values].grossing = &grossing{values, s.input(formula.Aggregate{Func: formula.Sum, Value: formula.Column(c.Weight)}), c.Weight}
	}
	return c.grossed[values]
}

func (g *grossing) multiply(products *decimal.Vector, r *reader, rows source.Rows, known map[*input]*state.Numbers) {
	for _, in := range []*input{g.values, g.weights} {
		if known[in] == nil {
			known[in] = in.read(r, rows, known)
		}
	}
	values, weights := &known[g.values].Values, &known[g.weights].Values
	products.Reset(values.Len())
	products.Scale = values.Scale + weights.Scale
	for row := range values.Len() {
		var err error
		switch {
		case values.IsEmpty(row), g.values.Func == formula.Count && values.Ints[row] == 0:
		case weights.IsEmpty(row), weights.Float64(row) < 0:
			err = &source.ValueError{Column: g.column, Value: string(weights.Append(nil, row, 0)), Problem: "is no sampling weight, which must be a number and not negative"}
		case values.Form == decimal.Float || weights.Form == decimal.Float:
			products.SetFloat(row, values.Float64(row)*weights.Float64(row))
		default:
			var product decimal.Decimal
			product, err = values.Decimal(row).Mul(weights.Decimal(row))
			products.Set(row, product)
		}
		if err != nil {
			r.blame(rows, []source.Fault{{Row: row, Err: err}})
		}
	}
}

// divideByWeights makes means of sums and the sampling weights behind them.
func divideByWeights(means, sums, weights *decimal.Vector) {
	means.Shape(decimal.Float, 0, sums.Len())
	for row := range means.Floats {
		means.Floats[row] = sums.Float64(row) / weights.Float64(row)
	}
}

// tested is an aggregate as the rules see it: a count, or a sum without and with sampling weights.
type tested struct {
	formula.Aggregate
	plain, grossed partial
}

// measure names the aggregates that differ only in their conditions.
func (a tested) measure() string {
	return formula.Aggregate{Func: a.plain.input.Func, Value: a.Value}.String()
}

func (s *scan) tested(a formula.Aggregate) tested {
	if a.Func == formula.Count {
		counter := partial{s.input(a), state.Count}
		return tested{a, counter, counter}
	}
	sum, op := s.input(formula.Aggregate{Func: formula.Sum, Value: a.Value, Where: a.Where}), state.Sum
	if a.Func == formula.Mean {
		op = state.PlainSum
	}
	return tested{a, partial{sum, op}, partial{s.grossedUp(sum), op}}
}

// tested returns what the rules must judge in each of the table's cells.
func (t *table) tested() (all []tested) {
	for _, a := range t.formulas.Aggregates {
		all = append(all, t.scan.tested(a))
	}
	return all
}
