package query_test

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
)

// restDimensions are all that a random job with inner: rest names. The column "who" is none.
var restDimensions = []string{"a", "path", "kind"}

// newRestModel has totals in a weighted hierarchy, in paths and in a flat dimension, at most one at a place.
func newRestModel(t *testing.T, r *rand.Rand) *model {
	a := declared(t, r, "a")
	a.Inner = pick(r, query.Rest, query.Rest, query.Add)
	m := &model{dimensions: map[string]*modelDimension{"a": a}, targets: map[string][][]string{}}
	places := map[string]bool{}
	for range 30 + r.IntN(60) {
		f := modelFact{
			"a": pick(r, a.members...), "path": pick(r, "Total", "p", "p:q", "p:q", "p:r", "p:r:s", "p:r:s", "t", "t"),
			"kind": pick(r, "x", "x", "y", "y", "Total"), "who": pick(r, "al", "al", "bo"),
			"v": pick(r, "", fmt.Sprint(r.IntN(90)-20), fmt.Sprint(r.IntN(900)), fmt.Sprintf("%d.%02d", r.IntN(9), r.IntN(100))),
		}
		place := f["a"] + " " + f["path"] + " " + f["kind"]
		if !places[place] {
			m.facts = append(m.facts, f)
		}
		places[place] = true
	}
	m.facts = append(m.facts, modelFact{"a": a.members[len(a.members)-1], "path": "p:r:s", "kind": "x", "who": "al"})
	named := func(column string) []modelFact {
		return slices.DeleteFunc(slices.Clone(m.facts), func(f modelFact) bool { return f[column] == "Total" })
	}
	for _, name := range restDimensions[1:] {
		m.dimensions[name] = foundIn(query.Dimension{Name: name, Inner: query.Rest}, named(name), ":")
	}
	m.dimensions["path"].Separator = ":"
	m.dimensions["who"] = foundIn(query.Dimension{Name: "who"}, m.facts, ":")
	m.condition = query.Filter{Name: "path", Values: []string{pick(r, "p", "p:r", "p:r:s")}, Not: r.IntN(2) == 0}
	written := fmt.Sprintf("path %s '%s'", map[bool]string{false: "=", true: "<>"}[m.condition.Not], m.condition.Values[0])
	m.plan = query.Plan{NoTotals: true, Measures: append(slices.Clone(modelMeasures[:8]),
		query.Measure{Name: "some", Formula: "sum(v where " + written + ")"},
		query.Measure{Name: "chosen", Formula: "sum(if(" + written + ", v, ''))"})}
	for _, name := range restDimensions {
		m.plan.Dimensions = append(m.plan.Dimensions, m.dimensions[name].Dimension)
	}
	m.plan.Tables = []query.Table{{Name: "all", By: []query.By{{Dimension: "a"}}, Measures: []string{"sum"}}}
	for i := range 3 {
		m.plan.Tables = append(m.plan.Tables, m.randomRestTable(r, fmt.Sprint("t", i)))
	}
	return m
}

func (m *model) randomRestTable(r *rand.Rand, name string) query.Table {
	table := query.Table{Name: name, Measures: []string{"sum", pick(r, "some", "chosen"), pick(r, "facts", "mean", "least", "buyers", "median")}}
	for _, i := range r.Perm(len(restDimensions)) {
		d := m.dimensions[restDimensions[i]]
		if d.weighted || r.IntN(2) == 0 {
			table.By = append(table.By, query.By{Dimension: d.Name})
		}
		if r.IntN(4) == 0 {
			table.Where = append(table.Where, query.Filter{Name: d.Name, Values: []string{pick(r, d.members...)}, Not: r.IntN(2) == 0})
		}
	}
	if r.IntN(3) == 0 {
		table.Where = append(table.Where, query.Filter{Name: "who", Values: []string{"al"}})
	}
	return table
}

func (m *model) isReported(f modelFact) bool {
	return slices.ContainsFunc(restDimensions, func(name string) bool {
		return m.dimensions[name].Inner == query.Rest && !m.dimensions[name].isLeaf(f[name])
	})
}

func placeOf(f modelFact) map[string]string {
	place := maps.Clone(f)
	maps.DeleteFunc(place, func(name, _ string) bool { return !slices.Contains(restDimensions, name) })
	return place
}

// ownValue is a fact's value, less all that lies beneath it if it is a total. It is nil for none.
func (m *model) ownValue(facts []modelFact, i int, known map[int]*big.Rat) *big.Rat {
	own := rat(facts[i]["v"])
	if own == nil || !m.isReported(facts[i]) {
		return own
	}
	if known[i] != nil {
		return known[i]
	}
	for other, f := range facts {
		weight := m.weight(f, placeOf(facts[i]))
		if other == i || weight == nil {
			continue
		}
		if part := m.ownValue(facts, other, known); part != nil {
			own.Sub(own, weight.Mul(weight, part))
		}
	}
	known[i] = own
	return own
}

