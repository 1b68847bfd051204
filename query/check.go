package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
)

func (t *table) validateCheck() error {
	if t.Check == nil {
		return nil
	}
	drops := false
	for _, d := range t.scan.dimensions {
		if d.Inner == Drop && t.axisNamed(d.Name) < 0 {
			return fmt.Errorf("check needs %s in by, since it has inner: drop", d.Name)
		}
		drops = drops || d.Inner == Drop
	}
	if !drops {
		return errors.New("check has nothing to compare; say inner: drop in the dimension whose totals the facts report")
	}
	if sums := len(t.checkedMeasures()); sums == 0 || sums > math.MaxUint8 {
		return fmt.Errorf("check compares the measures that are plain sums, and needs from 1 to %d of them", math.MaxUint8)
	}
	_, _, err := t.Check.tolerance()
	return err
}

func (t *table) checkedMeasures() (measures []int) {
	for measure := range t.measures {
		if i, ok := t.formulas.Direct(measure); ok && t.aggregates[i].Func == formula.Sum {
			measures = append(measures, measure)
		}
	}
	return measures
}

// tolerance returns an amount, or a share of the reported value.
func (c *Check) tolerance() (tolerance *big.Rat, isShare bool, err error) {
	number, isShare := strings.CutSuffix(strings.TrimSpace(c.Tolerance), "%")
	if c.Tolerance == "" {
		number = "0"
	}
	amount, err := decimal.Parse(strings.TrimSpace(number))
	if err != nil || amount.Sign() < 0 {
		return nil, false, fmt.Errorf("the tolerance %s is neither an amount such as 0.5 nor a share such as 1%%", text.Quote(c.Tolerance))
	}
	if tolerance = amount.Rat(); isShare {
		tolerance.Quo(tolerance, big.NewRat(100, 1))
	}
	return tolerance, isShare, nil
}

// differences compares the totals that the facts report with the computed ones.
func (t *table) differences(ctx context.Context) (*Result, int, error) {
	reported, err := t.collect(ctx, t.reportedSpec())
	if err != nil {
		return nil, 0, err
	}
	if reported.Len == 0 {
		return nil, 0, t.fail(errors.New("check has nothing to compare: no fact names a member that has others under it"))
	}
	asked := t.spec()
	asked.Targets = &roll.Targets{Len: reported.Len, Codes: slices.Clone(reported.Members)}
	for _, a := range t.axes[len(t.By):] {
		asked.Targets.Codes = append(asked.Targets.Codes, a.constant(reported.Len))
	}
	computed, err := t.collect(ctx, asked)
	if err != nil {
		return nil, 0, err
	}
	columns, err := t.columns()
	if err != nil {
		return nil, 0, err
	}
	result, rows := t.newDifferences(columns)
	checked := t.checkedMeasures()
	for cell := range reported.Len {
		for word, measure := range checked {
			said, found := reported.Values[measure].Numbers, computed.Values[measure].Numbers
			if !t.Check.differs(said, found, cell) {
				continue
			}
			for key := range rows.Members {
				rows.Members[key] = append(rows.Members[key], reported.Members[key][cell])
			}
			rows.Values[0].Marks = append(rows.Values[0].Marks, uint8(word+1))
			if err := addDifference(rows, said, found, cell); err != nil {
				return nil, 0, t.fail(err)
			}
		}
	}
	return result, rows.Len, nil
}

// newDifferences returns a result that delivers the block, which has no rows yet.
func (t *table) newDifferences(measures []Column) (*Result, *Block) {
	words, number := Column{Name: "measure", OnlyWords: true}, Column{Scale: math.MaxInt, Finer: true}
	for _, measure := range t.checkedMeasures() {
		words.Words = append(words.Words, measures[measure].Name)
		number.Float, number.Scale = number.Float || measures[measure].Float, min(number.Scale, measures[measure].Scale)
	}
	rows := &Block{Members: make([][]uint32, len(t.By)), Values: []Values{{}}}
	result := &Result{Name: t.Name, Keys: t.resultKeys(), Columns: []Column{words}}
	for _, number.Name = range []string{"reported", "computed", "difference"} {
		values := &decimal.Vector{Scale: number.Scale}
		if number.Float {
			values.Form = decimal.Float
		}
		result.Columns, rows.Values = append(result.Columns, number), append(rows.Values, Values{Numbers: values})
	}
	result.Stream = func(_ context.Context, newPart func() Part) error { return deliver(newPart(), rows) }
	return result, rows
}

