package parquet_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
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

func TestAJoinKeepsEachRowsNotation(t *testing.T) {
	file := func(content string, spelling source.Spelling) source.Source {
		return csv.New(sourcetest.File(t, "rows.csv", "id;paid;v;n\n"+content), csv.Options{Delimiter: ';', Spelling: spelling})
	}
	table := combine.Concat(
		file("0;03/04/2024;1.250;-99\n1;;7;1\n", source.Spelling{Decimal: ",", Date: "dmy", Missing: []string{"-99"}}),
		file("2;03/04/2024;1.250;-99\n", source.Spelling{Decimal: ".", Date: "mdy"}),
		file("3;03/04/2024;1.250;2\n4;25/04/2024;0,5;3\n", source.Spelling{}), // its own rows prove how it is written
	)
	var facts strings.Builder
	facts.WriteString("k\n")
	for r := rand.New(rand.NewPCG(1, 1)); facts.Len() < 300_000; { // two row groups
		fmt.Fprintln(&facts, r.IntN(5))
	}
	joined, err := join.New(csvFile(t, facts.String()), []join.Join{{Name: "t", Source: table, On: []join.Equality{{Left: "k", Right: "id"}}}})
	if err != nil {
		t.Fatal(err)
	}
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
