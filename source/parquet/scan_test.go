package parquet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// oneColumn writes a file whose column is named x. A nil value is a null.
func oneColumn(t testing.TB, node library.Node, values []any, options ...library.WriterOption) []byte {
	rows := make([]library.Row, len(values))
	for i, value := range values {
		if rows[i] = (library.Row{library.NullValue()}); value != nil {
			rows[i][0] = library.ValueOf(value).Level(0, 1, 0)
		}
	}
	return write(t, library.Group{"x": library.Optional(node)}, rows, options...)
}

func counting(t testing.TB, rows int, options ...library.WriterOption) source.Source {
	values := make([]any, rows)
	for i := range values {
		values[i] = int64(i)
	}
	return open(t, oneColumn(t, library.Int(64), values, options...))
}

func TestOneHugePageIsSharedByTheWorkers(t *testing.T) {
	const rows = 2*leastTaskRows + 5
	var (
		arrived sync.WaitGroup
		first   [2]*page
		total   atomic.Int64
	)
	arrived.Add(len(first))
	err := counting(t, rows, library.PageBufferSize(1<<30), library.Compression(&library.Snappy)).Scan(t.Context(), sourcetest.Request(2, "#x"),
		func(worker int, b source.Batch) error {
			numbers := b.Numbers(0, nil)
			if first[worker] == nil {
				first[worker] = b.(*batch).cursors[0].page
				arrived.Done()
				arrived.Wait()
			}
			for row, n := range numbers.Ints {
				if total.Add(1); n != b.Place(row).Line-1 {
					return fmt.Errorf("%s holds %d", b.Place(row), n)
				}
			}
			return nil
		})
	if err != nil || total.Load() != rows || first[0] != first[1] {
		t.Errorf("read %d rows, sharing the page: %v; %v", total.Load(), first[0] == first[1], err)
	}
}

