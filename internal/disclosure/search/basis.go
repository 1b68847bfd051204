package search

import (
	"math"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A basis spans the changes to atoms that no published cell would show.
// Publishing a cell is a step of Gaussian elimination, and can be undone.
type basis struct {
	pool
	complete bool      // it must not give up any change
	credit   int       // how many more moves it may work out before it gives up long changes
	outlook  []outlook // by atom
	traits   []traits  // by change
	added    []int32   // since the last commit, and perhaps dropped again
	sum      exact.Vector
}

// An outlook says how useful an atom is to a witness.
type outlook struct {
	room    float64
	typical float64 // a fairly high protection level, in the atom's measure
	burden  float64
	early   float64 // 0 if it is never published, and the higher the sooner it is
}

// The traits of a change steer the choices between changes. They decide how
// fast the search is, but not what it finds.
type traits struct {
	burden            float64 // it is long, or will not last
	forward, backward float64 // the largest multiples that the atoms have room for
	asPivot           float64 // what it costs to spread it into other changes
	fresh             bool    // added since the last commit
}

var one = exact.Int(1)

// The burden of a change counts in atoms. These weights were tuned on tables of
// region by industry by size; halving or doubling one changes little.
const (
	ownedBurden = 7   // for an atom that has an owner, against whom a second witness is needed
	oddBurden   = 2   // for a move other than 1 or -1, which breeds fractions
	earlyBurden = 20  // for each doubling of the rows that come after its first to be published
	shortBurden = 500 // for each time that its reach fits into the distance to go
)

// Ordinary tables use under half of the credit.
const (
	leastCredit   = 60_000_000
	creditPerAtom = 20_000
	lateLength    = 64
)

// newBasis starts with nothing published, so that each atom moves freely.
func newBasis(atoms []outlook) *basis {
	b := &basis{pool: newPool(len(atoms)), outlook: atoms, credit: leastCredit + creditPerAtom*len(atoms)}
	for atom := range int32(len(atoms)) {
		b.put(exact.Vector{{Index: atom, Value: one}})
	}
	b.commit()
	return b
}

func (b *basis) put(moves exact.Vector) {
	t, early := traits{forward: math.Inf(1), backward: math.Inf(1), fresh: true}, 0.0
	for _, move := range moves {
		atom, by := &b.outlook[move.Index], move.Value.Float64()
		limit := &t.backward
		if by < 0 {
			limit, by = &t.forward, -by
		}
		if atom.room < *limit*by {
			*limit = atom.room / by
		}
		if atom.early > early {
			early = atom.early
		}
		if t.burden += atom.burden; by != 1 {
			t.burden += oddBurden
		}
	}
	t.burden += earlyBurden * early
	tight := 1 + 1/(1e-3+min(t.forward, t.backward)/b.outlook[moves[0].Index].typical)
	t.asPivot = t.burden * tight * tight * math.Sqrt(tight)
	id := b.add(moves)
	if int(id) == len(b.traits) {
		b.traits = append(b.traits, traits{})
	}
	b.traits[id] = t
	b.added = append(b.added, id)
}

// cost rates a change that moves a cell at some rate, as a way to go a distance.
func (t *traits) cost(rate, distance float64) float64 {
	reach := t.forward * rate
	if rate < 0 {
		reach = t.backward * -rate
	}
	if reach > 0 && reach >= distance {
		return t.burden
	}
	return t.burden + shortBurden*min(1e6, (distance+1e-9)/reach)
}

// publish gives up one of the changes that move the cell, to cancel that move in the others.
func (b *basis) publish(c *model.Cell) {
	moving := b.moving(c)
	if len(moving) == 0 {
		return
	}
	pivot := b.simplest(moving)
	for _, other := range moving {
		if other.Index != pivot.Index {
			times := other.Value.Div(pivot.Value).Neg()
			b.sum = exact.AppendSum(b.sum[:0], b.changes[other.Index].moves, b.changes[pivot.Index].moves, times)
			b.retire(other.Index)
			if b.affords(b.sum) {
				b.put(b.sum)
			}
		}
	}
	b.retire(pivot.Index)
}

// affords reports whether a new change is worth keeping. Tables that cut sparse
// facts in many unrelated ways would fill the basis with long changes of long
// fractions. To give one up is safe, as it only leaves fewer witnesses to be found.
func (b *basis) affords(moves exact.Vector) bool {
	b.credit -= len(moves)
	return b.complete || moves.IsShort() && (b.credit > 0 || len(moves) <= lateLength)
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
	b.added = b.added[:0]
}

// undo takes back what was published since the last commit.
func (b *basis) undo() {
	b.settle(func(int32) bool { return true })
	for _, id := range b.added {
		if b.traits[id].fresh {
			b.retire(id)
		}
	}
	b.added = b.added[:0]
}
