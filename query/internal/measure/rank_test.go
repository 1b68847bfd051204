package measure

import (
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
)

func TestRanksRiseWithTheValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		var values decimal.Vector
		values.Reset(random.IntN(3000 << (trial / 54 * 3)))
		spread := int64(1) << random.IntN(20)
		for row := range values.Len() {
			switch n := random.Int64N(spread) - spread/2; {
			case random.IntN(10) == 0: // stays empty
			case trial%3 == 0:
				values.Set(row, decimal.New(n, 2))
			case trial%3 == 1: // too close for floats to tell apart
				wide, _ := decimal.FromWords(1<<20, uint64(n+spread), 0)
				values.Set(row, wide)
			default:
				values.SetFloat(row, float64(n)/3)
			}
		}
		text := func(v *decimal.Vector, row int) string { return string(v.Append(nil, row, 2)) }
		ranks, firsts := rank(&values, 3)
		sorted := &decimal.Vector{}
		sorted.Take(&values, firsts)
		for row, rank := range ranks {
			if !values.IsEmpty(row) && text(sorted, int(rank)) != text(&values, row) {
				t.Fatalf("trial %d: row %d has the rank of another value", trial, row)
			}
		}
		for rank := 1; rank < sorted.Len(); rank++ {
			rises := sorted.Float64(rank-1) < sorted.Float64(rank)
			if sorted.Form != decimal.Float {
				rises = sorted.Decimal(rank-1).Cmp(sorted.Decimal(rank)) < 0
			}
			if !rises {
				t.Fatalf("trial %d: rank %d is not above the one before", trial, rank)
			}
		}
	}
}