func addDifference(rows *Block, reported, computed *decimal.Vector, cell int) error {
	row := rows.Len
	rows.Len++
	for _, values := range rows.Values[1:] {
		values.Numbers.Resize(rows.Len)
	}
	rows.Values[1].Numbers.SetFrom(row, reported, cell)
	rows.Values[2].Numbers.SetFrom(row, computed, cell)
	if reported.Form == decimal.Float {
		difference, _ := new(big.Rat).Sub(ratOrZero(computed, cell), ratOrZero(reported, cell)).Float64()
		rows.Values[3].Numbers.SetFloat(row, difference)
		return nil
	}
	difference, err := reported.Decimal(cell).Neg(), error(nil)
	if !computed.IsEmpty(cell) {
		difference, err = difference.Add(computed.Decimal(cell))
	}
	rows.Values[3].Numbers.Set(row, difference)
	return err
}

func ratOrZero(values *decimal.Vector, row int) *big.Rat {
	switch {
	case values.IsEmpty(row):
		return new(big.Rat)
	case values.Form == decimal.Float:
		return new(big.Rat).SetFloat64(values.Floats[row])
	}
	return values.Decimal(row).Rat()
}

func (c *Check) differs(reported, computed *decimal.Vector, cell int) bool {
	if reported.IsEmpty(cell) {
		return false
	}
	said := ratOrZero(reported, cell)
	difference, size := new(big.Rat).Sub(ratOrZero(computed, cell), said), new(big.Rat).Abs(said)
	allowed, isShare, _ := c.tolerance()
	if isShare {
		allowed.Mul(allowed, size)
	}
	if reported.Form == decimal.Float { // their last digits mean nothing
		allowed.Add(allowed, size.Mul(size, big.NewRat(1, 1e14)))
	}
	return difference.Abs(difference).Cmp(allowed) > 0
}

// reportedSpec is the rollup that leaves each reported total as it is.
func (t *table) reportedSpec() roll.Spec {
	spec := t.spec()
	spec.Targets, spec.Empty = nil, false
	for i := range t.By {
		spec.Axes[i].Wanted, spec.Axes[i].Rolled = nil, true
	}
	for i := range spec.Layers {
		view := spec.Layers[i].Cells.(*cube.View)
		totals := &reportedCells{Cells: view.Of, drops: make([][]bool, len(view.Codes))}
		for axis, a := range t.axes {
			key := view.Keys[axis]
			for id, m := range a.members {
				code := a.code(m)
				if a.shown.Hidden(code) && !m.inner { // the leaves that share a label have the same facts
					code = a.shown.Parents(code)[0].Member
				}
				view.Codes[key][id], totals.drops[key] = code, append(totals.drops[key], a.drops(m))
			}
		}
		view.Of = totals
	}
	return spec
}

// reportedCells are those cells of a fold that some dimension drops.
type reportedCells struct {
	cube.Cells
	drops [][]bool // by key and id
}

func (r *reportedCells) Each(visit func(*cube.Chunk) error) error {
	var picked cube.Chunk
	var entries []uint32
	return r.Cells.Each(func(chunk *cube.Chunk) error {
		entries = entries[:0]
		for entry := range chunk.Rows {
			for key, drops := range r.drops {
				if drops != nil && drops[chunk.Codes[key][entry]] {
					entries = append(entries, uint32(entry))
					break
				}
			}
		}
		picked.Pick(chunk, entries)
		return visit(&picked)
	})
}

// collect returns all the rows of a rollup as one block.
func (t *table) collect(ctx context.Context, spec roll.Spec) (*Block, error) {
	all := &Block{Members: make([][]uint32, len(t.By))}
	for range t.measures {
		all.Values = append(all.Values, Values{Numbers: new(decimal.Vector)})
	}
	return all, t.roll(ctx, spec, func() roll.Part {
		return t.newFinisher(&holder{visit: func(block *Block) error {
			for key, members := range block.Members {
				all.Members[key] = append(all.Members[key], members...)
			}
			for i, values := range block.Values {
				all.Values[i].Numbers.Widen(values.Numbers.Form)
				all.Values[i].Numbers.Resize(all.Len + block.Len)
				for row := range block.Len {
					all.Values[i].Numbers.SetFrom(all.Len+row, values.Numbers, row)
				}
			}
			all.Len += block.Len
			return nil
		}})
	})
}
