package benchmarks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/memory"
)

const (
	saleCount = 2_000_000
	shopCount = 1000
	dayCount  = 730
)

func dayNumbered(n int) time.Time { return time.Date(2025, 1, 1+n, 0, 0, 0, 0, time.UTC) }

// sales returns random facts. Their column heading names the shop only in every hundredth row.
func sales() source.Source {
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([]int, saleCount)
	for i := range rows {
		rows[i] = i
	}
	shop := func(int) string { return fmt.Sprint("leaf", random.IntN(shopCount)) }
	return memory.New(slices.Values(rows),
		memory.Text("shop", shop),
		memory.Text("heading", func(row int) string {
			if row%100 > 0 {
				return ""
			}
			return shop(row)
		}),
		memory.Text("product", func(int) string { return fmt.Sprint("p", random.IntN(1+random.IntN(2000))) }),
		memory.Date("day", func(int) time.Time { return dayNumbered(random.IntN(dayCount)) }),
		memory.Int("buyer", func(int) int64 { return random.Int64N(200_000) }),
		memory.Decimal("amount", 2, func(int) int64 { return random.Int64N(100_000) }),
		memory.Decimal("key", 10, func(int) int64 { return random.Int64N(1e10) }))
}

// movingShops returns a frame in which each shop changes its group once.
func movingShops(b *testing.B) *frame.Frame {
	const groups = 25
	links := []factory.Link{{ID: "all"}}
	for group := range groups {
		links = append(links, factory.Link{ID: fmt.Sprint("group", group), Parent: "all"})
	}
	for shop := range shopCount {
		id, last := fmt.Sprint("leaf", shop), shop%dayCount
		links = append(links,
			factory.Link{ID: id, Parent: fmt.Sprint("group", shop%groups), To: dayNumbered(last)},
			factory.Link{ID: id, Parent: fmt.Sprint("group", (shop+1)%groups), From: dayNumbered(last + 1)})
	}
	made, err := factory.FromParents("shop", links, func(l factory.Link) factory.Link { return l })
	if err != nil {
		b.Fatal(err)
	}
	return made
}

func cellKeys(b *testing.B) *query.Confidentiality {
	noise, err := confidentiality.NewNoiseTable([]confidentiality.NoiseRow{
		{Count: 1, Noise: -1, Bound: decimal.New(25, 2)}, {Count: 1, Bound: decimal.New(75, 2)}, {Count: 1, Noise: 1, Bound: decimal.New(1, 0)},
	})
	if err != nil {
		b.Fatal(err)
	}
	return &query.Confidentiality{Perturb: &query.Perturbation{Key: "key", Table: noise}}
}

// BenchmarkMeasures asks facts in memory for a table by shop and month. The plain sum is
// what to compare the others with.
func BenchmarkMeasures(b *testing.B) {
	facts, shops, moving, noise := sales(), twoLevels(b, "shop", shopCount, 40), movingShops(b), cellKeys(b)
	byDay := func(p *query.Plan) { p.Dimensions[1].Calendar = []string{"day"} }
	for _, c := range []struct {
		name, formula string
		change        func(*query.Plan)
	}{
		{"sum", "sum(amount)", nil},
		{"distinct", "distinct(buyer)", nil},
		{"median", "median(amount)", nil},
		{"year to date", "to_date(sum(amount), year)", nil},
		{"distinct to date", "to_date(distinct(buyer), year)", nil},
		{"trailing median", "trailing(median(amount), 3, month)", nil},
		{"balance", "closing(amount per shop)", func(p *query.Plan) { p.Dimensions[1].Stale = query.Carry }},
		{"sum by day", "sum(amount)", byDay},
		{"running total by day", "to_date(sum(amount))", byDay},
		{"share with top", "sum(amount) / parent(sum(amount), shop)", func(p *query.Plan) { p.Tables[0].By[1] = query.By{Dimension: "product", Top: 100, Of: "m"} }},
		{"dated links", "sum(amount)", func(p *query.Plan) { p.Dimensions[0].Frame = moving }},
		{"count", "count()", nil},
		{"perturbed count", "count()", func(p *query.Plan) { p.Confidentiality = noise }},
		{"fill", "sum(amount)", func(p *query.Plan) {
			p.Facts = combine.Fill(facts, "heading")
			p.Dimensions[0].Column = "heading"
		}},
	} {
		plan := &query.Plan{
			Facts:      facts,
			Dimensions: []query.Dimension{{Name: "shop", Frame: shops}, {Name: "period", Column: "day", Calendar: []string{"year", "month"}}},
			Measures:   []query.Measure{{Name: "m", Formula: c.formula}},
			Tables:     []query.Table{{Name: "t", By: []query.By{{Dimension: "shop"}, {Dimension: "period"}}}},
		}
		if c.change != nil {
			c.change(plan)
		}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.ReportMetric(float64(countRows(b, plan)), "rows")
			}
		})
	}
}

func countRows(b *testing.B, plan *query.Plan) (rows int) {
	outcome, err := query.Run(b.Context(), plan, query.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer outcome.Close()
	if err := outcome.Tables[0].Result.Each(b.Context(), func(block *query.Block) error {
		rows += block.Len
		return nil
	}); err != nil {
		b.Fatal(err)
	}
	return rows
}
