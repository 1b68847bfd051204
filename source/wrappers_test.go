package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	convert "github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
	"github.com/marrow-olap/marrow/source/parquet"
	"github.com/marrow-olap/marrow/source/records"
	"github.com/marrow-olap/marrow/source/xlsx"
	"github.com/xuri/excelize/v2"
)

// A wrapper makes a source with the same rows as another, which must have the
// columns k, which is unique, and one, which is 1 in every row.
type wrapper struct {
	name string
	wrap func(t *testing.T, src source.Source) (source.Source, error)
	// hides is set where faults of whole rows cannot reach the reader, and so fail the scan.
	hides bool
}

var wrappers = []wrapper{
	{name: "plain", wrap: func(_ *testing.T, src source.Source) (source.Source, error) { return src, nil }},
	{name: "concat", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return combine.Concat(src, combine.Concat()), nil
	}},
	{name: "unpivot", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return combine.Unpivot(src, combine.Unpivoting{From: "one", To: "one", Name: fresh(), Value: "one"}), nil
	}},
	{name: "derive", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return expr.Derive(src, []expr.Definition{{Name: fresh(), Formula: "concat(k, '!')"}})
	}},
	{name: "where", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return expr.Where(src, "not contains(k, 'memo')")
	}},
	{name: "fill", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return combine.Fill(src, "k", "one"), nil
	}},
	{name: "unique", wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return combine.Unique(src, "k", "paid"), nil
	}},
	{name: "facts", wrap: func(t *testing.T, src source.Source) (source.Source, error) {
		name := fresh()
		table := file(t, name+"_id\n1\n", source.Spelling{})
		return join.New(src, []join.Join{{Name: name, Source: table, On: on("facts.one", name+"_id")}})
	}},
	{name: "loaded facts", wrap: func(t *testing.T, src source.Source) (source.Source, error) {
		name := fresh()
		joins := []join.Join{{Name: name, Source: file(t, name+"_id\n1\n", source.Spelling{}), On: on("facts.one", name+"_id")}}
		var cache join.Cache
		_, _ = cache.New(src, joins) // facts that serve two joins are kept
		return cache.New(src, joins)
	}},
	{name: "joined", hides: true, wrap: func(t *testing.T, src source.Source) (source.Source, error) {
		name := fresh()
		facts := file(t, name+"_id\n1\n", source.Spelling{Decimal: ".", Date: "mdy", Missing: []string{"7"}})
		return join.New(facts, []join.Join{{Name: name, Source: src, Many: true, On: on(name+"_id", name+".one")}})
	}},
	{name: "load", wrap: func(t *testing.T, src source.Source) (source.Source, error) {
		return memory.Load(t.Context(), src, columns...)
	}},
	{name: "convert", hides: true, wrap: func(t *testing.T, src source.Source) (source.Source, error) {
		path := filepath.Join(t.TempDir(), "converted.parquet")
		out := must(os.Create(path))
		defer out.Close()
		return parquet.New(path, parquet.Options{}), convert.Convert(t.Context(), out, src, columns...)
	}},
	{name: "user's", hides: true, wrap: func(_ *testing.T, src source.Source) (source.Source, error) {
		return &embedding{sourcekit.NotNil(src)}, nil
	}},
}

var columns = []string{"k", "paid", "due", "v", "one"}

// embedding is a wrapper that knows nothing but the two interfaces.
type embedding struct{ source.Source }

func (e *embedding) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return e.Source.Scan(ctx, request, func(worker int, batch source.Batch) error {
		return visit(worker, struct{ source.Batch }{batch})
	})
}

var names int

