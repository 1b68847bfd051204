package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A change moves some atoms. Any positive multiple of it serves as well, so it is
// kept in whole numbers. Floats hold those exactly, and are far faster than fractions.
type change struct {
	moves []move
	// long has the true moves where they are too long for that. The floats are then rounded.
	long exact.Vector
}

type move struct {
	atom int32
	by   float64
}

// mostSize is the greatest size of a change that is not long. No sum of its moves is rounded.
const mostSize = 1 << 52

// size adds up the moves, without their signs.
func (c *change) size() (size float64) {
	for _, m := range c.moves {
		size += math.Abs(m.by)
	}
	return size
}

// changeOf returns a positive multiple of some terms.
func changeOf(terms []exact.Term) change {
	scale := one
	for _, t := range terms {
		if _, bottom, ok := t.Value.Mul(scale).Fraction(); ok && scale.IsShort() {
			scale = scale.Mul(exact.Int(bottom))
		}
	}
	c, whole := change{moves: make([]move, len(terms))}, true
	for i, t := range terms {
		by := t.Value.Mul(scale)
		_, bottom, ok := by.Fraction()
		c.moves[i], whole = move{t.Index, by.Float64()}, whole && ok && bottom == 1
	}
	if !whole || c.size() > mostSize {
		c.long = slices.Clone(terms)
		for i, t := range terms {
			c.moves[i].by = t.Value.Float64()
		}
	}
	return c
}

// by returns the i-th move exactly.
func (c *change) by(i int) exact.Number {
	if c.long != nil {
		return c.long[i].Value
	}
	return exact.Int(int64(c.moves[i].by))
}

func (c *change) terms() []exact.Term {
	terms := make([]exact.Term, len(c.moves))
	for i, m := range c.moves {
		terms[i] = exact.Term{Index: m.atom, Value: c.by(i)}
	}
	return terms
}

// rate returns how far the change moves a cell.
func (c *change) rate(cell *model.Cell) (rate exact.Number) {
	first, last := cell.Atoms[0], cell.Atoms[len(cell.Atoms)-1]
	for i, m := range c.moves {
		if m.atom < first || m.atom > last {
			continue
		}
		if at, ok := slices.BinarySearch(cell.Atoms, m.atom); ok {
			rate = rate.Add(c.by(i).Mul(cell.Weight(at)))
		}
	}
	return rate
}

// reduce divides whole moves by their common factor, and reports whether they had one.
func reduce(moves []move) bool {
	var common int64
	for _, m := range moves {
		for rest := int64(math.Abs(m.by)); rest != 0; {
			common, rest = rest, common%rest
		}
		if common == 1 {
			return false
		}
	}
	for i := range moves {
		moves[i].by /= float64(common)
	}
	return true
}

// appendSum appends x × v + y × w to dst. The atoms of all three ascend.
func appendSum(dst []move, x float64, v []move, y float64, w []move) []move {
	for _, m := range w {
		for len(v) > 0 && v[0].atom < m.atom {
			dst, v = append(dst, move{v[0].atom, x * v[0].by}), v[1:]
		}
		m.by *= y
		if len(v) > 0 && v[0].atom == m.atom {
			m.by, v = m.by+x*v[0].by, v[1:]
		}
		if m.by != 0 {
			dst = append(dst, m)
		}
	}
	for _, m := range v {
		dst = append(dst, move{m.atom, x * m.by})
	}
	return dst
}

// A reach is about the largest multiples of a change that the atoms have room for.
type reach struct{ forward, backward float64 }

func (c *change) reach(rooms []float64) reach {
	r := reach{math.Inf(1), math.Inf(1)}
	for _, m := range c.moves {
		limit, by := &r.backward, m.by
		if by < 0 {
			limit, by = &r.forward, -by
		}
		if room := rooms[m.atom]; room < *limit*by {
			*limit = room / by
		}
	}
	return r
}

// distance returns how far the change can raise what it moves at some rate.
func (r reach) distance(rate float64) float64 {
	if rate < 0 {
		return r.backward * -rate
	}
	return r.forward * rate
}

// A tally adds up floats under a few indices out of many.
type tally struct {
	sums    []float64
	listed  []bool
	indices []int32 // in the order in which they first came
}

// reset empties the tally, and makes room for indices below a count.
func (t *tally) reset(count int) {
	for _, index := range t.indices {
		t.sums[index], t.listed[index] = 0, false
	}
	t.indices = t.indices[:0]
	t.sums, t.listed = extend(t.sums, count), extend(t.listed, count)
}

func (t *tally) add(index int32, value float64) {
	t.sums[index] += value
	t.list(index)
}

// addCurrent adds the mentions that have their change's version. It has no branch, since none could be foreseen.
func (t *tally) addCurrent(mentions []mention, versions []uint32) {
	count := len(t.indices)
	indices, sums, listed := slices.Grow(t.indices, len(mentions))[:count+len(mentions)], t.sums, t.listed
	for _, m := range mentions {
		current, known := mem.Bit(versions[m.change] == m.version), mem.Bit(listed[m.change])
		sums[m.change] += float64(current) * m.by
		indices[count], listed[m.change] = m.change, current|known != 0
		count += current &^ known
	}
	t.indices = indices[:count]
}

func (t *tally) list(index int32) {
	if !t.listed[index] {
		t.listed[index], t.indices = true, append(t.indices, index)
	}
}

// extend appends zeros to a list until it has at least so many entries.
func extend[T any](list []T, count int) []T {
	return append(list, make([]T, max(0, count-len(list)))...)
}