func TestPagesCostNoAllocations(t *testing.T) {
	allocations := func(pageSize int) float64 {
		src := counting(t, 100_000, library.PageBufferSize(pageSize), library.Compression(&library.Snappy))
		return testing.AllocsPerRun(2, func() {
			if err := src.Scan(t.Context(), sourcetest.Request(1, "#x"), func(_ int, b source.Batch) error {
				b.Numbers(0, nil)
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	if few, many := allocations(200_000), allocations(1000); many > few+30 {
		t.Errorf("%v allocations for a few pages, and %v for hundreds", few, many)
	}
}

func TestCancellingStopsWithinARowGroup(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	visits := 0
	err := counting(t, 3*batchRows).Scan(ctx, sourcetest.Request(1, "x"), func(int, source.Batch) error {
		visits++
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) || visits != 1 {
		t.Errorf("%d visits, and then %v", visits, err)
	}
}

func TestOnlyValuesThatOccurReachAFilter(t *testing.T) {
	var seen []string
	err := testFile("polars-enum").Scan(t.Context(), sourcetest.Request(1, "name"), func(_ int, b source.Batch) error {
		b.(*batch).Sift(0, func(dict *source.Dict) []bool {
			seen = new(source.Memo[string]).Table(dict, dict.Text)
			return make([]bool, dict.Len())
		}, []uint64{7})
		return nil
	})
	if want := []string{"Zoë", "", "01"}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q; %v", seen, want, err)
	}
}

func TestTextIsReadInTheFilesNotation(t *testing.T) {
	for _, c := range []struct {
		texts        string
		spelling     source.Spelling
		column, want string
	}{
		{"1.234 1,5 (2)", source.Spelling{}, "#x", "1234 1.5 -2"},
		{"1.234 7", source.Spelling{}, "#x", "!set `decimal`"},
		{"1.234 n/a", source.Spelling{Decimal: ".", Missing: []string{"n/a"}}, "#x", "1.234 "},
		{"$1 €2", source.Spelling{}, "#x", "!model.parquet:2: column \"x\": \"€2\" has a second currency sign"},
		{"01/02/2024 25/12/2024", source.Spelling{}, "@x", "2024-02-01 2024-12-25"},
		{"01/02/2024", source.Spelling{}, "@x", "!set `date`"},
		{"01/02/2024", source.Spelling{Date: "mdy"}, "@x", "2024-01-02"},
	} {
		var values []any
		for text := range strings.FieldsSeq(c.texts) {
			values = append(values, text)
		}
		path := sourcetest.File(t, "model.parquet", string(oneColumn(t, library.String(), values)))
		sourcetest.Expect(t, New(path, Options{c.spelling}), c.column, c.want)
	}
}

func TestOddTypedNumbers(t *testing.T) {
	floats := oneColumn(t, library.Leaf(library.DoubleType), []any{math.NaN(), math.Copysign(0, -1), -999.0, math.Inf(1)})
	path := sourcetest.File(t, "floats.parquet", string(floats))
	sourcetest.Expect(t, New(path, Options{}), "#x", `!"+Inf" is not a number`)
	sourcetest.Expect(t, New(path, Options{source.Spelling{Missing: []string{"-999", "+Inf"}}}), "x #x", "| 0|0 -999| +Inf|")

	long := [32]byte{0: 0xff, 31: 1}
	wide := oneColumn(t, library.Decimal(70, 76, library.FixedLenByteArrayType(32)), []any{long})
	sourcetest.Expect(t, open(t, wide), "x", "-45231.2848583266388373324160190187140051835877600158453279131187530910662655")
	sourcetest.Expect(t, open(t, oneColumn(t, library.Date(), []any{int32(math.MaxInt32)})), "@x", "!is not a date")
}

func TestAFileThatWasReplacedIsReadAfresh(t *testing.T) {
	path := sourcetest.File(t, "x.parquet", string(oneColumn(t, library.Int(64), []any{1})))
	src := New(path, Options{})
	sourcetest.Expect(t, src, "x", "1")
	if err := os.WriteFile(path, oneColumn(t, library.String(), []any{"two", "three"}), 0o600); err != nil {
		t.Fatal(err)
	}
	sourcetest.Expect(t, src, "x", "two three")
}

func TestStatisticsRuleOutRowGroups(t *testing.T) {
	pairs := library.MaxRowsPerRowGroup(2)
	integers := open(t, oneColumn(t, library.Int(64), []any{-5, 1, 50, 60, 70, nil}, pairs))
	unsigned := open(t, oneColumn(t, library.Uint(32), []any{int32(1), int32(2), int32(3), int32(-1)}, pairs))
	floats := open(t, oneColumn(t, library.Leaf(library.DoubleType), []any{1.0, 2.0, 3.0, math.Inf(1), 8.0, math.NaN()}, pairs))
	days := open(t, oneColumn(t, library.Date(), []any{int32(0), int32(30), int32(31), int32(58), int32(59), int32(60)}, pairs))
	texts := open(t, oneColumn(t, library.String(), []any{"shop", "shop", "Web", "Web", "050", "050", "a", "b"}, pairs))
	sameDays := open(t, oneColumn(t, library.Date(), []any{int32(0), int32(0), int32(400), int32(400)}, pairs))
	numerals := open(t, oneColumn(t, library.String(), []any{"1.25", "1.25", "7", "7"}, pairs))
	for _, c := range []struct {
		src       source.Source
		column    string
		condition source.Condition
		want      []int64 // the lines delivered
	}{
		{integers, "#x", source.Condition{Min: "60", Max: "69.9"}, []int64{3, 4}},
		{integers, "#x", source.Condition{Max: "-5"}, []int64{1, 2}},
		{integers, "#x", source.Condition{Min: "2", Not: true}, []int64{1, 2, 5, 6}},
		{integers, "#x", source.Condition{Min: "1000"}, []int64{1}},
		{integers, "x", source.Condition{Values: []string{"050"}}, []int64{3, 4}},
		{integers, "x", source.Condition{Values: []string{"", "0"}}, []int64{1, 2, 5, 6}},
		{integers, "x", source.Condition{Values: []string{"70"}, Not: true}, []int64{1, 2, 3, 4, 5, 6}},
		{unsigned, "#x", source.Condition{Min: "4000000000"}, []int64{3, 4}},
		{floats, "#x", source.Condition{Max: "2"}, []int64{1, 2, 3, 4}},
		{floats, "#x", source.Condition{Min: "5", Not: true}, []int64{1, 2, 3, 4, 5, 6}},
		{sameDays, "x", source.Condition{Values: []string{"1971"}}, []int64{3, 4}},
		{days, "@x", source.Condition{Min: "1970-02", Max: "1970-02"}, []int64{3, 4}},
		{days, "@x", source.Condition{Min: "1970-01-31", Max: "1970-02-28", Not: true}, []int64{1, 2, 5, 6}},
		{days, "x", source.Condition{Values: []string{"1970-03-01"}}, []int64{5, 6}},
		{texts, "x", source.Condition{Values: []string{"web", "50"}}, []int64{3, 4, 5, 6, 7, 8}},
		{numerals, "#x", source.Condition{Min: "7"}, []int64{1, 2, 3, 4}},
	} {
		var done float64
		request := sourcetest.Request(1, c.column)
		request.Wanted, request.Progress = [][]source.Condition{{c.condition}}, func(share float64) { done += share }
		rows, err := sourcetest.Rows(t.Context(), c.src, request)
		var got []int64
		for _, row := range rows {
			got = append(got, row.Place.Line)
		}
		if err != nil || !slices.Equal(got, c.want) || math.Abs(done-1) > 1e-9 {
			t.Errorf("%+v delivers %v with progress %v, want %v; %v", c.condition, got, done, c.want, err)
		}
	}
}

func TestFilesReadAsOneShareDictionariesOnlyWhereValuesMeanTheSame(t *testing.T) {
	integers := func(node library.Node) source.Source { return open(t, oneColumn(t, node, []any{int32(7), nil})) }
	texts := func(values ...any) source.Source { return open(t, oneColumn(t, library.String(), values)) }
	for _, c := range []struct {
		src          source.Source
		column, want string
		dicts        int
	}{
		{combine.Concat(integers(library.Int(32)), integers(library.Int(32)), integers(library.Date())), "x", "7  7  1970-01-08 ", 2},
		{combine.Concat(texts("01/02/2024", "13/01/2024"), texts("01/02/2024", "01/13/2024")), "@x", "2024-02-01 2024-01-13 2024-01-02 2024-01-13", 2},
	} {
		var got []string
		dicts := map[*source.Dict]bool{}
		err := c.src.Scan(t.Context(), sourcetest.Request(1, c.column), func(_ int, b source.Batch) error {
			column := b.Texts(0, nil)
			for _, code := range column.Codes {
				got, dicts[column.Dict] = append(got, column.Dict.Text(code)), true
			}
			return nil
		})
		if err != nil || strings.Join(got, " ") != c.want || len(dicts) != c.dicts {
			t.Errorf("got %q in %d dictionaries, want %q in %d; %v", got, len(dicts), c.want, c.dicts, err)
		}
	}
}

func TestAFileThatChangesDuringTheScanIsAnError(t *testing.T) {
	path := sourcetest.File(t, "x.parquet", string(oneColumn(t, library.Int(64), []any{1})))
	err := New(path, Options{}).Scan(t.Context(), sourcetest.Request(1, "#x"), func(int, source.Batch) error {
		return os.WriteFile(path, oneColumn(t, library.Int(64), []any{2, 3}), 0o600)
	})
	if !errors.Is(err, input.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
