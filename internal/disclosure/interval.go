package disclosure

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
)

// An Interval is that of package confidentiality, which documents it.
type Interval struct {
	Value, Level decimal.Decimal
	Low, High    *decimal.Decimal
}

// String reads as "from 700 to 800, for a value of 777 and a level of 77.7".
func (i Interval) String() string {
	bounds := "any number"
	switch {
	case i.Low != nil && i.High != nil:
		bounds = fmt.Sprintf("from %v to %v", i.Low, i.High)
	case i.Low != nil:
		bounds = fmt.Sprintf("at least %v", i.Low)
	case i.High != nil:
		bounds = fmt.Sprintf("at most %v", i.High)
	}
	return fmt.Sprintf("%s, for a value of %v and a level of %v", bounds, i.Value, i.Level)
}

// A reach is how far a cell can move one way, as far as that is known yet, in units of its last digit.
type reach struct {
	cell model.Cell // turned, so that the way is up
	// It can go as far as least. It cannot go as far as beyond, once that is tried.
	least, beyond  exact.Number
	tried, endless bool
}

// intervals returns what the reader of a pattern can tell about the cell of each gap.
func (b *builder) intervals(ctx context.Context, hidden []bool, gaps []model.Gap) ([]Interval, error) {
	p, free := b.unknowns(hidden)
	far := exact.Int(1)
	for _, atom := range p.Atoms {
		far = far.Add(atom.Room.Abs())
	}
	var reaches []reach
	for _, gap := range gaps {
		if isBounded(gap) {
			cell := free(b.problem.Cells[gap.Cell])
			reaches = append(reaches, newReach(&p, cell, -1, far), newReach(&p, cell, 1, far))
		}
	}
	for narrowed := true; narrowed; {
		var err error
		if narrowed, err = narrow(ctx, p, hidden, reaches); err != nil {
			return nil, err
		}
	}
	var intervals []Interval
	for _, gap := range gaps {
		both := make([]reach, 2)
		if isBounded(gap) {
			both, reaches = reaches[:2], reaches[2:]
		}
		intervals = append(intervals, b.interval(gap.Cell, both[0], both[1]))
	}
	return intervals, nil
}

func isBounded(gap model.Gap) bool { return gap.Kind == model.Above || gap.Kind == model.Below }

// unknowns returns the published cells without the atoms that are published alone, which
// are most. The function takes those out of any cell.
func (b *builder) unknowns(hidden []bool) (model.Problem, func(model.Cell) model.Cell) {
	p := model.Problem{Atoms: slices.Clone(b.problem.Atoms), Costs: b.problem.Costs}
	for i := range p.Atoms {
		p.Atoms[i].Owner = model.Nobody
	}
	published := slices.DeleteFunc(slices.Clone(b.problem.Cells), func(c model.Cell) bool { return c.Row == model.Unwritten || hidden[c.Row] })
	known := make([]bool, len(p.Atoms))
	for _, c := range published {
		if len(c.Atoms) == 1 {
			known[c.Atoms[0]] = true
		}
	}
	free := func(c model.Cell) model.Cell {
		made := model.Cell{Row: c.Row}
		for i, atom := range c.Atoms {
			if !known[atom] {
				made.Atoms = append(made.Atoms, atom)
				made.Weights = append(made.Weights, c.Weight(i))
			}
		}
		return made
	}
	for _, c := range published {
		if c = free(c); len(c.Atoms) > 0 {
			p.Cells = append(p.Cells, c)
		}
	}
	return p, free
}

// newReach starts from a distance that only a cell without a bound can go, unless its atoms reach 0 sooner.
func newReach(p *model.Problem, cell model.Cell, sign int64, far exact.Number) reach {
	const leeway = 1 << 10 // for weights
	cell.Weights = slices.Clone(cell.Weights)
	for i := range cell.Weights {
		cell.Weights[i] = cell.Weights[i].Mul(exact.Int(sign))
	}
	cell.Row, cell.Sensitive = model.Unwritten, true
	cell.Level = far.Mul(exact.Int(leeway))
	beyond, _ := p.Needs(&cell)
	return reach{cell: cell, beyond: beyond, endless: beyond.Cmp(cell.Level) == 0}
}

// narrow halves what is open of each reach, by an audit with that distance as the level.
func narrow(ctx context.Context, p model.Problem, hidden []bool, reaches []reach) (narrowed bool, err error) {
	first := len(p.Cells)
	p.Cells = slices.Clip(p.Cells)
	var open []*reach
	for i := range reaches {
		r := &reaches[i]
		if r.cell.Level = r.beyond; r.tried {
			r.cell.Level = floor(r.least.Add(r.beyond).Div(exact.Int(2)))
		}
		if r.cell.Level.Cmp(r.least) > 0 {
			open = append(open, r)
			p.Cells = append(p.Cells, r.cell)
		}
	}
	if open == nil {
		return false, nil
	}
	gaps, _, err := search.Audit(ctx, &p, hidden)
	stuck := make([]bool, len(open))
	for _, gap := range gaps {
		stuck[int(gap.Cell)-first] = gap.Kind == model.Above || gap.Kind == model.Exact
	}
	for i, r := range open {
		if r.tried = true; stuck[i] {
			r.beyond, r.endless = r.cell.Level, false
		} else {
			r.least = r.cell.Level
		}
	}
	return true, err
}

func floor(n exact.Number) exact.Number {
	r := n.Rat()
	return exact.Rat(new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())))
}

func (b *builder) interval(id int32, down, up reach) Interval {
	cell, a := &b.problem.Cells[id], b.origins[id].of
	value := b.origins[id].value
	for i, atom := range cell.Atoms {
		value = value.Add(cell.Weight(i).Mul(exact.Decimal(a.rounded.Decimal(int(atom - a.first)))))
	}
	made := Interval{Value: asDecimal(value), Level: asLevel(cell.Level.Div(a.unit))}
	if !down.endless {
		made.Low = new(asDecimal(value.Sub(down.least.Div(a.unit))))
	}
	if !up.endless {
		made.High = new(asDecimal(value.Add(up.least.Div(a.unit))))
	}
	return made
}

// asLevel rounds a level for people, since one of dominance may have no end.
func asLevel(level exact.Number) decimal.Decimal {
	const places = 6
	return rounded(level, places)
}
