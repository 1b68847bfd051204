package parquet_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	table "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func csvFile(t *testing.T, content string) source.Source {
	return csv.New(sourcetest.File(t, "facts.csv", content), csv.Options{ChunkSize: 512})
}

func converted(t *testing.T, src source.Source) (source.Source, string) {
	t.Helper()
	return written(t, func(w io.Writer) error { return parquet.Convert(t.Context(), w, src) })
}

// run sums a column by a dimension, and returns the table or else what went wrong.
func run(t *testing.T, facts source.Source, by query.Dimension, column string) string {
	outcome, err := query.Run(t.Context(), &query.Plan{
		Facts: facts, Dimensions: []query.Dimension{by},
		Measures: []query.Measure{{Name: "sum", Formula: "sum(" + column + ")"}},
		Tables:   []query.Table{{Name: "t", By: []query.By{{Dimension: by.Name}}}},
	}, query.Options{Threads: 1})
	if err != nil {
		_, message, _ := strings.Cut(err.Error(), ": ")
		return "!" + message
	}
	defer outcome.Close()
	var printed bytes.Buffer
	if err := table.Write(t.Context(), &printed, outcome.Tables[0].Result, table.Options{}); err != nil {
		t.Fatal(err)
	}
	return printed.String()
}

func expectSameTable(t *testing.T, src source.Source, by query.Dimension, column, want string) {
	t.Helper()
	once, _ := converted(t, src)
	twice, _ := converted(t, once)
	for i, facts := range []source.Source{src, once, twice} {
		if got := strings.Join(strings.Fields(run(t, facts, by, column)), " "); got != want {
			t.Errorf("converted %d times:\ngot  %s\nwant %s", i, got, want)
		}
	}
}

func TestAColumnIsTypedOnlyIfItPrintsBack(t *testing.T) {
	for values, want := range map[string]string{
		"1 -20 _":               "INT32",
		"1 12345678901":         "INT64",
		"1 -999999999999999999": "INT64",
		"12345678901234567890":  "DECIMAL(38,0)",
		"1.50 -0.25 _":          "DECIMAL(9,2)",
		"2024-02-29 1969-12-31": "DATE",
		"true false _":          "BOOLEAN",
		"1 01":                  "STRING",
		"1.5 1.25":              "STRING",
		"1 -0":                  "STRING",
		"1 +1":                  "STRING",
		"1 1e3":                 "STRING",
		"1 true":                "STRING",
		"2024-02-29 2023-02-29": "STRING",
		"_":                     "STRING",
	} {
		cells := strings.Split(strings.ReplaceAll(values, "_", ""), " ")
		src, types := converted(t, csvFile(t, "x,y\n"+strings.Join(cells, ",a\n")+",a\n"))
		if types != want+" STRING" {
			t.Errorf("%s: got %s, want %s", values, types, want)
		}
		sourcetest.Expect(t, src, "x", strings.Join(cells, " "))
	}
}

func TestRandomFactsGiveTheSameTables(t *testing.T) {
	families := [][]string{
		{"1", "22", "-3"}, {"7", ""}, {"01", "1"}, {"1.50", "-0.25", ""}, {"1.5", "2.125", "3"}, {"1.234", "5.678"}, {"1,234", "2,5"},
		{"2024-01-31", "2023-12-01"}, {"25/12/2024", "01/02/2024"}, {"20240131"}, {"$1", "(2)"}, {"123456789012345678901", "1"}, {"a", "b"},
	}
	tables := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		keys, values := families[random.IntN(len(families))], families[random.IntN(len(families))]
		content := []byte("k;v;n\n")
		for row := range 1 + random.IntN(200) {
			content = fmt.Appendf(content, "%s;%s;%d\n", keys[random.IntN(len(keys))], values[random.IntN(len(values))], row)
		}
		src := csvFile(t, string(content))
		copied, _ := converted(t, src)
		for _, by := range []query.Dimension{{Name: "k"}, {Name: "k", Calendar: []string{"month"}}} {
			if want := run(t, src, by, "v"); want[0] != '!' {
				if tables++; run(t, copied, by, "v") != want {
					t.Errorf("%q by %q:\ngot  %s\nwant %s", values, keys, run(t, copied, by, "v"), want)
				}
			}
		}
	}
	if tables < 80 {
		t.Errorf("only %d jobs had a result", tables)
	}
}

func TestEachFileKeepsItsNotation(t *testing.T) {
	both := combine.Concat(csvFile(t, "k,v\na,1.234\n"), csvFile(t, "k;v\nb;1.234\nb;0,5\n"))
	expectSameTable(t, both, query.Dimension{Name: "k"}, "v", "k,sum Total,1235.734 a,1.234 b,1234.500")
}

func TestAFooterStaysAFooter(t *testing.T) {
	src := csvFile(t, "gap,note,k,v\n,x,a,1\n,y,,2\n,Total,,3\n")
	expectSameTable(t, src, query.Dimension{Name: "k", Inner: query.Drop}, "v", "k,sum Total,3 a,1 (blank),2")
}

func TestComputedNumbersKeepTheirScaleAndTheirTexts(t *testing.T) {
	src, err := expr.Derive(csvFile(t, "v;w\n0,617;1\n1,5;2\n"), []expr.Definition{
		{Name: "twice", Formula: "v * 2"}, {Name: "signed", Formula: "if(w = 1, -v, v)"}, {Name: "half", Formula: "w / 2"},
		{Name: "round", Formula: "round(v, 3)"}, {Name: "either", Formula: "if(w = 1, round(v, 3), round(v, 2))"},
	})
	if err != nil {
		t.Fatal(err)
	}
	expectSameTable(t, src, query.Dimension{Name: "twice"}, "twice", "twice,sum Total,4.234 1.234,1.234 3,3.000")
	expectSameTable(t, src, query.Dimension{Name: "w"}, "signed", "w,sum Total,0.883 1,-0.617 2,1.500")
	expectSameTable(t, src, query.Dimension{Name: "w"}, "half", "w,sum Total,1.5 1,0.5 2,1")
	expectSameTable(t, src, query.Dimension{Name: "round"}, "round", "round,sum Total,2.117 0.617,0.617 1.500,1.500")
	expectSameTable(t, src, query.Dimension{Name: "either"}, "either", "either,sum Total,2.117 0.617,0.617 1.50,1.500")
}

func TestFloatsStayFloats(t *testing.T) {
	src := memory.New(slices.Values([]float64{0.5, 2}), memory.Float("v", func(f float64) float64 { return f }))
	expectSameTable(t, src, query.Dimension{Name: "v"}, "v", "v,sum Total,2.5 0.5,0.5 2,2")
}

func TestAValueThatCannotBeReadStopsTheConversion(t *testing.T) {
	err := parquet.Convert(t.Context(), io.Discard, csvFile(t, "a,b\n1,2\n3,\xff\n\xfe,4\n"))
	if err == nil || !strings.Contains(err.Error(), `facts.csv:3: column "b"`) {
		t.Error(err)
	}
}

func TestNamesTellTheHeaderFromATitle(t *testing.T) {
	facts := csvFile(t, "Sales,3 May,draft\nk,v,other\na,1,x\n")
	src, types := written(t, func(w io.Writer) error { return parquet.Convert(t.Context(), w, facts, "k", "v") })
	if sourcetest.Expect(t, src, "k v", "a|1"); types != "STRING INT32" {
		t.Errorf("the columns are %s", types)
	}
}
