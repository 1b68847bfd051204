// Package proof checks that a pattern protects every sensitive cell. It takes
// nothing on trust from the search, and uses no floats.
package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// evidence is what the witnesses so far show about a sensitive cell.
type evidence struct {
	up, down     exact.Number // the distances that it must go
	rises, falls bool         // it can go them
	moves        bool
	insiders     []int32 // who owns an atom in every witness that moves it
}

type checker struct {
	*model.Problem
	hidden       []bool
	above        [][]int32   // for each atom, the cells that hold it
	evidence     []*evidence // by cell
	atoms, cells exact.Tally
}

// Check returns the sensitive cells that the witnesses leave unprotected, or an
// error if one of them is no witness at all.
func Check(ctx context.Context, p *model.Problem, hidden []bool, witnesses []model.Witness) ([]model.Gap, error) {
	c := &checker{Problem: p, hidden: hidden, above: make([][]int32, len(p.Atoms)), evidence: make([]*evidence, len(p.Cells))}
	for id := range p.Cells {
		cell := &p.Cells[id]
		for _, atom := range cell.Atoms {
			c.above[atom] = append(c.above[atom], int32(id))
		}
		if cell.Sensitive {
			up, down := p.Needs(cell)
			c.evidence[id] = &evidence{up: up, down: down}
		}
	}
	for number, witness := range witnesses {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !c.hear(witness) {
			return nil, fmt.Errorf("witness %d changes a published cell", number)
		}
	}
	return c.gaps(), nil
}

// hear notes what a witness shows. It reports false if a reader would notice the change.
func (c *checker) hear(witness model.Witness) bool {
	c.atoms.AddMultiple(witness, exact.Int(1))
	moves := c.atoms.Drain()
	var owners []int32
	for _, move := range moves {
		if owner := c.Atoms[move.Index].Owner; owner != model.Nobody {
			owners = append(owners, owner)
		}
		for _, id := range c.above[move.Index] {
			cell, by := &c.Cells[id], move.Value
			if cell.Weights != nil {
				at, _ := slices.BinarySearch(cell.Atoms, move.Index)
				by = by.Mul(cell.Weights[at])
			}
			c.cells.Add(id, by)
		}
	}
	slices.Sort(owners)
	forward, backward := c.scope(moves, 1), c.scope(moves, -1)
	for _, moved := range c.cells.Drain() {
		switch e := c.evidence[moved.Index]; {
		case c.published(&c.Cells[moved.Index]):
			return false
		case e == nil:
		case moved.Value.Sign() > 0:
			e.note(moved.Value, forward, backward, owners)
		default:
			e.note(moved.Value.Neg(), backward, forward, owners)
		}
	}
	return true
}

func (c *checker) published(cell *model.Cell) bool {
	return cell.Row != model.Unwritten && !c.hidden[cell.Row]
}

// scope returns the largest multiple of the moves, taken with that sign, that
// leaves no atom below its floor. Nil means that there is no limit.
func (c *checker) scope(moves []exact.Term, sign int) (largest *exact.Number) {
	var least exact.Number
	for _, move := range moves {
		if atom := &c.Atoms[move.Index]; !atom.Unbounded && move.Value.Sign() != sign {
			if times := atom.Room.Div(move.Value.Abs()); largest == nil || times.Cmp(least) < 0 {
				least, largest = times, &least
			}
		}
	}
	return largest
}

// note takes in a witness that moves the cell at some rate, within a scope each way.
func (e *evidence) note(rate exact.Number, up, down *exact.Number, owners []int32) {
	if up != nil && up.IsZero() && down != nil && down.IsZero() {
		return
	}
	e.rises = e.rises || up == nil || rate.Mul(*up).Cmp(e.up) >= 0
	e.falls = e.falls || down == nil || rate.Mul(*down).Cmp(e.down) >= 0
	if !e.moves {
		e.moves, e.insiders = true, slices.Clone(owners)
	}
	e.insiders = slices.DeleteFunc(e.insiders, func(owner int32) bool {
		_, involved := slices.BinarySearch(owners, owner)
		return !involved
	})
}

func (c *checker) gaps() (gaps []model.Gap) {
	exempt := c.Exempt()
	for id, e := range c.evidence {
		cell, gap := &c.Cells[id], model.Gap{Cell: int32(id), Owner: model.Nobody}
		switch {
		case e == nil:
			continue
		case c.published(cell):
			gap.Kind = model.Shown
		case len(cell.Atoms) == 0: // its weights cancel, so it says nothing about anyone
			continue
		case !e.moves:
			gap.Kind = model.Exact
		case !e.rises:
			gap.Kind = model.Above
		case !e.falls:
			gap.Kind = model.Below
		default:
			allowed := exempt(cell)
			at := slices.IndexFunc(e.insiders, func(owner int32) bool { return !slices.Contains(allowed, owner) })
			if at < 0 {
				continue
			}
			gap.Kind, gap.Owner = model.Insider, e.insiders[at]
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
