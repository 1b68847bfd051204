package disclosure

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
)

// A judge adds cells up by contributor, and applies the rules.
type judge struct {
	tester       *Tester
	contributors []uint32 // by fact, numbered from 0
	realFacts    int      // those that are no blanks
	places       []uint32 // by contributor, the row in the sums plus 1
	gathering             // the last cell
}

// A gathering is the facts of a cell, each with the row of its contributor.
type gathering struct {
	count      int // of its contributors
	into, from []uint32
	weights    []decimal.Decimal // none if all are 1
}

// take makes this a copy of some of a cell's facts.
func (g *gathering) take(cell *gathering, has func(fact uint32) bool) {
	*g = gathering{cell.count, g.into[:0], g.from[:0], g.weights[:0]}
	for i, fact := range cell.from {
		if !has(fact) {
			continue
		}
		g.into = append(g.into, cell.into[i])
		g.from = append(g.from, fact)
		if len(cell.weights) > 0 {
			g.weights = append(g.weights, cell.weights[i])
		}
	}
}

func newJudge(rules []Rule, contributors []uint32, realFacts int) judge {
	ids, count := denseIDs(contributors)
	return judge{tester: NewTester(rules), contributors: ids, realFacts: realFacts, places: make([]uint32, count)}
}

// An adder adds up some amounts. Its sums keep the scale and form of what they have added.
type adder struct {
	Amounts
	plainSums, grossedSums state.Numbers
}

// A verdict is what the rules say of a cell.
type verdict struct {
	status Status
	// size is the total of the contributions, without their signs.
	size float64
	// level is the protection level, and bare the same without the frequency rule's.
	level, bare exact.Number
	// rest is set if the verdict is on one of the cell's rests.
	rest *sensitiveRest
}

// test judges a cell of a quantity.
func (j *judge) test(a *atoms, parts []part) (verdict, error) {
	if a.rests != nil {
		return a.rests.test(j, a, parts)
	}
	if a.difference != nil && !a.fitOf(parts).isPart() {
		return verdict{}, nil
	}
	j.gather(a, parts)
	v, err := j.tester.verdictOn(j.sums(&a.adder), j.count)
	if a.difference == nil {
		return v, err
	}
	// Where one of the two sums needs as much protection, the difference has it too.
	for _, cover := range a.difference.covers {
		if err != nil || v.status == Safe {
			break
		}
		var own verdict
		own, err = j.tester.verdictOn(j.sums(cover), j.count)
		if own.status != Safe && own.level.Cmp(v.level) >= 0 {
			v = verdict{}
		}
	}
	return v, err
}

func (a *atoms) fitOf(parts []part) fit {
	all := ^fit(0)
	for i := 0; i < len(parts) && all&(firstWithin|secondWithin) != 0; i++ {
		for _, fact := range a.of(parts[i].atom) {
			all &= a.difference.fits[fact]
		}
	}
	return all
}

// gather lists a cell's facts, and gives each of its contributors a row.
func (j *judge) gather(a *atoms, parts []part) {
	j.into, j.from, j.weights = j.into[:0], j.from[:0], j.weights[:0]
	weighted := slices.ContainsFunc(parts, func(p part) bool { return p.weight != one })
	j.count = 0
	for _, p := range parts {
		for _, fact := range a.of(p.atom) {
			if int(fact) >= j.realFacts {
				continue
			}
			place := &j.places[j.contributors[fact]]
			if *place == 0 {
				j.count++
				*place = uint32(j.count)
			}
			j.into = append(j.into, *place-1)
			j.from = append(j.from, fact)
			if weighted {
				j.weights = append(j.weights, p.weight)
			}
		}
	}
	for _, fact := range j.from {
		j.places[j.contributors[fact]] = 0
	}
}

// sums returns the cell with a row for each contributor.
func (g *gathering) sums(a *adder) Amounts {
	var weights []decimal.Decimal
	if len(g.weights) > 0 {
		weights = g.weights
	}
	sums := Amounts{Count: a.Count, Plain: addUp(&a.plainSums, g.count, g.into, a.Plain, g.from, weights)}
	sums.Grossed = sums.Plain
	if a.Grossed != a.Plain {
		sums.Grossed = addUp(&a.grossedSums, g.count, g.into, a.Grossed, g.from, weights)
	}
	return sums
}

func (t *Tester) verdictOn(sums Amounts, contributors int) (v verdict, err error) {
	v.status, err = t.Test(sums, 0, contributors)
	v.size = t.cell.Total.Float64()
	if err == nil && v.status != Safe {
		v.level, v.bare = t.level(), t.levelWithoutMargin()
	}
	return v, err
}
