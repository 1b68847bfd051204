package join

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

func TestExplain(t *testing.T) {
	facts := &counted{Source: newFile(t, "facts.csv", "a,b\n1,1\n")}
	wide := numbered(t, "id,v", 40, func(i int) string { return fmt.Sprint(i%4, ",", i) })
	narrow := numbered(t, "id,v", 10, func(i int) string { return fmt.Sprint(i*1000, ",", i) })
	j := mustJoin(t, facts,
		Join{Name: "wide", Source: wide, On: on("a = wide.id", "wide.id = a"), Many: true, Unmatched: Drop},
		Join{Name: "narrow", Source: narrow, On: on("b = narrow.id"), Unmatched: Drop},
		Join{Name: "next", Source: narrow, On: on("narrow.v = next.v"), Unmatched: Keep})
	request := needs("narrow.v#")
	request.Wanted, request.Tested = [][]source.Condition{{{Max: "1"}}}, []int{0}
	got, err := j.Explain(t.Context(), request, []formula.Aggregate{{Func: formula.Count}})
	want := `1. facts: streamed
2. narrow on facts.b = narrow.id: 2 of 10 rows pass, 10 keys in a hash table; looked up; estimated rows per fact: 0.2
3. wide on facts.a = wide.id: 40 rows, 4 keys in an array; added up by key first; estimated rows per fact: 2
4. next on narrow.v = next.v: 10 rows, 10 keys in an array; looked up once for each row of narrow; estimated rows per fact: 2
`
	if err != nil || got != want {
		t.Errorf("got %v\n%s", err, got)
	}

	request.Wanted = [][]source.Condition{{{Min: "10"}}}
	got, _ = j.Explain(t.Context(), request, nil)
	if wantLines(t, j, request); !strings.Contains(got, "no row of narrow passes") || facts.columns.Load() > 0 {
		t.Errorf("read %d columns of the facts, and explained %s", facts.columns.Load(), got)
	}
}

func TestKeysThatCannotMeetProveAJoinEmpty(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "k\n1\n"),
		Join{Name: "low", Source: newFile(t, "low.csv", "id\n1\n5\n"), On: on("k = low.id"), Unmatched: Drop},
		Join{Name: "high", Source: newFile(t, "high.csv", "id\n6\n9\n"), On: on("k = high.id"), Unmatched: Drop})
	if got, err := j.Explain(t.Context(), needs(), nil); err != nil || !strings.Contains(got, "low.id and high.id have no key in common") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExplainShowsWhatAServerIsAsked(t *testing.T) {
	table := newTable(t, [][]string{{"1", "1", "1", "x", "1"}})
	j := mustJoin(t, &server{Source: table}, Join{Name: "t", Source: table, On: on("facts.a = t.a")})
	if got, err := j.Explain(t.Context(), needs("t.g"), []formula.Aggregate{{Func: formula.Count}}); err != nil || !strings.HasSuffix(got, "for each key:\nSELECT\n") {
		t.Errorf("got %q, %v", got, err)
	}
}
