package query

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/source/memory"
)

// Under the race detector, this also shows that no run writes to what is prepared.
func TestAPreparedPlanRunsManyTimesAtOnce(t *testing.T) {
	facts := memory.New(slices.Values([]int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}),
		memory.Int("v", func(n int64) int64 { return n }),
		memory.Text("k", func(n int64) string { return []string{"a", "a:x", "a:y", "b"}[n%4] }))
	plan := func(measure string, c *Confidentiality) *Plan {
		return &Plan{
			Facts: facts, Confidentiality: c, Measures: []Measure{{Name: "m", Formula: measure}},
			Dimensions: []Dimension{{Name: "k", Separator: ":", Inner: Drop}},
			Tables:     []Table{{Name: "t", By: []By{{Dimension: "k"}}, Where: []Filter{{Name: "v", Min: "2"}}}},
		}
	}
	secret := &Confidentiality{Contributor: EachRow, Rules: confidentiality.Rules{confidentiality.Frequency{Min: 3}}}
	for want, plan := range map[string]*Plan{
		"[[67.5] [43] [23] [27] [31]]":                        plan("sum(v) + median(v) + distinct(v)", nil),
		"[[53 safe] [32 safe] [ hidden] [ hidden] [21 safe]]": plan("sum(v where v > 0)", secret),
	} {
		p, err := prepare(t.Context(), plan)
		if err != nil {
			t.Fatal(err)
		}
		var runs sync.WaitGroup
		for threads := range 4 {
			runs.Go(func() {
				if got := valuesOfRun(t, p, Options{Threads: threads}); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			})
		}
		runs.Wait()
	}
}

func valuesOfRun(t *testing.T, p *prepared, options Options) string {
	outcome, err := p.run(t.Context(), options)
	if err != nil {
		return err.Error()
	}
	defer outcome.Close()
	var values [][]Value
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		if err != nil {
			return err.Error()
		}
		values = append(values, row.Values)
	}
	return fmt.Sprint(values)
}
