package search

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A pool holds changes to atoms under small numbers, and can tell which of them
// move a cell.
type pool struct {
	changes []change
	through [][]mention // by atom; the stale ones are weeded out when met
	removed []int32     // not yet for good
	vacant  []int32
	tally   exact.Tally
}

type change struct {
	moves   exact.Vector
	version uint32 // tells the changes that have had this number apart
	removed bool
}

type mention struct {
	change  int32
	version uint32
	move    exact.Number
}

// spareRoom is how many unused entries a list may keep, beside those that follow its length.
const spareRoom = 32

func newPool(atoms int) pool { return pool{through: make([][]mention, atoms)} }

// vacancy returns the number for the next change.
func (p *pool) vacancy() int32 {
	if last := len(p.vacant) - 1; last >= 0 {
		id := p.vacant[last]
		p.vacant = p.vacant[:last]
		return id
	}
	p.changes = append(p.changes, change{})
	return int32(len(p.changes) - 1)
}

// add stores a copy of the moves, and returns its number.
func (p *pool) add(moves exact.Vector) int32 {
	id := p.vacancy()
	c := &p.changes[id]
	if cap(c.moves) > 2*len(moves)+spareRoom {
		c.moves = nil
	}
	c.moves, c.removed = append(c.moves[:0], moves...), false
	for _, move := range moves {
		mentions := p.through[move.Index]
		if len(mentions) == cap(mentions) {
			mentions = p.weed(mentions)
		}
		p.through[move.Index] = append(mentions, mention{id, c.version, move.Value})
	}
	return id
}

// weed drops stale mentions, and leaves room for half as many again.
func (p *pool) weed(mentions []mention) []mention {
	kept := mentions[:0]
	for _, m := range mentions {
		if p.changes[m.change].version == m.version {
			kept = append(kept, m)
		}
	}
	return slices.Grow(kept, len(kept)/2)
}

// remove sets a change aside until the next call of settle.
func (p *pool) remove(id int32) {
	p.changes[id].removed = true
	p.removed = append(p.removed, id)
}

// drop removes a change for good.
func (p *pool) drop(id int32) {
	p.changes[id].removed = true
	p.changes[id].version++
	p.vacant = append(p.vacant, id)
}

// settle brings back some of the changes that were set aside, and drops the rest.
func (p *pool) settle(bringBack func(id int32) bool) {
	for _, id := range p.removed {
		if bringBack(id) {
			p.changes[id].removed = false
		} else {
			p.drop(id)
		}
	}
	p.removed = p.removed[:0]
}

// moving returns the changes that move a cell, and by how much. The list is
// valid until the next call.
func (p *pool) moving(c *model.Cell) []exact.Term {
	for i, atom := range c.Atoms {
		mentions, kept := p.through[atom], 0
		for _, m := range mentions {
			owner := &p.changes[m.change]
			if owner.version != m.version {
				continue
			}
			mentions[kept] = m
			kept++
			switch {
			case owner.removed:
			case c.Weights == nil:
				p.tally.Add(m.change, m.move)
			default:
				p.tally.Add(m.change, m.move.Mul(c.Weights[i]))
			}
		}
		if p.through[atom] = mentions[:kept]; cap(mentions) > 4*kept+spareRoom {
			p.through[atom] = slices.Clone(mentions[:kept])
		}
	}
	return p.tally.Drain()
}
