package join

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

// counted counts how often each column of a source is read.
type counted struct {
	source.Source
	scans, columns atomic.Int64
}

func (c *counted) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	c.scans.Add(1)
	c.columns.Add(int64(len(request.Needs)))
	return c.Source.Scan(ctx, request, visit)
}

func TestJoinsOfOneCacheReadEachColumnOnce(t *testing.T) {
	facts, table := &counted{Source: newFile(t, "facts.csv", "k,v\n1,5\n2,6\n")}, &counted{Source: newFile(t, "t.csv", "id,x,y\n2,c,d\n1,a,b\n")}
	var cache Cache
	var scans []func()
	for column, want := range map[string][]string{"x": {"a", "c"}, "y": {"b", "d"}, "v": {"5", "6"}} {
		src, err := cache.New(facts, []Join{{Name: "t", Source: table, On: on("k = id")}})
		if err != nil {
			t.Fatal(err)
		}
		scans = append(scans, func() { wantLines(t, src, needs(column), want...) })
	}
	var group sync.WaitGroup
	for _, scan := range slices.Repeat(scans, 3) {
		group.Go(scan)
	}
	if group.Wait(); facts.columns.Load() != 2 || table.columns.Load() != 3 {
		t.Errorf("read %d columns of the facts and %d of the table", facts.columns.Load(), table.columns.Load())
	}
}

func TestExpectedColumnsAreReadTogether(t *testing.T) {
	table := &counted{Source: newFile(t, "t.csv", "id,x,y\n1,a,b\n")}
	var cache Cache
	joins := map[string]source.Source{}
	for _, column := range []string{"x", "y"} {
		joins[column], _ = cache.New(newFile(t, "facts.csv", "k\n1\n"), []Join{{Name: "t", Source: table, On: on("k = id")}})
		joins[column].(*joined).Expect(t.Context(), needs(column), nil)
	}
	wantLines(t, joins["x"], needs("x"), "a")
	if wantLines(t, joins["y"], needs("y"), "b"); table.scans.Load() != 1 {
		t.Errorf("the table was read %d times", table.scans.Load())
	}
}

func TestLoadedFactsKeepTheirPlacesAndLeads(t *testing.T) {
	both := csv.New("-", csv.Options{Stdin: strings.NewReader("name,id,boss\nAnn,1,1\n\nTotal,,\n")})
	j := mustJoin(t, both, Join{Name: "boss", Source: both, On: on("facts.boss = boss.id"), Unmatched: Keep})
	var got []string
	err := j.Scan(t.Context(), source.Request{Workers: 1}, func(_ int, b source.Batch) error {
		for row := range b.Len() {
			got = append(got, fmt.Sprintf("%d %s", b.Place(row).Line, b.Lead(row)))
		}
		return nil
	})
	if err != nil || !slices.Equal(got, []string{"2 Ann", "4 Total"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
