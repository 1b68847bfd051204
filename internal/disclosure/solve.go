package disclosure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
)

// A small problem is searched anew when it gains secrets, which may spare rows that
// were hidden before. A large one only hides more.
const (
	smallProblem  = 1000 // cells
	freshSearches = 8
)

// solve finds a pattern, and proves it.
//
// Which remainders a reader gets depends on the pattern, and there are too many to
// protect them all. So the search starts with those that the sensitive rows would
// leave if they alone were hidden, and goes on until its pattern leaves no other.
// Each is then a secret like any cell, and no other route leads to it either.
func (b *builder) solve(ctx context.Context) (search.Pattern, error) {
	cells := len(b.problem.Cells)
	if _, err := b.addRemainders(ctx, b.primaries()); err != nil {
		return search.Pattern{}, err
	}
	if err := b.checkDecisions(ctx, cells); err != nil {
		return search.Pattern{}, err
	}
	found, err := suppress(ctx, b.problem)
	for round := 1; err == nil; round++ {
		var exposed []remainder
		known := len(b.problem.Cells)
		exposed, err = b.addRemainders(ctx, found.Hidden)
		if err == nil && len(exposed) > 0 {
			err = b.avoid(ctx, exposed, known)
		}
		switch {
		case err != nil:
		case len(exposed) == 0:
			return found, b.prove(ctx, found)
		case len(b.problem.Cells) == known:
			err = unproved(ctx, errors.New("a sensitive sum of hidden cells can be computed"))
		case known <= smallProblem && round <= freshSearches:
			found, err = suppress(ctx, b.problem)
		default:
			found, err = b.hideMore(ctx, found, known)
		}
	}
	return search.Pattern{}, err
}

// suppress spares the search the measures that have no secret, as most differences do not.
func suppress(ctx context.Context, p model.Problem) (search.Pattern, error) {
	atStake := map[int32]bool{}
	for _, c := range p.Cells {
		if c.Sensitive && len(c.Atoms) > 0 {
			atStake[p.Atoms[c.Atoms[0]].Measure] = true
		}
	}
	p.Cells = slices.Clone(p.Cells)
	for id, c := range p.Cells {
		if len(c.Atoms) > 0 && !atStake[p.Atoms[c.Atoms[0]].Measure] {
			p.Cells[id] = model.Cell{Row: c.Row}
		}
	}
	return search.Suppress(ctx, &p)
}

// primaries says which rows are hidden before any search.
func (b *builder) primaries() []bool {
	hidden := make([]bool, len(b.rows))
	for id, r := range b.rows {
		hidden[id] = r.status != Safe || b.problem.Decided[int32(id)] == model.Hide
	}
	return hidden
}

// hideMore protects the cells from some number on. What is hidden stays so, and
// therefore the witnesses of the earlier cells still hold.
func (b *builder) hideMore(ctx context.Context, found search.Pattern, from int) (search.Pattern, error) {
	p := b.only(func(cell int32) bool { return int(cell) >= from })
	for row, hidden := range found.Hidden {
		if hidden {
			p.Decided[int32(row)] = model.Hide
		}
	}
	more, err := suppress(ctx, p)
	found.Hidden = more.Hidden
	found.Untried += more.Untried
	found.Witnesses = append(found.Witnesses, more.Witnesses...)
	return found, err
}

func (b *builder) prove(ctx context.Context, found search.Pattern) error {
	gaps, err := proof.Check(ctx, &b.problem, found.Hidden, found.Witnesses)
	if err == nil && len(gaps) > 0 {
		err = errors.New("a sensitive cell has no witness")
	}
	if err != nil {
		return unproved(ctx, err)
	}
	return nil
}

func unproved(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the protection failed its own check, which is a fault in marrow: %w", err)
}
