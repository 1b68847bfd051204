package search

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A pool holds changes under small numbers, and knows which of them move each atom.
type pool struct {
	changes []change
	// versions tell apart the changes that have had a number. One that is set aside has an odd version.
	versions []uint32
	through  [][]mention // by atom
	stale    []int32     // by atom, the mentions of changes that are gone
	removed  []int32     // not yet for good
	vacant   []int32
	long     int // how many long changes it has had
	// By change, while amending: whether it is amended, and how it moved the atom at hand.
	isAmended []bool
	earlier   []float64
}

type mention struct {
	change  int32
	version uint32
	by      float64
}

// spareRoom is how many unused entries a list may keep, beside those that follow its length.
const spareRoom = 16

func newPool(atoms int) pool {
	return pool{through: make([][]mention, atoms), stale: make([]int32, atoms)}
}

func (p *pool) isCurrent(m mention) bool { return p.versions[m.change] == m.version }

// count returns how many changes move an atom, with those that are set aside.
func (p *pool) count(atom int32) int { return len(p.through[atom]) - int(p.stale[atom]) }

// vacancy returns the number for the next change.
func (p *pool) vacancy() int32 {
	if last := len(p.vacant) - 1; last >= 0 {
		id := p.vacant[last]
		p.vacant = p.vacant[:last]
		return id
	}
	p.changes, p.versions = append(p.changes, change{}), append(p.versions, 0)
	return int32(len(p.changes) - 1)
}

// add stores a copy of a change, and returns its number.
func (p *pool) add(c change) int32 {
	id := p.vacancy()
	kept, version := p.changes[id].moves, p.versions[id]
	if cap(kept) > 2*len(c.moves)+spareRoom {
		kept = nil
	}
	p.changes[id] = change{append(kept[:0], c.moves...), c.long}
	for _, m := range c.moves {
		p.through[m.atom] = append(p.through[m.atom], mention{id, version, m.by})
	}
	if c.long != nil {
		p.long++
	}
	return id
}

// remove sets a change aside until the next call of settle.
func (p *pool) remove(id int32) {
	p.versions[id]++
	p.removed = append(p.removed, id)
}

// drop removes a change for good.
func (p *pool) drop(id int32) {
	p.versions[id] = p.versions[id]&^1 + 2
	p.vacant = append(p.vacant, id)
	for _, m := range p.changes[id].moves {
		if p.stale[m.atom]++; 2*int(p.stale[m.atom]) > len(p.through[m.atom])+2 {
			p.weed(m.atom)
		}
	}
}

// weed drops an atom's stale mentions.
func (p *pool) weed(atom int32) {
	kept, versions, count := p.through[atom], p.versions, 0
	for _, m := range kept {
		kept[count] = m
		count += mem.Bit(versions[m.change]&^1 == m.version)
	}
	kept = kept[:count]
	if cap(kept) > 8*len(kept)+spareRoom {
		kept = slices.Clone(kept)
	}
	p.through[atom], p.stale[atom] = kept, 0
}

// An amendment says that a change has had so many times some moves added to it.
type amendment struct {
	change int32
	times  float64
}

// amend brings the mentions up to date with some amendments. Only those of the added atoms differ.
func (p *pool) amend(added []move, amendments []amendment) {
	if len(amendments) == 0 {
		return
	}
	p.earlier = extend(p.earlier, len(p.changes))
	p.isAmended = extend(p.isAmended, len(p.changes))
	for _, a := range amendments {
		p.isAmended[a.change] = true
	}
	versions, earlier, isAmended := p.versions, p.earlier, p.isAmended
	for _, m := range added {
		kept, count := p.through[m.atom], 0
		for _, old := range kept {
			kept[count] = old
			live := mem.Bit(versions[old.change]&^1 == old.version)
			taken := live & mem.Bit(isAmended[old.change])
			earlier[old.change] += float64(taken) * old.by
			count += live - taken
		}
		kept = kept[:count]
		for _, a := range amendments {
			if by := earlier[a.change] + a.times*m.by; by != 0 {
				kept = append(kept, mention{a.change, versions[a.change], by})
			}
			earlier[a.change] = 0
		}
		p.through[m.atom], p.stale[m.atom] = kept, 0
	}
	for _, a := range amendments {
		isAmended[a.change] = false
	}
}

// settle brings back some of the changes that were set aside, and drops the rest.
func (p *pool) settle(bringBack func(id int32) bool) {
	for _, id := range p.removed {
		if bringBack(id) {
			p.versions[id]--
		} else {
			p.drop(id)
		}
	}
	p.removed = p.removed[:0]
}

// A gauge finds the changes that move a cell. It is for one goroutine.
type gauge struct {
	tally tally
	rates []exact.Term
}

// moving returns the changes of a pool that move a cell, and by how much. The
// list is valid until the next call.
func (g *gauge) moving(p *pool, cell *model.Cell) []exact.Term {
	g.tally.reset(len(p.changes))
	for _, atom := range cell.Atoms {
		g.tally.addCurrent(p.through[atom], p.versions)
	}
	g.rates = g.rates[:0]
	plain := cell.Weights == nil && p.long == 0
	for _, id := range g.tally.indices {
		if plain && g.tally.sums[id] == 0 {
			continue
		}
		if rate := g.rate(p, id, cell); !rate.IsZero() {
			g.rates = append(g.rates, exact.Term{Index: id, Value: rate})
		}
	}
	return g.rates
}

// rate returns how far a change moves the cell that was gauged last.
func (g *gauge) rate(p *pool, id int32, cell *model.Cell) exact.Number {
	if cell.Weights != nil || p.long > 0 && p.changes[id].long != nil {
		return p.changes[id].rate(cell)
	}
	return exact.Int(int64(g.tally.sums[id]))
}
