package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
)

// A dual combines the changes of a basis into one that moves a cell far enough,
// by the dual simplex method, in floats.
//
// It goes the whole distance at once, with the cheapest changes. Then it takes an
// atom that lies below its floor, pins it there, and makes up for that as cheaply
// as it can, until no atom is too low or one cannot be raised. The cell itself
// counts as one more atom, which starts below its floor by the distance.
//
// The basis is only read. As many changes as there are pins are bound: they follow
// the others so that the pins stay put.
type dual struct {
	basis    *basis
	distance float64
	work     int // about how many terms it has handled

	goal    int32     // the number of the cell, as an atom
	slack   []float64 // by atom, how far it is above its floor
	pinOf   []int32   // by atom, its place in pins plus 1
	moved   tally     // lists the atoms whose slack is not their room
	placeOf []int32   // by change, its place in columns plus 1

	columns []column
	pins    []pin
	entries []entry // of the pins' rows
	bound   []int32 // places in columns
	inverse inverse

	// About what is being mended.
	rates           []entry // how it follows the columns that are not bound
	shares          []entry // how it follows the pins
	turns           []turn
	byColumn, byPin []float64
	sparse          []entry
}

// A column is a change that moves some atom that has been pinned.
type column struct {
	change int32
	place  int32 // in bound, plus 1
	// sunk says that the amount is -span rather than 0, or if it is bound, that it should lie between them.
	sunk     bool
	amount   float64
	span     float64 // how far it can go back before its own atom has no room left
	rate     float64 // at which it moves the cell
	up, down float64 // what a unit costs, each way from 0
	worth    float64 // of a unit, at the prices of the pins
}

// A pin holds an atom at its floor.
type pin struct {
	atom  int32
	row   []entry // how the columns move it
	price float64
}

type entry struct {
	place int32
	value float64
}

const (
	noise     = 1e-11 // a smaller number is taken for 0
	leastRate = 1e-7  // no smaller rate is divided by
	leeway    = 1e-10 // the share of the distance by which an atom may be too low
	mostPins  = 2000  // the inverse takes their square
	mostSteps = 20 * mostPins
)

func newDual(b *basis) *dual {
	atoms := len(b.rooms)
	return &dual{basis: b, goal: int32(atoms), slack: append(slices.Clone(b.rooms), 0), pinOf: make([]int32, atoms+2)}
}

// start sets out to move a cell that the changes move at these rates.
func (d *dual) start(rates []exact.Term, sign, distance float64) {
	for i := range d.columns {
		d.placeOf[d.columns[i].change] = 0
	}
	for _, atom := range d.moved.indices {
		d.slack[atom], d.pinOf[atom] = d.basis.rooms[atom], 0
	}
	d.moved.reset(len(d.slack))
	d.placeOf = extend(d.placeOf, len(d.basis.changes))
	d.columns, d.pins, d.entries, d.bound, d.inverse = d.columns[:0], d.pins[:0], d.entries[:0], d.bound[:0], d.inverse[:0]
	d.distance, d.slack[d.goal], d.pinOf[d.goal] = distance, -distance, 0
	for _, t := range rates {
		place := d.column(t.Index)
		d.columns[place].rate = sign * t.Value.Float64()
	}
}

// column returns the place of a change, which it adds if it is new.
func (d *dual) column(id int32) int32 {
	if d.placeOf[id] == 0 {
		t := &d.basis.traits[id]
		d.columns = append(d.columns, column{change: id, span: t.span, up: t.unitCost(t.forward, d.distance), down: t.unitCost(t.backward, d.distance)})
		d.placeOf[id] = int32(len(d.columns))
		d.work += 8
	}
	return d.placeOf[id] - 1
}

// shift adds to the amount of a change.
func (d *dual) shift(c *column, by float64) {
	c.amount += by
	d.slack[d.goal] += by * c.rate
	moves := d.basis.changes[c.change].moves
	for _, m := range moves {
		d.moved.list(m.atom)
		d.slack[m.atom] += by * m.by
	}
	d.work += 2 * len(moves)
}

// solve mends what is worst, until nothing is amiss.
func (d *dual) solve(p patience) outcome {
	for steps := 0; ; steps++ {
		mend, which := d.worst()
		switch {
		case mend == nil:
			return found
		case p.isOver(steps, d.work) || len(d.pins) == mostPins || steps > mostSteps:
			return tiring
		case !mend(d, which):
			return impossible
		}
		d.settle()
	}
}

// further asks for a share of the distance more.
func (d *dual) further(share float64) {
	d.slack[d.goal] -= share * d.distance
	d.settle()
}

// worst picks an atom that is too low, or a bound change that is out of its range.
// An atom that few changes move is soon mended, and so comes a little sooner.
func (d *dual) worst() (mend func(*dual, int32) bool, which int32) {
	worst, enough := 0.0, leeway*d.distance
	if d.pinOf[d.goal] == 0 && d.slack[d.goal] < -enough {
		return (*dual).mendAtom, d.goal
	}
	for _, place := range d.bound {
		// One that has only passed 0 is merely dear. One without room is mended rather than its own atom.
		c, urgency := &d.columns[place], 0.1
		if c.amount < -c.span {
			urgency = 2
		}
		if lack := urgency * c.lack() * d.basis.traits[c.change].own.by; lack*lack > max(worst, enough*enough) {
			mend, which, worst = (*dual).mendColumn, place, lack*lack
		}
	}
	for _, atom := range d.moved.indices {
		if slack := d.slack[atom]; slack < -enough && d.pinOf[atom] == 0 {
			if movers := max(1, d.basis.count(atom)); slack*slack > worst*float64(movers) {
				mend, which, worst = (*dual).mendAtom, atom, slack*slack/float64(movers)
			}
		}
	}
	d.work += len(d.moved.indices) + len(d.bound)
	return mend, which
}

