package result_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/internal/result"
)

// table has a key for each list of members, over Total, a and b, and one measure.
func table(t *testing.T, values []int64, members ...[]uint32) *result.Result {
	f, err := factory.FromLabels("k", []string{"a", "b"}, func(label string) string { return label })
	if err != nil {
		t.Fatal(err)
	}
	r := &result.Result{Columns: []result.Column{{Name: "v"}}}
	for i := range members {
		r.Keys = append(r.Keys, result.Key{Name: fmt.Sprint("k", i), Frame: f})
	}
	r.Stream = func(_ context.Context, newPart func() result.Part) error {
		part := newPart()
		block := &result.Block{Len: len(values), Members: members, Values: []result.Values{{Numbers: &decimal.Vector{Ints: values}}}}
		return errors.Join(part.Add(block), part.Flush())
	}
	return r
}

func through(t *testing.T, r *result.Result, stages ...result.Stage) string {
	r, err := result.Through(t.Context(), r, stages...)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, column := range r.Columns {
		names = append(names, column.Name)
	}
	printed := strings.Join(names, " ")
	for row, err := range r.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		printed += fmt.Sprint("; ", row.Keys, row.Values)
	}
	return printed
}

func TestPivot(t *testing.T) {
	long := table(t, []int64{5, 1, 2}, []uint32{1, 2, 2}, []uint32{2, 1, 2})
	for limit, want := range map[int64]string{4: "a b; [a] [ 5]; [b] [1 2]", 3: "the pivot has more than the limit of 3 cells"} {
		if got := through(t, long, result.Pivot{MaxCells: limit}); !strings.HasPrefix(got, want) {
			t.Errorf("at most %d cells: got %q, want %q", limit, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	const header = "measure reported computed difference"
	cells := []uint32{0, 1, 2}
	compute := func(*result.Block) (*result.Result, error) {
		return table(t, []int64{1005, 10, decimal.EmptyInt}, cells), nil
	}
	for written, want := range map[string]string{
		"":     header + "; [Total] [v 1000 1005 5]; [b] [v 3  -3]",
		"3":    header + "; [Total] [v 1000 1005 5]",
		"0.5%": header + "; [b] [v 3  -3]",
	} {
		tolerance, err := result.ParseTolerance(written)
		got := through(t, table(t, []int64{1000, 10, 3}, cells), result.Check{Tolerance: tolerance, Measures: []int{0}, Compute: compute})
		if err != nil || got != want {
			t.Errorf("tolerance %q: got %q and %v, want %q", written, got, err, want)
		}
	}
}