func fresh() string {
	names++
	return fmt.Sprint("n", names)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func on(left, right string) []join.Equality { return []join.Equality{{Left: left, Right: right}} }

func file(t *testing.T, content string, spelling source.Spelling) source.Source {
	return csv.New(sourcetest.File(t, "rows.csv", content), csv.Options{Delimiter: ';', Spelling: spelling})
}

// throughAll passes a source through every wrapper, and that through every wrapper again.
func throughAll(t *testing.T, src source.Source, check func(t *testing.T, wrapped source.Source, hides bool, err error)) {
	for _, inner := range wrappers {
		for _, outer := range wrappers {
			t.Run(outer.name+" of "+inner.name, func(t *testing.T) {
				wrapped, err := inner.wrap(t, src)
				if err == nil {
					wrapped, err = outer.wrap(t, wrapped)
				}
				check(t, wrapped, inner.hides || outer.hides, err)
			})
		}
	}
}

// lines returns the rows in sorted order.
func lines(t *testing.T, src source.Source, columns string) (string, error) {
	rows, err := sourcetest.Rows(t.Context(), src, sourcetest.Request(2, strings.Fields(columns)...))
	var all []string
	for _, row := range rows {
		all = append(all, strings.Join(row.Cells, "|"))
	}
	slices.Sort(all)
	return strings.Join(all, " "), err
}

// german has dates and numbers that would read otherwise in another notation.
const german = "k;paid;due;v;one\na;02/03/2024;01/04/2024;1.250;1\nb;05/01/2024;03/01/2024;-99;1\nc;02/03/2024;02/03/2024;7;1\n"

var (
	dayFirst   = source.Spelling{Decimal: ",", Date: "dmy", Missing: []string{"-99"}}
	monthFirst = source.Spelling{Decimal: ".", Date: "mdy"}
)

func workbook(t *testing.T) source.Source {
	book := excelize.NewFile()
	for i, line := range strings.Fields(german) {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), new(strings.Split(line, ";"))); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "rows.xlsx")
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	return xlsx.New(path, xlsx.Options{Spelling: dayFirst})
}

