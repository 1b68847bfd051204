// Package model states cell suppression as linear algebra, with no mention of
// dimensions, tables or measures. It is all that the search for a pattern and
// the proof of it have in common.
package model

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
)

// A Problem is what a reader may learn, and what they must not.
type Problem struct {
	Atoms []Atom
	Cells []Cell
	// Costs says, for each row, what is lost by hiding it. A row is hidden or
	// published whole, with all the cells that it holds.
	Costs []float64
	// Lines are a hint, which only affects how much is hidden. Each lists a cell
	// and then the cells that it adds up.
	Lines [][]int32
	// Decided has the rows about which there is no choice. The caller sees to it
	// that every sensitive cell can be protected once those to publish are public.
	Decided map[int32]Decision
}

// A Decision settles a row before the search begins.
type Decision uint8

// The decisions. A row that is hidden by one is cover that costs nothing more.
const (
	Open Decision = iota
	Publish
	Hide
)

// An Atom is an unknown to the reader: one measure of the facts that no table
// tells apart.
type Atom struct {
	// Measure groups the atoms. Those of a cell all have the same, so measures
	// that the reader knows to add up share a number.
	Measure int32
	// Room is how far the value lies above the least that the reader thinks possible.
	Room exact.Number
	// Unbounded says that the reader knows of no such least value.
	Unbounded bool
	// Owner is the only contributor, who knows the value, or else [Nobody].
	Owner int32
}

// Nobody owns an atom that has several contributors.
const Nobody = -1

// A Cell is a weighted sum of atoms.
type Cell struct {
	// Atoms ascend.
	Atoms []int32
	// Weights has an entry other than 0 for each atom, or is nil if all are 1.
	Weights []exact.Number
	// Row is the row that would publish the cell, or else [Unwritten].
	Row int32
	// Sensitive cells must be free to move by Level, up and down, as far as the
	// room of their atoms allows. They must also be free to move while the atoms
	// of any one owner stand still, unless that owner has a cell within them.
	Sensitive bool
	Level     exact.Number
	// Incidental cells are protected, but exempt no owner. They are finer than
	// anything that a reader would call a cell of the tables.
	Incidental bool
}

// Unwritten is the row of a cell that is only there to be protected.
const Unwritten = -1

// Weight is the weight of the cell's i-th atom.
func (c *Cell) Weight(i int) exact.Number {
	if c.Weights == nil {
		return exact.Int(1)
	}
	return c.Weights[i]
}

// A Witness is a change to atoms that leaves every published cell as it is. So
// a reader cannot tell the truth from the truth plus any multiple of it that
// the atoms have room for. It names each atom once, in any order.
type Witness = []exact.Term

// A Gap is a way in which a sensitive cell lacks protection.
type Gap struct {
	Cell int32
	Kind Kind
	// Owner is the contributor in a gap of kind Insider.
	Owner int32
}

// Kind is what a reader can do with a cell.
type Kind uint8

// The kinds of gap.
const (
	Shown   Kind = iota // read it
	Above               // bound it too closely from above
	Below               // bound it too closely from below
	Exact               // compute it
	Insider             // compute it, as the owner of other atoms
)

// Needs returns how far a sensitive cell must be free to move up and down.
func (p *Problem) Needs(c *Cell) (up, down exact.Number) {
	return p.need(c, 1), p.need(c, -1)
}

func (p *Problem) need(c *Cell, direction int) exact.Number {
	var room exact.Number
	for i, id := range c.Atoms {
		weight, atom := c.Weight(i), &p.Atoms[id]
		if weight.Sign() == direction || atom.Unbounded {
			return c.Level
		}
		room = room.Add(weight.Abs().Mul(atom.Room))
	}
	return exact.Min(room, c.Level)
}

// Exempt returns a function that lists, in ascending order, the owners from
// whom a cell need not be kept: those who own all of it, or an atom in it that
// is a cell by itself, and not an incidental one.
func (p *Problem) Exempt() func(c *Cell) []int32 {
	alone := make([]bool, len(p.Atoms))
	for i := range p.Cells {
		if c := &p.Cells[i]; len(c.Atoms) == 1 && !c.Incidental {
			alone[c.Atoms[0]] = true
		}
	}
	return func(c *Cell) (owners []int32) {
		first := p.Atoms[c.Atoms[0]].Owner
		whole := !slices.ContainsFunc(c.Atoms, func(id int32) bool { return p.Atoms[id].Owner != first })
		for _, id := range c.Atoms {
			if owner := p.Atoms[id].Owner; owner != Nobody && (whole || alone[id]) {
				owners = append(owners, owner)
			}
		}
		slices.Sort(owners)
		return slices.Compact(owners)
	}
}
