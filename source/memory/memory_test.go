package memory_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func csvFile(t *testing.T, content string, spelling source.Spelling) source.Source {
	return csv.New(sourcetest.File(t, "facts.csv", content), csv.Options{Spelling: spelling, ChunkSize: 1 << 14})
}

func load(t *testing.T, src source.Source, columns ...string) *memory.Table {
	t.Helper()
	table, err := memory.Load(t.Context(), src, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// expectSame compares cells and places, with several scans of the table at once.
func expectSame(t *testing.T, src source.Source, columns string) {
	t.Helper()
	request := sourcetest.Request(2, strings.Fields(columns)...)
	want, wantErr := sourcetest.Rows(t.Context(), src, request)
	table := load(t, src)
	var scans sync.WaitGroup
	for range 2 {
		scans.Go(func() {
			if got, err := sourcetest.Rows(t.Context(), table, request); fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
				t.Errorf("got  %.300v, %v\nwant %.300v, %v", fmt.Sprint(got), err, fmt.Sprint(want), wantErr)
			}
		})
	}
	scans.Wait()
	if len(want) == 0 {
		t.Errorf("nothing was compared: %v", wantErr)
	}
}

func TestATableReadsAsItsSource(t *testing.T) {
	random, content := rand.New(rand.NewPCG(1, 2)), []byte("id,code,amount,day\n")
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for row := range 3000 {
		content = fmt.Appendf(content, "%d,%s,%s,%s\n%s", row, one("01", "1", "", "\"two\nlines\"", "\xff"),
			one("1.5", "2.25", "", "oops", "n/a", "1e30"), one("25/12/2024", "01/02/2024", "", "never"), one("", "", "\n"))
	}
	expectSame(t, csvFile(t, string(content), source.Spelling{Missing: []string{"n/a"}}), "id #id code #amount amount @day lacking? #lacking?")
}

func TestIntegersThatRarelyRepeat(t *testing.T) {
	content := []byte("id\n")
	for row := range 70_000 {
		content = fmt.Appendln(content, row)
	}
	src := csvFile(t, string(content), source.Spelling{Missing: []string{"69999"}})
	expectSame(t, src, "id #id")
	var last []int64
	err := load(t, src).Scan(t.Context(), sourcetest.Request(1, "id"), func(_ int, batch source.Batch) error {
		last, _ = batch.Integers(0, source.Rows{uint32(batch.Len() - 1)})
		return nil
	})
	if err != nil || !slices.Equal(last, []int64{69_999}) {
		t.Errorf("the last integer is %v; %v", last, err)
	}
}

func TestEachFileKeepsItsNotation(t *testing.T) {
	both := combine.Concat(csvFile(t, "x\n1.234\n2.5\n", source.Spelling{}), csvFile(t, "x;y\n1.234;\n2,5;\n", source.Spelling{}))
	sourcetest.Expect(t, load(t, both), "#x", "1.234 2.5 1234 2.5")
	expectSame(t, csvFile(t, "x\n$1\n€2\n", source.Spelling{}), "#x")
}

func TestComputedNumbersStayNumbers(t *testing.T) {
	src, err := expr.Derive(csvFile(t, "x;y\n0,617;\n1,50;\nbad;\n", source.Spelling{}),
		[]expr.Definition{{Name: "twice", Formula: "x * 2"}, {Name: "third", Formula: "x / 3"}, {Name: "round", Formula: "round(x, 2)"}})
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, src, "twice #twice third #third round #round")
}

func TestFootersCanStillBeTold(t *testing.T) {
	table := load(t, csvFile(t, "note,town,n\nx,Paris,1\nTotal,,1\n", source.Spelling{}), "Town", "n")
	var lead string
	err := table.Scan(t.Context(), sourcetest.Request(1, "town"), func(_ int, batch source.Batch) error {
		lead = string(batch.Lead(1))
		return nil
	})
	if err != nil || lead != "Total" {
		t.Errorf("the last row starts with %q; %v", lead, err)
	}
	sourcetest.Expect(t, table, "note", "!there is no column")
}

func TestGoValues(t *testing.T) {
	type sale struct {
		town     string
		n, cents int64
		share    float64
		paid     bool
		when     time.Time
	}
	table := memory.New(slices.Values([]sale{
		{" Zoe\u0308", math.MinInt64, 150, 0.1, true, time.Date(1969, 12, 31, 23, 0, 0, 0, time.FixedZone("", -5*3600))},
		{"Zoë", 7, decimal.EmptyInt, math.NaN(), false, time.Time{}},
	}),
		memory.Text("town", func(s sale) string { return s.town }),
		memory.Int("n", func(s sale) int64 { return s.n }),
		memory.Decimal("price", 2, func(s sale) int64 { return s.cents }),
		memory.Float("share", func(s sale) float64 { return s.share }),
		memory.Float("endless", func(s sale) float64 { return 1 / float64(s.n-7) }),
		memory.Bool("paid", func(s sale) bool { return s.paid }),
		memory.Date("when", func(s sale) time.Time { return s.when }))
	for columns, want := range map[string]string{
		"town":         "Zoë Zoë",
		"n #n":         "-9223372036854775808|-9223372036854775808 7|7",
		"price #price": "1.50|1.5 |",
		"share #share": "0.1|0.1 |",
		"paid #paid":   "true|1 false|0",
		"@when":        "1969-12-31 ",
		"#town":        `!"Zoë" is not a number`,
		"#endless":     `!"+Inf" is not a number`,
	} {
		sourcetest.Expect(t, table, columns, want)
	}
}

func TestSiftAndPickAgreeWithTheRows(t *testing.T) {
	rows := rand.New(rand.NewPCG(1, 2)).Perm(20_000)
	for _, values := range []int{1, 2, 3, 700} {
		table := memory.New(slices.Values(rows), memory.Int("x", func(n int) int64 { return int64(n % values) }))
		err := table.Scan(t.Context(), sourcetest.Request(2, "x", "#x"), func(_ int, batch source.Batch) error {
			mask := slices.Repeat([]uint64{math.MaxUint64}, (batch.Len()+63)/64)
			batch.(interface {
				Sift(int, func(*source.Dict) []bool, []uint64) bool
			}).Sift(0, func(dict *source.Dict) []bool {
				return new(source.Memo[bool]).Table(dict, func(code uint32) bool { return dict.Text(code) == "1" })
			}, mask)
			for row := range batch.Len() {
				want := int64(rows[batch.Place(row).Line-1] % values)
				if passes := mask[row/64]>>(row%64)&1 == 1; passes != (want == 1) || batch.Numbers(1, source.Rows{uint32(row)}).Ints[0] != want {
					return fmt.Errorf("%s is wrong, of %d values", batch.Place(row), values)
				}
			}
			return nil
		})
		if err != nil || table.Len() != int64(len(rows)) {
			t.Errorf("%d rows; %v", table.Len(), err)
		}
	}
}
