package job

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/marrow-olap/marrow/source"
)

func TestExamplesDoNotDependOnTheOrderOfWorkers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		values := make([]string, 1+random.IntN(80))
		var want []int64
		for line := range values {
			values[line] = strconv.Itoa(random.IntN(25))
			if slices.Index(values, values[line]) == line && len(want) < 10 {
				want = append(want, int64(line))
			}
		}
		var problem Problem
		for _, line := range random.Perm(len(values)) {
			problem.add(&source.Error{Place: source.Place{Line: int64(line)}, Err: errors.New("bad")}, values[line])
		}
		var got []int64
		for _, example := range problem.Examples {
			got = append(got, placeOf(example).Line)
		}
		if !slices.Equal(got, want) || problem.Count != int64(len(values)) {
			t.Fatalf("%v gives %d with the lines %v, want %v", values, problem.Count, got, want)
		}
	}
}

func TestLikelyTotals(t *testing.T) {
	for _, c := range []struct {
		dimension, facts string
		doubts           int
	}{
		{"{}", "a,1\nb,2\nc,3\n", 1},
		{"{}", "a,1\nb,2\nc,4\n", 0},
		{"{}", "a,1\nb,1\n", 0},
		{"{}", "a,1000000.4\nb,2000000.4\nc,3000001\n", 1},
		{"{separator: /}", "x/a,1\nx/b,2\nx/all,3\ny/a,5\ny/b,6\ny/all,11\n", 2},
		{"{separator: /}", "assets/cash,3\ndebt,1\nequity,2\n", 0},
		{"{hierarchy: {tree: [a, b, c]}}", "a,1\nb,2\nc,3\n", 1},
	} {
		inFolder(t, "job.yaml", withDimension(c.dimension), "f.csv", "k,v\n"+c.facts)
		j, err := Load("job.yaml")
		must(t, err)
		report, err := j.Check(t.Context(), Options{})
		must(t, err)
		if len(report.Doubts) != c.doubts || len(report.Problems) > 0 {
			t.Errorf("%q gives the doubts %q and the problems %v", c.facts, report.Doubts, report.Problems)
		}
	}
}
