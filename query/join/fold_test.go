package join

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// star joins a table of equal keys to itself, so that each join multiplies the rows.
func star(t *testing.T, rows, joins int, value string) *joined {
	table := numbered(t, "k,v", rows, func(int) string { return "1," + value })
	var tables []Join
	for i := range joins {
		name := fmt.Sprint("t", i)
		tables = append(tables, Join{Name: name, Source: table, On: on("facts.k = " + name + ".k"), Many: true, Unmatched: Drop})
	}
	return mustJoin(t, table, tables...)
}

func foldSum(t *testing.T, j *joined, column string) ([]row, error) {
	partials := []formula.Aggregate{{Func: formula.Count}, {Func: formula.Sum, Value: formula.Column(column)}}
	return collect(t, needs("count#", "sum#").Needs, func(visit source.Visit) error { return j.Fold(t.Context(), needs(), partials, visit) })
}

func TestFoldDoesNotBuildTheRows(t *testing.T) {
	rows, err := foldSum(t, star(t, 1000, 4, "90000000000.5"), "t2.v")
	if err != nil || len(rows) != 1000 || rows[0]["count"] != "1000000000000" || rows[0]["sum"] != "90000000000500000000000" {
		t.Errorf("got %d rows, %v, %v", len(rows), rows[:min(len(rows), 1)], err)
	}
	_, err = foldSum(t, star(t, 1000, 7, "1"), "t2.v")
	wantError(t, err, "more than 1000000000000000000 rows")
	// Whether so large a sum is an error is for the whole cell to say.
	if rows, err = foldSum(t, star(t, 1000, 4, "1e30"), "t2.v"); err != nil || rows[0]["sum"] != "1"+strings.Repeat("0", 42) {
		t.Errorf("got %v, %v", rows[:min(len(rows), 1)], err)
	}
}

func TestFoldKeepsApartWhatIsNeeded(t *testing.T) {
	table := numbered(t, "k,parity", 1000, func(i int) string { return fmt.Sprint("1,", i%2) })
	j := mustJoin(t, newFile(t, "facts.csv", "key\n1\n"), Join{Name: "t", Source: table, On: on("key = k"), Many: true})
	rows, err := collect(t, needs("parity", "count#").Needs, func(visit source.Visit) error {
		return j.Fold(t.Context(), needs("parity"), []formula.Aggregate{{Func: formula.Count}}, visit)
	})
	if got := fmt.Sprint(rows); err != nil || got != "[map[count:500 parity:0] map[count:500 parity:1]]" {
		t.Errorf("got %.200s, %v", got, err)
	}
}

func TestFoldDeclinesWithoutGainOrWithFaults(t *testing.T) {
	for name, j := range map[string]*joined{"no key repeats": star(t, 1, 1, "1"), "a bad number": star(t, 2, 1, "many")} {
		if _, err := foldSum(t, j, "t0.v"); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAHugeJoinCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := star(t, 1000, 4, "1").Scan(ctx, needs(), func(int, source.Batch) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
