package query_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

// A changingGroup is random links, rates and facts in the first days of one month.
type changingGroup struct {
	links []factory.Link
	rates map[int]int // by day
	facts []groupFact
}

type groupFact struct {
	entity, partner string
	day, value      int
}

func dayInMay(day int) time.Time { return time.Date(2026, time.May, day, 0, 0, 0, 0, time.UTC) }

func newChangingGroup(r *rand.Rand) *changingGroup {
	const members, days = 7, 9
	name := func(below int) string { return fmt.Sprint("e", r.IntN(below)) }
	g := &changingGroup{links: []factory.Link{{ID: "e0"}}, rates: map[int]int{1: 2, 2 + r.IntN(4): 3, 6 + r.IntN(4): 5}}
	for m := 1; m < members; m++ {
		link := func() factory.Link {
			return factory.Link{ID: fmt.Sprint("e", m), Parent: name(m), Weight: new(decimal.New([]int64{10, 10, 10, 5, 0}[r.IntN(5)], 1))}
		}
		first, second, change := link(), link(), 2+r.IntN(days-2)
		first.To, second.From = dayInMay(change), dayInMay(change+1)
		g.links = append(g.links, [][]factory.Link{{link()}, {first, second}, {first, second}, {second}}[r.IntN(4)]...)
	}
	for range 40 {
		g.facts = append(g.facts, groupFact{name(members), []string{"", name(members)}[r.IntN(2)], 1 + r.IntN(days), 1 + r.IntN(99)})
	}
	return g
}

// climb gives an entity's weight in a member on some day, and whether it lies under it.
func (g *changingGroup) climb(entity, member string, day int) (weight float64, isUnder bool) {
	if entity == member {
		return 1, true
	}
	for _, l := range g.links {
		if l.ID == entity && l.Parent != "" && !dayInMay(day).Before(l.From) && (l.To.IsZero() || !dayInMay(day).After(l.To)) {
			weight, isUnder = g.climb(l.Parent, member, day)
			return weight * l.Weight.Float64(), isUnder
		}
	}
	return 0, false
}

// cell works out gross, net, the days with such a fact, and the sum under e1.
func (g *changingGroup) cell(member string) (values [4]float64) {
	days := map[int]bool{}
	for _, f := range g.facts {
		weight, _ := g.climb(f.entity, member, f.day)
		if _, isRooted := g.climb(f.entity, "e0", f.day); !isRooted || weight == 0 {
			continue
		}
		rated := f.day
		for g.rates[rated] == 0 {
			rated--
		}
		value := weight * float64(f.value*g.rates[rated])
		values[0] += value
		if _, isWithin := g.climb(f.partner, member, f.day); !isWithin {
			values[1] += value
			days[f.day] = true
		}
		if _, isUnder := g.climb(f.entity, "e1", f.day); isUnder {
			values[3] += value
		}
	}
	values[2] = float64(len(days))
	return values
}

func (g *changingGroup) plan(t *testing.T) *query.Plan {
	facts, rates := []byte("entity,partner,day,v,money\n"), []byte("money,day,rate\n")
	for _, f := range g.facts {
		facts = fmt.Appendf(facts, "%s,%s,2026-05-%02d,%d,USD\n", f.entity, f.partner, f.day, f.value)
	}
	for day, rate := range g.rates {
		rates = fmt.Appendf(rates, "USD,2026-05-%02d,%d\n", day, rate)
	}
	file := func(content []byte) source.Source {
		path := filepath.Join(t.TempDir(), "rows.csv")
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return csv.New(path, csv.Options{})
	}
	joined, err := join.New(file(facts), []join.Join{{
		Name: "rates", Source: file(rates), On: []join.Equality{{Left: "facts.money", Right: "rates.money"}}, AsOf: join.AsOf{Fact: "facts.day", Row: "rates.day"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	entities, err := factory.FromParents("entity", g.links, func(l factory.Link) factory.Link { return l })
	if err != nil {
		t.Fatal(err)
	}
	return &query.Plan{
		Facts:      joined,
		Dimensions: []query.Dimension{{Name: "entity", Frame: entities, Date: "facts.day", Partner: "partner", Unknown: query.Drop, Inner: query.Add}},
		Measures: []query.Measure{
			{Name: "gross", Formula: "sum(v * rate)"},
			{Name: "net", Formula: "consolidated(gross, entity)"},
			{Name: "days", Formula: "consolidated(distinct(facts.day), entity)"},
			{Name: "some", Formula: "sum(v * rate where entity = 'e1')"},
		},
		Tables: []query.Table{{Name: "t", By: []query.By{{Dimension: "entity"}}, Empty: true}},
	}
}

func TestChangingGroupsAgreeWithAModel(t *testing.T) {
	for seed := range uint64(60) {
		g := newChangingGroup(rand.New(rand.NewPCG(seed, 1)))
		options := []query.Options{{Strategy: "prune"}, {Strategy: "sweep"}, {Strategy: "push"}}[seed%3]
		outcome, err := query.Run(t.Context(), g.plan(t), options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		rows := 0
		for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			rows++
			for i, want := range g.cell(row.Keys[0].ID()) {
				if got := row.Values[i].Float64(); got != want && (want != 0 || !math.IsNaN(got)) {
					t.Errorf("seed %d: measure %d of %s is %v, want %v", seed, i, row.Keys[0].ID(), got, want)
				}
			}
		}
		if err := outcome.Close(); err != nil || rows != 7 {
			t.Errorf("seed %d: %d rows, and %v", seed, rows, err)
		}
	}
}
