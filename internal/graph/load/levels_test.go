package load

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// repeatedBranches has 50 cities in 5 states many times over, and then one more row.
func repeatedBranches(rows int, last [2]string) (*memory.Table, []string) {
	var branches [][2]string
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(rows) {
		branches = append(branches, [2]string{fmt.Sprint("s", n%5), fmt.Sprint("c", n%50)})
	}
	return memory.New(slices.Values(append(branches, last)),
		memory.Text("state", func(b [2]string) string { return b[0] }),
		memory.Text("city", func(b [2]string) string { return b[1] })), []string{"state", "city"}
}

func TestLevelsKeepFewOfTheRowsThatRepeat(t *testing.T) {
	const rows = 300_000
	table, columns := repeatedBranches(rows, [2]string{"s1", "late"})
	r := levelReader{reader: reader{links: new(graph.Links)}}
	request := source.Request{Needs: []source.Need{{Column: columns[0]}, {Column: columns[1]}}, Workers: 1}
	if err := table.Scan(t.Context(), request, func(_ int, batch source.Batch) error { return r.read(batch, 2) }); err != nil {
		t.Fatal(err)
	}
	room := 0
	for _, b := range r.branches {
		room += cap(b.lines) + cap(b.levels[0])
	}
	if room > rows/2 {
		t.Errorf("room for %d numbers is kept", room)
	}
}

func TestARowAfterManyRepeatsCounts(t *testing.T) {
	const rows = 100_000
	for _, workers := range []int{1, 3} {
		read := func(last [2]string) (*Hierarchy, error) {
			h := &Hierarchy{Workers: workers}
			if err := h.AddRoot("T", source.Place{}); err != nil {
				t.Fatal(err)
			}
			table, columns := repeatedBranches(rows, last)
			return h, h.ReadLevels(t.Context(), table, "T", columns)
		}
		if _, err := read([2]string{"s1", "c0"}); err == nil || !strings.Contains(err.Error(), fmt.Sprint(rows+1)) {
			t.Errorf("a second parent in the last row gives %v", err)
		}
		h, err := read([2]string{"s1", "late"})
		if err != nil {
			t.Fatal(err)
		}
		g, err := h.Build("d", graph.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if _, ok := g.Find("late", false); !ok || g.Len() != 1+5+50+1 {
			t.Errorf("%d workers find %d members", workers, g.Len())
		}
	}
}
