package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A simplex combines the changes of a basis into one that moves a cell far
// enough, and takes no atom below its floor. It does so in fractions, for the
// demands that floats cannot settle.
//
// It is the primal method, started from no change at all. Most atoms have room
// to spare there, so the first step often does it. The basis is only read: what
// the pivots do to it is kept on the side, as a few substitutions.
//
// Its variables are the amounts of the basis's changes, under their numbers,
// and the atoms that it has pinned to their floor, under negative numbers.
type simplex struct {
	atoms []model.Atom
	basis *basis

	goal     exact.Vector // how the variables move the cell, in the wanted direction
	bound    []binding
	position exact.Tally
	tally    exact.Tally
	gauge    gauge
	sorter   exact.Sorter
	work     int // about how many terms it has handled, since that was last set
	spare    exact.Vector
}

// A binding says that the amount of a change follows other variables.
type binding struct {
	change  int32
	follows exact.Vector
}

// pinned turns the number of an atom into that of its variable.
func pinned(id int32) int32 { return ^id }

// carefulAfter is the number of steps without progress after which Bland's rule
// takes over, which is slow but cannot go in circles.
const carefulAfter = 30

// fractionEffort is about how many times longer a term takes in fractions than in floats.
const fractionEffort = 16

// solve looks for a witness, which is valid until the next call.
func (s *simplex) solve(d demand, p patience) (model.Witness, outcome) {
	s.start(d)
	missing, stalled := d.distance, 0
	for steps := 0; !p.isOver(steps, s.work*fractionEffort); steps++ {
		entering, ok := s.pickEntering(missing.Float64(), stalled > carefulAfter)
		if !ok {
			return nil, impossible
		}
		rate, ray := entering.Value.Abs(), s.ray(entering)
		if short := s.goal.IsShort() && exact.Vector(ray).IsShort(); !short && steps > 0 && !p.isEndless() {
			break
		}
		stride, blocker := s.reach(ray)
		if blocker < 0 {
			stride = missing.Div(rate).Add(one)
		}
		s.position.AddMultiple(ray, stride)
		if stalled++; !stride.IsZero() {
			stalled = 0
			if missing = missing.Sub(stride.Mul(rate)); missing.Sign() <= 0 {
				return s.position.Drain(), found
			}
		}
		s.pin(blocker, entering.Index)
	}
	return nil, tiring
}

func (s *simplex) start(d demand) {
	s.bound = s.bound[:0]
	s.position.Drain()
	s.goal = s.express(s.goal, d.cell)
	if d.downward {
		s.goal.Scale(one.Neg())
	}
	for _, atom := range d.still {
		if form := s.expressAtom(atom); len(form) > 0 {
			s.eliminate(s.basis.simplest(form).Index, form)
		}
	}
}

// expressAtom reuses the memory of the binding that its result is to become.
func (s *simplex) expressAtom(atom int32) exact.Vector {
	s.bound = slices.Grow(s.bound, 1)
	next := &s.bound[:len(s.bound)+1][len(s.bound)]
	next.follows = s.express(next.follows, &model.Cell{Atoms: []int32{atom}})
	return next.follows
}

// express writes a cell in terms of the variables that are not bound.
func (s *simplex) express(into exact.Vector, c *model.Cell) exact.Vector {
	into = s.sorter.Append(into[:0], s.gauge.moving(&s.basis.pool, c))
	s.work += len(into) + len(s.bound)
	for _, b := range s.bound {
		into = s.substitute(into, b)
	}
	return into
}

// substitute rewrites a form without a bound change.
func (s *simplex) substitute(form exact.Vector, b binding) exact.Vector {
	times := form.At(b.change)
	if times.IsZero() {
		return form
	}
	s.work += (len(form) + len(b.follows)) * max(times.Effort(), b.follows[len(b.follows)/2].Value.Effort())
	form, s.spare = exact.AppendSum(s.spare[:0], form, b.follows, times), form
	return form
}

// eliminate binds a variable so that a form stays at 0. The binding keeps the
// variable itself at -1, which cancels it wherever the binding is added.
func (s *simplex) eliminate(variable int32, form exact.Vector) {
	form.Scale(one.Div(form.At(variable)).Neg())
	b := binding{variable, form}
	s.goal = s.substitute(s.goal, b)
	for i := range s.bound {
		s.bound[i].follows = s.substitute(s.bound[i].follows, b)
	}
	if variable >= 0 {
		s.bound = append(s.bound, b)
	}
}

// pin makes an atom that has reached its floor a variable, in place of another.
func (s *simplex) pin(atom, inPlaceOf int32) {
	form := s.expressAtom(atom)
	at, _ := form.Find(pinned(atom))
	s.eliminate(inPlaceOf, slices.Insert(form, at, exact.Term{Index: pinned(atom), Value: one.Neg()}))
}

// pickEntering picks a variable that can move the cell: if possible a simple
// change that goes all the way. A pinned atom can only rise, and comes last.
func (s *simplex) pickEntering(missing float64, careful bool) (best exact.Term, ok bool) {
	least := math.Inf(1)
	for _, t := range s.goal {
		cost := math.MaxFloat64
		if t.Index >= 0 {
			cost = s.basis.traits[t.Index].cost(t.Value.Float64(), missing)
		} else if t.Value.Sign() < 0 {
			continue
		}
		if !ok || cost < least || careful {
			best, least, ok = t, cost, true
		}
	}
	return best, ok
}

// ray returns how the atoms follow a variable, as it moves the cell the wanted way.
func (s *simplex) ray(entering exact.Term) []exact.Term {
	sign := exact.Int(int64(entering.Value.Sign()))
	follow := func(change int32, times exact.Number) {
		c := &s.basis.changes[change]
		for i, m := range c.moves {
			s.tally.Add(m.atom, c.by(i).Mul(times))
		}
	}
	if entering.Index >= 0 {
		follow(entering.Index, sign)
	}
	for _, b := range s.bound {
		if times := b.follows.At(entering.Index); !times.IsZero() {
			follow(b.change, times.Mul(sign))
		}
	}
	ray := s.tally.Drain()
	s.work += len(ray) + len(s.bound) + len(s.goal)
	return ray
}

// reach returns how far a ray can be followed, and the atom that stops it, or -1.
func (s *simplex) reach(ray []exact.Term) (stride exact.Number, blocker int32) {
	blocker = -1
	for _, t := range ray {
		atom := &s.atoms[t.Index]
		if t.Value.Sign() > 0 || atom.Unbounded {
			continue
		}
		limit := atom.Room.Add(s.position.At(t.Index)).Div(t.Value.Neg())
		if order := limit.Cmp(stride); blocker < 0 || order < 0 || order == 0 && t.Index < blocker {
			stride, blocker = limit, t.Index
		}
	}
	return stride, blocker
}