// lack returns what must be added to the amount of a bound change to bring it into its range.
func (c *column) lack() float64 {
	switch {
	case c.sunk && c.amount < -c.span:
		return -c.span - c.amount
	case c.sunk == (c.amount > 0):
		return -c.amount
	}
	return 0
}

// mendAtom pins an atom to its floor, if it can be raised so far.
func (d *dual) mendAtom(atom int32) bool {
	row := d.row(atom)
	last, ok := d.trade(row, -d.slack[atom], math.Inf(1))
	if ok {
		d.pinOf[atom] = d.enter(last, pin{atom, row, last.price}) + 1
	}
	return ok
}

// mendColumn stops a bound change at the end of its range, unless it is cheaper to let it pass 0.
func (d *dual) mendColumn(place int32) bool {
	c, row := &d.columns[place], []entry{{place, 1}}
	lack, fee := c.lack(), c.up+c.down
	sinks := c.sunk && lack > 0
	if sinks {
		fee = math.Inf(1)
	}
	last, ok := d.trade(row, lack, fee)
	if !ok {
		return false
	}
	c.worth -= math.Copysign(last.price, lack)
	if last.place == payFee {
		c.sunk = !c.sunk
		return true
	}
	d.unbind(c, d.enter(last, pin{atom: d.goal + 1, row: row}))
	c.sunk = sinks
	d.shift(c, lack)
	return true
}

// row returns how the columns move an atom.
func (d *dual) row(atom int32) []entry {
	from := len(d.entries)
	if atom == d.goal {
		for place := range d.columns {
			if rate := d.columns[place].rate; rate != 0 {
				d.entries = append(d.entries, entry{int32(place), rate})
			}
		}
		return d.entries[from:]
	}
	for _, m := range d.basis.through[atom] {
		if d.basis.isCurrent(m) {
			d.entries = append(d.entries, entry{d.column(m.change), m.by})
		}
	}
	return d.entries[from:]
}

// enter adds a pin, in place of another or with a newly bound change, and returns its place.
func (d *dual) enter(t turn, p pin) int32 {
	if t.place < 0 {
		place := ^t.place
		d.work += d.inverse.replace(place, t.rate, d.shares)
		d.pinOf[d.pins[place].atom] = 0
		d.pins[place] = p
		return place
	}
	c := &d.columns[t.place]
	d.sparse = d.sparse[:0]
	for _, m := range d.basis.changes[c.change].moves {
		if at := d.pinOf[m.atom]; at > 0 {
			d.sparse = append(d.sparse, entry{at - 1, m.by})
		}
	}
	if at := d.pinOf[d.goal]; at > 0 {
		d.sparse = append(d.sparse, entry{at - 1, c.rate})
	}
	d.work += d.inverse.grow(d.sparse, t.rate, d.shares)
	d.bound, d.pins = append(d.bound, t.place), append(d.pins, p)
	c.place, c.sunk = int32(len(d.bound)), t.sunk
	return int32(len(d.pins) - 1)
}

// unbind removes a bound change together with a pin that holds just that change.
func (d *dual) unbind(c *column, pin int32) {
	last, at := len(d.bound)-1, c.place-1
	d.inverse.shrink(at, pin)
	d.bound[at], d.pins[pin] = d.bound[last], d.pins[last]
	d.columns[d.bound[at]].place, d.pinOf[d.pins[pin].atom] = at+1, pin+1
	d.bound, d.pins, c.place = d.bound[:last], d.pins[:last], 0
}

// settle shifts the bound changes so that each pinned atom is at its floor.
func (d *dual) settle() {
	d.sparse = d.sparse[:0]
	for i, p := range d.pins {
		if off := d.slack[p.atom] / d.distance; math.Abs(off) > noise {
			d.sparse = append(d.sparse, entry{int32(i), -off})
		}
	}
	for i, place := range d.bound {
		if by := dot(d.inverse[i], d.sparse); by != 0 {
			d.shift(&d.columns[place], by*d.distance)
		}
	}
	d.work += len(d.bound) * len(d.sparse)
}

// manyFactors is a multiple of every denominator up to 16.
const manyFactors = 720720

// round returns a multiple of the solution, with a whole amount of each change. No
// published cell shows that, whatever the floats have lost, but it may fall just
// short of the distance. It fails where the numbers are too long.
func (d *dual) round() (c change, ok bool) {
	var size float64
	d.sparse = d.sparse[:0]
	for i := range d.columns {
		if c := &d.columns[i]; c.amount != 0 {
			d.sparse = append(d.sparse, entry{c.change, c.amount})
			size += math.Abs(c.amount) * d.basis.traits[c.change].size
		}
	}
	_, exponent := math.Frexp(mostSize / 16 / manyFactors / size)
	scale := math.Ldexp(manyFactors, exponent)
	size, ok = 0, true
	for _, e := range d.sparse {
		used, amount := &d.basis.changes[e.place], math.Round(e.value*scale)
		size += math.Abs(amount) * d.basis.traits[e.place].size
		ok = ok && size < mostSize && used.long == nil
		for _, m := range used.moves {
			d.moved.add(m.atom, amount*m.by)
		}
	}
	for _, atom := range d.moved.indices {
		if by := d.moved.sums[atom]; by != 0 {
			c.moves, d.moved.sums[atom] = append(c.moves, move{atom, by}), 0
		}
	}
	if ok {
		reduce(c.moves)
	}
	return c, ok
}
