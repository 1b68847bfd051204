package result

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// A Tolerance is how far a reported total may be from the computed one.
type Tolerance struct {
	amount  *big.Rat
	isShare bool // of the reported value
}

// ParseTolerance reads an amount such as 0.5, or a share such as 1%. The empty text is 0.
func ParseTolerance(written string) (Tolerance, error) {
	if written == "" {
		return Tolerance{amount: new(big.Rat)}, nil
	}
	number, isShare := strings.CutSuffix(strings.TrimSpace(written), "%")
	amount, err := decimal.Parse(strings.TrimSpace(number))
	if err != nil || amount.Sign() < 0 {
		return Tolerance{}, fmt.Errorf("the tolerance %s is neither an amount such as 0.5 nor a share such as 1%%", text.Quote(written))
	}
	t := Tolerance{amount.Rat(), isShare}
	if isShare {
		t.amount.Quo(t.amount, big.NewRat(100, 1))
	}
	return t, nil
}

func (t Tolerance) exceeded(reported, computed *decimal.Vector, cell int) bool {
	if reported.IsEmpty(cell) {
		return false
	}
	said := ratOrZero(reported, cell)
	size, allowed := new(big.Rat).Abs(said), new(big.Rat).Set(t.amount)
	if t.isShare {
		allowed.Mul(allowed, size)
	}
	if max(reported.Form, computed.Form) == decimal.Float { // their last digits mean nothing
		allowed.Add(allowed, size.Mul(size, big.NewRat(1, 1e14)))
	}
	difference := new(big.Rat).Sub(ratOrZero(computed, cell), said)
	return difference.Abs(difference).Cmp(allowed) > 0
}

// ExceededByAll reports whether a reported total is too far from nothing at all.
func (t Tolerance) ExceededByAll(reported *decimal.Vector, cell int) bool {
	var one, nothing decimal.Vector
	one.Take(reported, []uint32{uint32(cell)})
	nothing.Reset(1)
	return t.exceeded(&one, &nothing, 0)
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

// MaxChecked is how many measures a [Check] can compare.
const MaxChecked = math.MaxUint8

// Check is the stage that takes the totals which the facts report, and lists those
// that are not the computed ones.
type Check struct {
	Tolerance Tolerance
	// Measures are the columns to compare.
	Measures []int
	// Compute returns the same columns for the cells of a block, worked out from their parts.
	Compute func(cells *Block) (*Result, error)
}

func (Check) String() string { return "compare reported totals with computed ones" }

// Apply implements [Stage]. The differences are held in memory.
func (c Check) Apply(ctx context.Context, totals *Result) (*Result, error) {
	reported, err := Collect(ctx, totals)
	if err != nil {
		return nil, err
	}
	if reported.Len == 0 {
		return nil, errors.New("check has nothing to compare: no fact names a member that has others under it")
	}
	sums, err := c.Compute(reported)
	if err != nil {
		return nil, err
	}
	computed, err := Collect(ctx, sums)
	if err != nil {
		return nil, err
	}
	differences, rows := c.newDifferences(totals, sums)
	for cell := range reported.Len {
		for word, measure := range c.Measures {
			said, found := reported.Values[measure].Numbers, computed.Values[measure].Numbers
			if !c.Tolerance.exceeded(said, found, cell) {
				continue
			}
			for key := range rows.Members {
				rows.Members[key] = append(rows.Members[key], reported.Members[key][cell])
			}
			rows.Values[0].Marks = append(rows.Values[0].Marks, uint8(word+1))
			if err := addDifference(rows, said, found, cell); err != nil {
				return nil, err
			}
		}
	}
	return differences, nil
}

// newDifferences returns a result that delivers the block, which has no rows yet.
func (c Check) newDifferences(totals, sums *Result) (*Result, *Block) {
	words, number := Column{Name: "measure", OnlyWords: true}, Column{Scale: math.MaxInt, Finer: true}
	for _, measure := range c.Measures {
		column := totals.Columns[measure]
		words.Words = append(words.Words, column.Name)
		number.Float = number.Float || column.Float || sums.Columns[measure].Float
		number.Scale = min(number.Scale, column.Scale)
	}
	rows := &Block{Members: make([][]uint32, len(totals.Keys)), Values: []Values{{}}}
	differences := &Result{Name: totals.Name, Keys: totals.Keys, Columns: []Column{words}}
	for _, number.Name = range []string{"reported", "computed", "difference"} {
		values := &decimal.Vector{Scale: number.Scale}
		if number.Float {
			values.Form = decimal.Float
		}
		differences.Columns = append(differences.Columns, number)
		rows.Values = append(rows.Values, Values{Numbers: values})
	}
	differences.Stream = func(_ context.Context, newPart func() Part) error { return deliver(newPart(), rows) }
	return differences, rows
}

func addDifference(rows *Block, reported, computed *decimal.Vector, cell int) (err error) {
	row := rows.Len
	rows.Len++
	for _, values := range rows.Values[1:] {
		values.Numbers.Resize(rows.Len)
	}
	rows.Values[1].Numbers.SetFrom(row, reported, cell)
	rows.Values[2].Numbers.SetFrom(row, computed, cell)
	if max(reported.Form, computed.Form) == decimal.Float {
		difference, _ := new(big.Rat).Sub(ratOrZero(computed, cell), ratOrZero(reported, cell)).Float64()
		rows.Values[3].Numbers.SetFloat(row, difference)
		return nil
	}
	difference := reported.Decimal(cell).Neg()
	if !computed.IsEmpty(cell) {
		difference, err = difference.Add(computed.Decimal(cell))
	}
	rows.Values[3].Numbers.Set(row, difference)
	return err
}