// withRemainders returns the facts of a table, with each total's remainder in place of its value.
func (m *model) withRemainders(table query.Table) (all []modelFact) {
	passes := func(f modelFact, onDimensions bool) bool {
		return !slices.ContainsFunc(table.Where, func(filter query.Filter) bool { return (filter.Name != "who") == onDimensions && !m.passes(f, filter) })
	}
	before, known := slices.DeleteFunc(slices.Clone(m.facts), func(f modelFact) bool { return !passes(f, false) }), map[int]*big.Rat{}
	for i, f := range before {
		own := m.ownValue(before, i, known)
		if !passes(f, true) || own == nil && m.isReported(f) {
			continue
		}
		if f = maps.Clone(f); own != nil {
			f["v"] = own.RatString()
		}
		all = append(all, f)
	}
	return all
}

func (m *model) restRows(table query.Table) (rows []string) {
	all := m.withRemainders(table)
	for _, cell := range m.cells(table) {
		at := map[string]string{}
		for i, by := range table.By {
			at[by.Dimension] = cell[i]
		}
		inCell := slices.DeleteFunc(slices.Clone(all), func(f modelFact) bool { return m.weight(f, at) == nil })
		if len(inCell) == 0 && len(table.By) > 0 {
			continue
		}
		for _, measure := range table.Measures {
			isSum := measure == "sum" || measure == "some" || measure == "chosen"
			facts := slices.DeleteFunc(slices.Clone(inCell), func(f modelFact) bool { return !isSum && m.isReported(f) })
			var weights []*big.Rat
			for _, f := range facts {
				weights = append(weights, m.weight(f, at))
			}
			cell = append(cell, m.value(measure, facts, weights))
		}
		rows = append(rows, strings.Join(cell, ","))
	}
	return rows
}

func TestRemaindersAgreeWithModel(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			m := newRestModel(t, r)
			options := query.Options{Strategy: pick[rollup.Strategy](r, "auto", "prune", "sweep", "push"), Threads: 1 + r.IntN(4), Memory: pick[int64](r, 0, 0, 1, 8000)}
			outcome := run(t, m.planWith(t, pick(r, 0, 40, 300)), options)
			for i, table := range m.plan.Tables {
				if got, want := exactRows(t, outcome.Tables[i].Result), m.restRows(table); !slices.Equal(got, want) {
					t.Fatalf("%+v\n%+v\ngot  %q\nwant %q", options, table, got, want)
				}
			}
		})
	}
}

func TestDropLosesATotalJustWhereTheModelDoes(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		m := newRestModel(t, r)
		m.plan.Tables = m.plan.Tables[:1]
		for i, d := range m.plan.Dimensions {
			if d.Inner == query.Rest {
				m.plan.Dimensions[i].Inner = query.Drop
			}
		}
		isLost := func(total modelFact) bool {
			value := rat(total["v"])
			return m.isReported(total) && value != nil && value.Sign() != 0 &&
				!slices.ContainsFunc(m.facts, func(f modelFact) bool { return !m.isReported(f) && m.isBeneath(f, placeOf(total)) })
		}
		for _, f := range m.facts {
			if isLost(f) && r.IntN(12) > 0 {
				f["v"] = "0"
			}
		}
		first := slices.IndexFunc(m.facts, isLost)
		outcome, err := query.Run(t.Context(), m.planWith(t, pick(r, 0, 40)), query.Options{Threads: 1 + r.IntN(4)})
		outcome.Close()
		_, isTotal := errors.AsType[*query.TotalError](err)
		if first < 0 && err != nil || first >= 0 && (!isTotal || !strings.Contains(err.Error(), fmt.Sprintf(":%d: ", first+2))) {
			t.Fatalf("seed %d: the first lost total is fact %d, but the error is %v", seed, first, err)
		}
		outcomes[first < 0]++
	}
	if len(outcomes) < 2 {
		t.Errorf("all jobs ended alike: %v", outcomes)
	}
}

func (m *model) isBeneath(f modelFact, place map[string]string) bool {
	for name, member := range place {
		if !m.dimensions[name].under(f[name], member) {
			return false
		}
	}
	return true
}

// blankLostTotals takes the values of those dropped totals that would have no parts.
func (m *model) blankLostTotals() {
	for _, total := range m.facts {
		if total["a"] == "stray" || slices.ContainsFunc(m.kept, func(f modelFact) bool { return maps.Equal(f, total) }) {
			continue
		}
		place := map[string]string{}
		for _, name := range modelColumns[:5] {
			place[name] = total[name]
		}
		if !slices.ContainsFunc(m.kept, func(f modelFact) bool { return m.isBeneath(f, place) }) {
			total["v"] = ""
		}
	}
}
