package benchmarks

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source/memory"
)

// A customer has a city out of 660, and eight yes/no flags.
type customer struct {
	department, job, day, city, cents int64
	flags                             uint8
}

func customers(count int) iter.Seq[customer] {
	return func(yield func(customer) bool) {
		r := rand.New(rand.NewPCG(1, 2))
		for range count {
			if !yield(customer{10 + 10*r.Int64N(11), r.Int64N(19), r.Int64N(7670), 1 + r.Int64N(660), r.Int64N(1e6), uint8(r.Uint32())}) {
				return
			}
		}
	}
}

func customerTable(count int) *memory.Table {
	var jobs [19]string
	for i := range jobs {
		jobs[i] = fmt.Sprint("JOB_", i)
	}
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	fields := []memory.Field[customer]{
		memory.Int("department", func(c customer) int64 { return c.department }),
		memory.Text("job", func(c customer) string { return jobs[c.job] }),
		memory.Date("begin", func(c customer) time.Time { return start.Add(time.Duration(c.day) * 24 * time.Hour) }),
		memory.Int("city", func(c customer) int64 { return c.city }),
		memory.Decimal("balance", 2, func(c customer) int64 { return c.cents }),
	}
	for bit := range 8 {
		fields = append(fields, memory.Bool(fmt.Sprint("flag", bit+1), func(c customer) bool { return c.flags>>bit&1 == 1 }))
	}
	return memory.New(customers(count), fields...)
}

// A slice is a filter, for the engine and as a plain function.
type slice struct {
	name  string
	where []query.Filter
	holds func(customer) bool
}

func customerSlices() []slice {
	listed := func(city int64) bool { return city >= 36 && city <= 40 || city >= 60 && city <= 69 || city >= 640 }
	cities := query.Filter{Name: "city"}
	for city := range int64(661) {
		if listed(city) {
			cities.Values = append(cities.Values, strconv.FormatInt(city, 10))
		}
	}
	var flags []query.Filter
	for _, flag := range []int{1, 2, 3, 5, 6, 8} {
		flags = append(flags, query.Filter{Name: fmt.Sprint("flag", flag), Values: []string{"true"}})
	}
	return []slice{
		{"cities", []query.Filter{cities}, func(c customer) bool { return listed(c.city) }},
		{"flags", flags, func(c customer) bool { return c.flags&0b10110111 == 0b10110111 }},
	}
}

// run groups the slice by department, job and month, and adds up all the cells.
func (s slice) run(ctx context.Context, table *memory.Table) (cents, count int64, err error) {
	outcome, err := query.Run(ctx, &query.Plan{
		Facts:      table,
		Dimensions: []query.Dimension{{Name: "month", Column: "begin", Calendar: []string{"month"}}},
		Measures:   []query.Measure{{Name: "balance", Formula: "sum(balance)"}, {Name: "customers", Formula: "count()"}},
		Tables: []query.Table{{Name: s.name, Where: s.where, By: []query.By{
			{Dimension: "department", Leaves: true}, {Dimension: "job", Leaves: true}, {Dimension: "month", Leaves: true},
		}}},
	}, query.Options{})
	if err != nil {
		return 0, 0, err
	}
	defer outcome.Close()
	err = outcome.Tables[0].Result.Each(ctx, func(block *query.Block) error {
		for row := range block.Len {
			cents, count = cents+block.Values[0].Numbers.Ints[row], count+block.Values[1].Numbers.Ints[row]
		}
		return nil
	})
	return cents, count, err
}

func TestSlicesAgreeWithALoop(t *testing.T) {
	const rows = 50_000
	table := customerTable(rows)
	for _, s := range customerSlices() {
		var wantCents, wantCount int64
		for c := range customers(rows) {
			if s.holds(c) {
				wantCents, wantCount = wantCents+c.cents, wantCount+1
			}
		}
		if cents, count, err := s.run(t.Context(), table); err != nil || cents != wantCents || count != wantCount {
			t.Errorf("%s: %d cents of %d customers, want %d of %d; %v", s.name, cents, count, wantCents, wantCount, err)
		}
	}
}

// BenchmarkSlice queries 100 million rows in memory, which take about 1.3 GiB.
func BenchmarkSlice(b *testing.B) {
	table := customerTable(100_000_000)
	for _, s := range customerSlices() {
		b.Run("filter="+s.name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := s.run(b.Context(), table); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
