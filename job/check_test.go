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
