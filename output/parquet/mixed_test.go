package parquet_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
)

// readMixed prints the columns of [TestAJoinKeepsEachRowsNotation], for every third row.
func readMixed(t *testing.T, src source.Source) (lines []string) {
	request := source.Request{Workers: 1, Needs: []source.Need{
		{Column: "paid", Kind: source.Date}, {Column: "paid"}, {Column: "v", Kind: source.Number}, {Column: "n", Kind: source.Number},
	}}
	seen := 0
	err := src.Scan(t.Context(), request, func(_ int, b source.Batch) error {
		rows := source.Rows{}
		for row := (3 - seen%3) % 3; row < b.Len(); row += 3 {
			rows = append(rows, uint32(row))
		}
		seen += b.Len()
		dates, texts, v, n := b.Texts(0, rows), b.Texts(1, rows), b.Numbers(2, rows), b.Numbers(3, rows)
		for i := range rows {
			lines = append(lines, fmt.Sprint(dates.Dict.Text(dates.Codes[i]), " ", texts.Dict.Text(texts.Codes[i]), " ", v.Float64(i), " ", n.IsEmpty(i)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// joinedTo joins so many facts, which take the ids 0 to 4 at random.
func joinedTo(t *testing.T, count int, table source.Source) source.Source {
	var facts strings.Builder
	facts.WriteString("k\n")
	r := rand.New(rand.NewPCG(1, 1))
	for range count {
		fmt.Fprintln(&facts, r.IntN(5))
	}
	joined, err := join.New(csvFile(t, facts.String()), []join.Join{{Name: "t", Source: table, On: []join.Equality{{Left: "k", Right: "id"}}}})
	if err != nil {
		t.Fatal(err)
	}
	return joined
}

func TestAJoinKeepsEachRowsNotation(t *testing.T) {
	file := func(content string, spelling source.Spelling) source.Source {
		return csv.New(sourcetest.File(t, "rows.csv", "id;paid;v;n\n"+content), csv.Options{Delimiter: ';', Spelling: spelling})
	}
	table := combine.Concat(
		file("0;03/04/2024;1.250;-99\n1;;7;1\n", source.Spelling{Decimal: ",", Date: "dmy", Missing: []string{"-99"}}),
		file("2;03/04/2024;1.250;-99\n", source.Spelling{Decimal: ".", Date: "mdy"}),
		file("3;03/04/2024;1.250;2\n4;25/04/2024;0,5;3\n", source.Spelling{}), // its own rows prove how it is written
	)
	joined := joinedTo(t, 150_000, table) // two row groups
	want := readMixed(t, joined)
	if !slices.Contains(want, "2024-04-03 03/04/2024 1250 true") || !slices.Contains(want, "2024-03-04 03/04/2024 1.25 false") {
		t.Fatalf("the join itself gives %q", want[:20])
	}
	names, _ := joined.Columns(t.Context(), nil)
	for range 2 {
		joined, _ = converted(t, joined)
		if got := readMixed(t, joined); !slices.Equal(got, want) {
			t.Fatalf("got %q\nwant %q", got[:20], want[:20])
		}
		if got, err := joined.Columns(t.Context(), nil); err != nil || !slices.Equal(got, names) {
			t.Errorf("the columns are %q, %v", got, err)
		}
	}
}

func TestTypedColumnsOfAJoinKeepEachRowsNotation(t *testing.T) {
	file := func(content string, spelling source.Spelling) source.Source {
		return csv.New(sourcetest.File(t, "rows.csv", "id;a;b;both\n"+content), csv.Options{Delimiter: ';', Spelling: spelling})
	}
	joined := joinedTo(t, 100, combine.Concat(
		file("0;3;4;3.04\n1;5;6;5.06\n", source.Spelling{Decimal: ".", Date: "dmy"}),
		file("2;3;4;3.04\n3;7;8;7.08\n4;9;10;9.10\n", source.Spelling{Decimal: ".", Date: "mdy"}),
	))
	months := func(src source.Source, formula string) string {
		dated, err := expr.Derive(src, []expr.Definition{{Name: "day", Formula: formula}})
		if err != nil {
			t.Fatal(err)
		}
		return run(t, dated, query.Dimension{Name: "day", Calendar: []string{"month"}}, "k")
	}
	once, types := converted(t, joined)
	if strings.Contains(types, "STRING") {
		t.Errorf("the types are %s", types)
	}
	twice, _ := converted(t, once)
	for _, formula := range []string{"concat(a, '/', b, '/2024')", "concat(both, '.2024')"} {
		want := months(joined, formula)
		if !strings.Contains(want, "2024-03") || !strings.Contains(want, "2024-04") {
			t.Fatalf("%s: the join itself gives\n%s", formula, want)
		}
		for _, src := range []source.Source{once, twice} {
			if got := months(src, formula); got != want {
				t.Errorf("%s gives\n%swant\n%s", formula, got, want)
			}
		}
	}
}
