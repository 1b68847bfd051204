package disclosure

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// atoms are the facts of one measure, grouped so that no table tells those of a group apart.
type atoms struct {
	adder
	facts  []uint32 // in the order of their atoms
	starts []uint32 // by atom, and one more
	first  int32    // the first one's number in the problem
	// unit turns values into the whole numbers that the problem has, which are faster.
	unit    exact.Number
	total   float64        // of their sizes
	rounded decimal.Vector // their values, made exact

	columns []shown
	// borrowed are where other measures of its family are shown, and it is not.
	borrowed []shown
	written  []int32 // the cells that rows hold
	// derived says that no column has just this, and difference is set for the difference of two.
	derived    bool
	difference *difference
	// rests is set if it has no values, and stands for the rests in its cells.
	rests *restTester

	// Measures of one family number their groups of facts alike, though each may lack some.
	groups  int
	groupOf []int // by atom
}

func (a *atoms) all() []int32 {
	all := make([]int32, a.count())
	for atom := range all {
		all[atom] = int32(atom)
	}
	return all
}

func (a *atoms) count() int                   { return len(a.starts) - 1 }
func (a *atoms) of(atom int32) []uint32       { return a.facts[a.starts[atom]:a.starts[atom+1]] }
func (a *atoms) sample(atom int32) (fact int) { return int(a.facts[a.starts[atom]]) }

// takes reports whether a fact meets a column's conditions.
func (l *layout) takes(c *Column, fact int) bool {
	return !slices.ContainsFunc(c.Conditions, func(key int) bool { return l.keys[key][fact] != 1 })
}

// group makes the atoms of a quantity that these columns show. They are as fine as
// those of the rest of its family. Their order does not depend on that of the facts.
func (l *layout) group(amounts Amounts, columns, family []shown) *atoms {
	a := &atoms{adder: adder{Amounts: amounts}, columns: columns}
	var keys []int
	for _, c := range family {
		keys = slices.Concat(keys, c.Conditions, keysOf(c.axes))
	}
	slices.Sort(keys)
	for fact := range l.Contributors {
		if slices.ContainsFunc(family, func(c shown) bool { return l.takes(c.Column, fact) }) {
			a.facts = append(a.facts, uint32(fact))
		}
	}
	ranks := make([]uint64, len(a.facts))
	for _, key := range slices.Compact(keys) {
		for i, fact := range a.facts {
			ranks[i] = ranks[i]<<32 | uint64(l.keys[key][fact])
		}
		radix.Sort(ranks, a.facts)
		renumber(ranks)
	}
	all := a.facts
	a.facts = all[:0]
	for i, fact := range all {
		group := int(ranks[i])
		a.groups = group + 1
		if a.lacks(int(fact)) && !l.isBlank(int(fact)) {
			continue
		}
		if last := len(a.groupOf) - 1; last < 0 || a.groupOf[last] != group {
			a.groupOf = append(a.groupOf, group)
			a.starts = append(a.starts, uint32(len(a.facts)))
		}
		a.facts = append(a.facts, fact)
	}
	a.starts = append(a.starts, uint32(len(a.facts)))
	return a
}

// renumber replaces ascending numbers with 0, 1, 2 and so on, equal ones staying equal.
func renumber(numbers []uint64) {
	var rank, last uint64
	for i, number := range numbers {
		if i > 0 && number != last {
			rank++
		}
		numbers[i], last = rank, number
	}
}

// values returns each atom's sum, with sampling weights.
func (a *atoms) values() *decimal.Vector {
	into := make([]uint32, 0, len(a.facts))
	for atom := range int32(a.count()) {
		for range a.of(atom) {
			into = append(into, uint32(atom))
		}
	}
	return addUp(&state.Numbers{}, a.count(), into, a.Grossed, a.facts, nil)
}

// addAtoms puts a quantity's atoms into the problem. A contributor is one owner in a whole family.
func (b *builder) addAtoms(family int, a *atoms) error {
	values := &a.rounded
	if err := makeExact(values, a.values(), 0, a.count()); err != nil {
		return err
	}
	for atom := range a.count() {
		if values.IsEmpty(atom) { // it has only blanks
			values.Set(atom, decimal.Decimal{})
		}
	}
	a.first, a.unit = int32(len(b.problem.Atoms)), exact.Int(1).Div(exact.Decimal(decimal.New(1, values.Scale)))
	// A reader may well take it that nothing is negative where only some facts are.
	negative := a.rests != nil
	for atom := range a.count() {
		negative = negative || values.Decimal(atom).Sign() < 0
		a.total += values.Decimal(atom).Abs().Float64()
	}
	if b.owners[family] == nil {
		b.owners[family] = map[uint32]int32{}
	}
	owners := b.owners[family]
	for atom := range int32(a.count()) {
		made := model.Atom{Measure: int32(family), Room: exact.Decimal(values.Decimal(int(atom))).Mul(a.unit), Unbounded: negative, Owner: model.Nobody}
		contributor := b.contributors[a.sample(atom)]
		if !slices.ContainsFunc(a.of(atom), func(fact uint32) bool { return b.contributors[fact] != contributor || b.isBlank(int(fact)) }) {
			if _, known := owners[contributor]; !known {
				owners[contributor] = a.first + atom
			}
			made.Owner = owners[contributor]
		}
		b.problem.Atoms = append(b.problem.Atoms, made)
	}
	return nil
}

// addUp returns so many sums, having added each row of from into one of them.
func addUp(sums *state.Numbers, count int, into []uint32, values *decimal.Vector, from []uint32, weights []decimal.Decimal) *decimal.Vector {
	sums.Resize(0)
	sums.Resize(count)
	sums.Merge(into, &state.Numbers{Values: *values}, from, weights)
	return sums.Vector()
}

// denseIDs numbers the contributors from 0, and says how many they are.
func denseIDs(contributors []uint32) (ids []uint32, count int) {
	ranks, facts := make([]uint64, len(contributors)), slices.Clone(cube.Sequence(len(contributors)))
	for fact, contributor := range contributors {
		ranks[fact] = uint64(contributor)
	}
	radix.Sort(ranks, facts)
	renumber(ranks)
	ids = make([]uint32, len(facts))
	for i, fact := range facts {
		ids[fact], count = uint32(ranks[i]), int(ranks[i])+1
	}
	return ids, count
}