// wantReadings reads the columns directly, and in each way that a formula can.
func wantReadings(t *testing.T, src source.Source, want string) {
	t.Helper()
	derived := must(expr.Derive(src, []expr.Definition{
		{Name: "early", Formula: "if(paid < due, 'y', 'n')"},
		{Name: "cut", Formula: "split(concat(paid, ' ', k), ' ', 1)"},
		{Name: "head", Formula: "coalesce(left(v, 9), v)"},
	}))
	if got, err := lines(t, derived, "k @paid #v early @cut #head"); err != nil || got != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

const germanReadings = "a|2024-03-02|1250|y|2024-03-02|1250 b|2024-01-05||n|2024-01-05| c|2024-03-02|7|n|2024-03-02|7"

func TestEverySourceReadsAlikeThroughEveryWrapper(t *testing.T) {
	// The wrappers load and convert give a table in memory and a Parquet file.
	for name, src := range map[string]source.Source{"csv": file(t, german, dayFirst), "xlsx": workbook(t)} {
		t.Run(name, func(t *testing.T) {
			throughAll(t, src, func(t *testing.T, wrapped source.Source, _ bool, err error) {
				if err != nil {
					t.Fatal(err)
				}
				wantReadings(t, wrapped, germanReadings)
			})
		})
	}
}

func TestAJoinedFileProvesItsOwnNotation(t *testing.T) {
	table := file(t, "k;paid;due;v;one\na;02/03/2024;01/04/2024;1.250,5;1\nb;25/04/2024;;;1\n", source.Spelling{})
	joined := must(join.New(file(t, "id\na\n", monthFirst), []join.Join{{Name: "t", Source: table, On: on("id", "k")}}))
	wantReadings(t, joined, "a|2024-03-02|1250.5|y|2024-03-02|1250.5")
}

func TestFilesOfOneListKeepTheirOwnNotations(t *testing.T) {
	list := combine.Concat(file(t, german, dayFirst), file(t, "k;paid;due;v;one\nd;02/03/2024;01/04/2024;1.250;1\n", monthFirst))
	throughAll(t, list, func(t *testing.T, wrapped source.Source, _ bool, err error) {
		if err != nil {
			t.Fatal(err)
		}
		wantReadings(t, wrapped, germanReadings+" d|2024-02-03|1.25|n|2024-02-03|1.25")
	})
}

func TestCountsKnowTheMarksOfEachFile(t *testing.T) {
	list := combine.Concat(file(t, german, dayFirst), file(t, strings.ReplaceAll(german, "2024", "2025"), monthFirst))
	throughAll(t, list, func(t *testing.T, wrapped source.Source, _ bool, err error) {
		if err != nil {
			t.Fatal(err)
		}
		request := source.Request{Workers: 1}
		reader := must(formula.Aggregate{Func: formula.Count, Value: formula.Column("v")}.Compile(&request)).NewReader()
		count := 0
		err = wrapped.Scan(t.Context(), request, func(_ int, batch source.Batch) error {
			values := reader.Numbers(batch, nil)
			for row := range values.Len() {
				if !values.IsEmpty(row) {
					count++
				}
			}
			return nil
		})
		if err != nil || count != 5 {
			t.Errorf("got %d, %v", count, err)
		}
	})
}

func TestFloatsStayFloatsThroughOurWrappers(t *testing.T) {
	path := sourcetest.File(t, "rows.bin", "\x01\x02\x03\x00\x00\x00\x3f\x01")
	var fields []records.Field
	for i, kind := range []string{"int8", "int8", "int8", "float32", "int8"} {
		fields = append(fields, records.Field{Name: columns[i], Type: kind})
	}
	throughAll(t, must(records.New(path, records.Options{Fields: fields, ByteOrder: "little"})), func(t *testing.T, wrapped source.Source, _ bool, err error) {
		if err != nil {
			t.Fatal(err)
		}
		if got, err := lines(t, wrapped, "k #v"); err != nil || got != "1|0.5" {
			t.Errorf("got %s, %v", got, err)
		}
		if floats := must(ability.Floats(t.Context(), wrapped)); floats["v"] != 32 && !strings.Contains(t.Name(), "user's") {
			t.Errorf("the floats are %v", floats)
		}
	})
}

func TestNoWrapperHidesAnUnmatchedFact(t *testing.T) {
	table := file(t, "id\na\nc\n", source.Spelling{})
	joined := must(join.New(file(t, german, dayFirst), []join.Join{{Name: "t", Source: table, On: on("k", "id")}}))
	const problem = `rows.csv:3: column "facts.k": "b" has no match in t`
	throughAll(t, joined, func(t *testing.T, wrapped source.Source, hides bool, err error) {
		if err == nil {
			err = wrapped.Scan(t.Context(), source.Request{Workers: 1}, func(int, source.Batch) error { return nil })
		}
		if err == nil || !strings.Contains(err.Error(), problem) {
			t.Fatalf("a reader that does not ask got %v", err)
		}
		if hides {
			return
		}
		var faulty []string
		err = wrapped.Scan(t.Context(), sourcetest.Request(1, "k"), func(_ int, batch source.Batch) error {
			for _, fault := range source.RowFaults(batch, nil) {
				keys := batch.Texts(0, nil)
				faulty = append(faulty, keys.Dict.Text(keys.Codes[fault.Row]))
			}
			return nil
		})
		if err != nil || !slices.Equal(faulty, []string{"b"}) {
			t.Errorf("a reader that asks got %q, %v", faulty, err)
		}
	})
}

func TestNoWrapperHidesACurrency(t *testing.T) {
	priced := func(price string) source.Source { return file(t, "k;paid;due;v;one\na;;;"+price+";1\n", monthFirst) }
	throughAll(t, priced("£2"), func(t *testing.T, wrapped source.Source, _ bool, err error) {
		if err != nil {
			t.Fatal(err)
		}
		for range 2 { // the second scan finds the tables loaded
			if _, err := lines(t, combine.Concat(priced("$1"), wrapped), "#v"); err == nil || !strings.Contains(err.Error(), "second currency") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestALenientScanLeavesNoRowOutOfALaterOne(t *testing.T) {
	throughAll(t, file(t, german+"short\n", dayFirst), func(t *testing.T, wrapped source.Source, _ bool, err error) {
		for i := 0; i < 2 && err == nil; i++ {
			request := sourcetest.Request(1, "k")
			var skipped []int64
			request.Skip = func(problem *source.Error) { skipped = append(skipped, problem.Place.Line) }
			if rows, err := sourcetest.Rows(t.Context(), wrapped, request); err != nil || len(rows) != 3 || !slices.Equal(skipped, []int64{5}) {
				t.Errorf("got %d rows without the lines %v, and %v", len(rows), skipped, err)
			}
		}
		if err == nil {
			_, err = lines(t, wrapped, "k")
		}
		if err == nil || !strings.Contains(err.Error(), "rows.csv:5") {
			t.Errorf("the strict scan got %v", err)
		}
	})
}

func TestANilSourceIsAnError(t *testing.T) {
	for _, src := range []source.Source{nil, (*memory.Table)(nil)} {
		for _, w := range wrappers[1:] {
			wrapped, err := w.wrap(t, src)
			if err == nil {
				_, err = lines(t, wrapped, "k")
			}
			if !errors.Is(err, sourcekit.ErrNilSource) {
				t.Errorf("%s of %T: got %v", w.name, src, err)
			}
		}
		if err := convert.Convert(t.Context(), io.Discard, combine.Concat(src)); !errors.Is(err, sourcekit.ErrNilSource) {
			t.Errorf("a list of just %T: got %v", src, err)
		}
	}
}
