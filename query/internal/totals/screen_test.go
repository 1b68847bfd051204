package totals

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestEachRunFindsTheShortestOnEitherSide(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		values, least := make([]int64, r.IntN(30)), 1-5*int64(seed%2)
		for i := range values {
			values[i] = least + r.Int64N(12)
		}
		got, want := map[[3]int]bool{}, map[[3]int]bool{}
		eachRun(values, func(total, start, end int) { got[[3]int{total, start, end}] = true })
		for total := range values {
			for _, step := range []int{-1, 1} {
				if far, ok := shortestRun(values, total, step); ok {
					want[[3]int{total, min(total+step, far), max(total+step, far) + 1}] = true
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", values, got, want)
		}
	}
}

func shortestRun(values []int64, total, step int) (far int, ok bool) {
	sum := int64(0)
	for far = total + step; 0 <= far && far < len(values); far += step {
		sum += values[far]
		if sum == values[total] && far != total+step {
			return far, true
		}
	}
	return 0, false
}

func TestTheScreenNeverUnderratesEvidence(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		var sums []sum
		var totals []int64
		for range 1 + r.IntN(8) {
			a, b := 1+r.Int64N(100_000), 1+r.Int64N(100_000)
			s := sum{total: a + b}
			s.add(a)
			s.add(b)
			if !s.isRoundShare() {
				sums = append(sums, s)
			}
			totals = append(totals, s.total)
		}
		values := 10 + r.IntN(10_000)
		if bound, chance := leastChanceOfRows(totals, values), chanceOfRows(sums, values, 0); bound > chance {
			t.Fatalf("%v among %d values have the chance %g, which is below the screen's %g", sums, values, chance, bound)
		}
	}
}
