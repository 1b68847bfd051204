package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A basis spans the changes to atoms that no published cell would show.
// Publishing a cell is a step of Gaussian elimination, and can be undone.
type basis struct {
	pool
	rooms    []float64 // by atom
	outlook  []outlook // by atom
	traits   []traits  // by change
	added    []int32   // since the last commit, and perhaps dropped again
	complete bool      // it must not give up any change
	credit   int       // how many more moves it may work out before it gives up long changes
	losing   bool      // it has given up a change since the last commit
	lost     bool      // it has done so before
	gauge    gauge
	sum      []move
	amended  []amendment
	// These are the changes that have been overwritten since the last commit.
	saved      []savedChange
	savedMoves []move
}

type savedChange struct {
	traits
	from, to int // in savedMoves
}

// The traits of a change steer the choices between changes. They decide how
// fast the search is, but not what it finds.
type traits struct {
	reach
	own     move    // of an atom that no other change moves, and upward
	span    float64 // how far it can go back before that atom has no room left
	size    float64
	unit    float64 // its mean move
	burden  float64 // it is long, or will not last
	asPivot float64 // what it costs to spread it into other changes
	fresh   bool    // added since the last commit
}

var one = exact.Int(1)

// The burden of a change counts in atoms. These weights were tuned on tables of
// region by industry by size; halving or doubling one changes little.
const (
	ownedBurden = 7   // for an atom that has an owner, against whom a second witness is needed
	oddBurden   = 2   // for a move other than 1 or -1, which breeds fractions
	earlyBurden = 20  // for each doubling of the rows that come after its first to be published
	shortBurden = 500 // for each time that its reach fits into the distance to go
	partBurden  = 20  // the same, where it need only go a part of the way
	mostParts   = 100 // the most times for which that is counted
)

// Ordinary tables use under half of the credit.
const (
	leastCredit   = 60_000_000
	creditPerAtom = 20_000
	lateLength    = 64
)

// mostUnit is the greatest mean move of a change that is worth keeping.
const mostUnit = 1 << 31

// newBasis starts with nothing published, so that each of some atoms moves freely.
func newBasis(rooms []float64, outlooks []outlook, atoms []int32) *basis {
	b := &basis{pool: newPool(len(rooms)), rooms: rooms, outlook: outlooks, credit: leastCredit + creditPerAtom*len(atoms)}
	for _, atom := range atoms {
		b.put(change{moves: []move{{atom, 1}}}, atom)
	}
	b.commit()
	return b
}

// put adds a change, unless it is not worth keeping.
func (b *basis) put(c change, own int32) {
	if t := b.traitsOf(c, own); b.affords(c, t.unit) {
		b.added = append(b.added, b.store(c, t))
	}
}

func (b *basis) store(c change, t traits) int32 {
	id := b.add(c)
	b.traits = extend(b.traits, int(id)+1)
	b.traits[id] = t
	return id
}

func (b *basis) traitsOf(c change, own int32) traits {
	var size, burden, early float64
	var ownMove move
	// The reach is gathered as its inverse, which takes no division and no branch.
	var rising, falling float64
	for _, m := range c.moves {
		atom := &b.outlook[m.atom]
		if m.atom == own {
			ownMove = m
		}
		if atom.early > early {
			early = atom.early
		}
		strain := m.by * atom.tightness
		if strain > rising {
			rising = strain
		}
		if strain < falling {
			falling = strain
		}
		size += math.Abs(m.by)
		burden += atom.burden
	}
	t := traits{reach: reach{1 / math.Abs(falling), 1 / rising}, own: ownMove, size: size, fresh: true}
	t.unit, t.span = size/float64(len(c.moves)), b.rooms[own]/t.own.by
	t.burden = burden + earlyBurden*early + oddBurden*min(size-float64(len(c.moves)), float64(len(c.moves)))
	tight := 1 + 1/(1e-3+min(t.forward, t.backward)*t.own.by/b.outlook[own].typical)
	t.asPivot = t.burden * tight * tight * math.Sqrt(tight)
	return t
}

// cost rates a change that moves a cell at some rate, as a way to go a distance.
func (t *traits) cost(rate, distance float64) float64 {
	reach := t.distance(rate)
	if reach > 0 && reach >= distance {
		return t.burden
	}
	return t.burden + shortBurden*min(1e6, (distance+1e-9)/reach)
}

// unitCost rates a unit of a change, taken the way in which it has this reach, as part of a longer way.
func (t *traits) unitCost(reach, distance float64) float64 {
	if distance < mostParts*reach*t.unit {
		return t.unit*t.burden + partBurden*distance/reach
	}
	return t.unit * (t.burden + partBurden*mostParts)
}

// publish gives up one of the changes that move the cell, to cancel that move in the others.
func (b *basis) publish(c *model.Cell) {
	moving := b.gauge.moving(&b.pool, c)
	if len(moving) == 0 {
		return
	}
	pivot := b.simplest(moving)
	inPlace := b.isQuickerInPlace(pivot.Index, moving)
	b.amended = b.amended[:0]
	for _, other := range moving {
		if other.Index == pivot.Index {
			continue
		}
		times, own := other.Value.Div(pivot.Value).Neg(), b.traits[other.Index].own.atom
		sum, plain := b.combine(other.Index, pivot.Index, times)
		t := b.traitsOf(sum, own)
		switch {
		case !b.affords(sum, t.unit):
			b.retire(other.Index)
		case inPlace && plain:
			b.overwrite(other.Index, sum, t)
			b.amended = append(b.amended, amendment{other.Index, times.Float64()})
		default:
			b.retire(other.Index)
			b.added = append(b.added, b.store(sum, t))
		}
	}
	b.retire(pivot.Index)
	b.amend(b.changes[pivot.Index].moves, b.amended)
}

// mentionCost is about how many mentions are gone through in the time that it takes to make one and drop
// another. On a table of 20,000 cells, 8 and 30 were equally fast, and 0 took a quarter longer.
const mentionCost = 12

// isQuickerInPlace reports whether it is less work to go through the mentions of the
// pivot's atoms, than to make new ones for all the atoms of the other changes.
func (b *basis) isQuickerInPlace(pivot int32, moving []exact.Term) bool {
	work := 0
	for _, m := range b.changes[pivot].moves {
		work += len(b.through[m.atom])
	}
	for _, other := range moving {
		if other.Index != pivot {
			work -= mentionCost * len(b.changes[other.Index].moves)
		}
	}
	return work < 0
}

// overwrite gives a change new moves, and keeps the old ones if an undo would need them.
func (b *basis) overwrite(id int32, c change, t traits) {
	old := &b.changes[id]
	if !b.traits[id].fresh {
		from := len(b.savedMoves)
		b.savedMoves = append(b.savedMoves, old.moves...)
		b.saved = append(b.saved, savedChange{b.traits[id], from, len(b.savedMoves)})
		b.added = append(b.added, id)
	}
	old.moves, b.traits[id] = append(old.moves[:0], c.moves...), t
}

// combine returns a positive multiple of one change plus so many times another. It is valid until
// the next call. It is plain if that multiple is 1.
func (b *basis) combine(first, second int32, times exact.Number) (_ change, plain bool) {
	v, w := &b.changes[first], &b.changes[second]
	top, bottom, ok := times.Fraction()
	x, y := float64(bottom), float64(top)
	if !ok || v.long != nil || w.long != nil || x*b.traits[first].size+math.Abs(y)*b.traits[second].size >= mostSize {
		return changeOf(exact.AppendSum(nil, v.terms(), w.terms(), times)), false
	}
	b.sum = appendSum(b.sum[:0], x, v.moves, y, w.moves)
	reduced := x*b.traits[first].own.by > 1 && reduce(b.sum)
	return change{moves: b.sum}, x == 1 && !reduced
}

// affords reports whether a new change is worth keeping. Tables that cut sparse
// facts in many unrelated ways would fill the basis with long changes of long
// numbers. To give one up is safe, as it only leaves fewer witnesses to be found.
func (b *basis) affords(c change, unit float64) bool {
	b.credit -= len(c.moves)
	worthy := b.complete || c.long == nil && unit < mostUnit && (b.credit > 0 || len(c.moves) <= lateLength)
	b.losing = b.losing || !worthy
	return worthy
}

// hasLost reports whether a change has been given up, so that what seems impossible may not be.
func (b *basis) hasLost() bool { return b.lost || b.losing }

// movesAlike reports whether the changes move a cell in proportion to some rates.
func (b *basis) movesAlike(rates []exact.Term, c *model.Cell, g *gauge) bool {
	if len(rates) == 0 {
		return false
	}
	first, last := rates[0], rates[len(rates)-1]
	times := b.changes[first.Index].rate(c).Div(first.Value)
	if times.IsZero() || b.changes[last.Index].rate(c).Cmp(times.Mul(last.Value)) != 0 {
		return false
	}
	return len(g.moving(&b.pool, c)) == len(rates) && !slices.ContainsFunc(rates, func(t exact.Term) bool {
		return g.rate(&b.pool, t.Index, c).Cmp(times.Mul(t.Value)) != 0
	})
}

// retire removes a change, and keeps it at hand if an undo would need it.
func (b *basis) retire(id int32) {
	if t := &b.traits[id]; t.fresh {
		t.fresh = false
		b.drop(id)
	} else {
		b.remove(id)
	}
}

// simplest picks the change that keeps the basis sparse, roomy and in whole numbers.
func (b *basis) simplest(moving []exact.Term) (best exact.Term) {
	least := 0.0
	for i, candidate := range moving {
		cost := b.traits[candidate.Index].asPivot
		if !candidate.Value.IsUnit() {
			cost *= 4
		}
		if i == 0 || cost < least {
			best, least = candidate, cost
		}
	}
	return best
}

// commit makes what was published final.
func (b *basis) commit() {
	b.settle(func(int32) bool { return false })
	for _, id := range b.added {
		b.traits[id].fresh = false
	}
	b.lost = b.lost || b.losing
	b.forget()
}

// undo takes back what was published since the last commit.
func (b *basis) undo() {
	for _, id := range b.added {
		if b.traits[id].fresh {
			b.retire(id)
		}
	}
	b.settle(func(int32) bool { return true })
	for _, old := range b.saved {
		b.store(change{moves: b.savedMoves[old.from:old.to]}, old.traits)
	}
	b.forget()
}

func (b *basis) forget() {
	b.added, b.saved, b.savedMoves = b.added[:0], b.saved[:0], b.savedMoves[:0]
	b.losing = false
}
