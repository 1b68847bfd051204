package csv_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

func spelled(decimal, date string, missing ...string) csv.Options {
	return csv.Options{Spelling: source.Spelling{Decimal: decimal, Date: date, Missing: missing}}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct {
		content, columns, want string
		options                csv.Options
	}{
		"no last line break":    {content: "k,v\na,1", columns: "k #v", want: "a|1"},
		"header alone":          {content: "k,v", columns: "k #v"},
		"CRLF and a mark":       {content: "\ufeffk;v\r\na;1.234,5\r\n\x1a", columns: "k #v", want: "a|1234.5"},
		"CR":                    {content: "k|v\ra|1\rb|2\r", columns: "k #v", want: "a|1 b|2"},
		"UTF-16":                {content: "\xff\xfek\x00\n\x00\xf6\x00", columns: "k", want: "ö"},
		"code page":             {content: "k\n\xf6\n", columns: "k", want: "ö", options: csv.Options{Encoding: "latin1"}},
		"accents":               {content: "k\no\u0308\n", columns: "k", want: "ö"},
		"titles and empty rows": {content: "\"Sales\" 2024\nk\n\n K ,V,\na,1\n,,\n\"\", \nb,2,,,\n", columns: "k #v", want: "a|1 b|2"},
		"sep line":              {content: "sep=^\nk^v\na,b^1\n", columns: "k #v", want: "a,b|1"},
		"spaces around quotes":  {content: "k, v\n \"a,b\" , \"1\"\n", columns: "k #v", want: "a,b|1"},
		"no column needed":      {content: "Title\nk;v;w\na;1,5;2\n", columns: "k?", want: "a"},
		"optional column":       {content: "k\na\n", columns: "k w? #x? @y?", want: "a|||"},
		"header set":            {content: "k\nk\na\n", columns: "k", want: "a", options: csv.Options{Header: 2}},
		"delimiter set":         {content: "v\n1,5\n", columns: "#v", want: "1.5", options: csv.Options{Delimiter: ';'}},
		"mark from a later row": {content: "k;v\na;1.234\nb;0,5\n", columns: "#v", want: "1234 0.5"},
		"mark from a neighbour": {content: "w;v\n0,5;1.234\n", columns: "#v", want: "1234"},
		"no mark from a code":   {content: "k;v\n1.10;1.234\n", columns: "k #v", want: "!`decimal`"},
		"point by default":      {content: "k,v\na,\"1,234\"\nb,1.234\n", columns: "#v", want: "1234 1.234"},
		"mark set":              {content: "k;v\na;1.234\n", columns: "#v", want: "1234", options: spelled(",", "")},
		"two marks":             {content: "k;v\na;1,5\nb;2.5\n", columns: "#v", want: `!"2.5" is not a number with a decimal comma`},
		"missing number":        {content: "k,v\na,1\nb,-999\n", columns: "#v", want: "1 ", options: spelled("", "", "-999")},
		"two currencies":        {content: "v\n$1\n2\n3 €\n£4\n", columns: "#v", want: `!f.csv:4: column "v": "3 €" has a second`},
		"order from a row":      {content: "d\n03/04/2024 10:00\n04/25/2024\n", columns: "@d", want: "2024-03-04 2024-04-25"},
		"order set":             {content: "d\n03/04/2024\n", columns: "@d", want: "2024-04-03", options: spelled("", "dmy")},

		"empty":             {content: "\n \n", columns: "k", want: "!f.csv: the file is empty"},
		"mistyped column":   {content: "Title\nk;amount\n", columns: "k amuont", want: `!f.csv:2: there is no column "amuont"; did you mean "amount"?`},
		"column twice":      {content: "k,k\n", columns: "k", want: "!both named"},
		"twice but spaces":  {content: "\"k \", k,k\r\na,b,c\r\n", columns: "k", want: "c"},
		"twice with spaces": {content: "k , k\n", columns: "k", want: "!both named"},
		"short row":         {content: "k,v\n\"a\nb\",1\nc\n", columns: "k", want: `!f.csv:4: the row that starts with "c" has only 1`},
		"long row":          {content: "k,v\na,1,5\n", columns: "k", want: `!f.csv:2: the row has 3 fields`},
		"open quote":        {content: "k,v\na,1\n\"b,2\nc,3\n", columns: "k", want: "!f.csv:3: a quote in this row is never closed"},
		"lost quote":        {content: "k,v\n\"a,1\n\"b\",2\n", columns: "k", want: "!f.csv:2: text follows a closing quote"},
		"invalid bytes":     {content: "k,v\n\xf6,1\n", columns: "k", want: "!`encoding`"},
		"unused bad bytes":  {content: "k,v\n\xf6,1\n", columns: "#v", want: "1"},
		"bad header bytes":  {content: "\xf6\n", columns: "ö", want: "!`encoding`"},
		"bad bytes in use":  {content: "\xf6\n", columns: "\xf6", want: "!`encoding`"},
		"bad UTF-16":        {content: "\xff\xfek\x00\n\x00\x00\xd8a\x00", columns: "k", want: "!`encoding`"},
		"not text":          {content: "k\x00\n\x00", columns: "k", want: "!not UTF-8 text"},
		"header past end":   {content: "k\n", columns: "k", want: "!`header` is 5", options: csv.Options{Header: 5}},
		"unknown encoding":  {content: "k\n", columns: "k", want: "!`encoding` \"x\"", options: csv.Options{Encoding: "x"}},
		"quote as splitter": {content: "k\n", columns: "k", want: "!`delimiter`", options: csv.Options{Delimiter: '"'}},
	} {
		t.Run(name, func(t *testing.T) {
			path := sourcetest.File(t, "f.csv", c.content)
			for _, c.options.ChunkSize = range []int{0, 1, 5} {
				sourcetest.Expect(t, csv.New(path, c.options), c.columns, c.want)
				c.options.Stdin = strings.NewReader(c.content)
				sourcetest.Expect(t, csv.New("-", c.options), c.columns, strings.ReplaceAll(c.want, "f.csv", "standard input"))
			}
		})
	}
}

func TestCompressedFilesAreReadWholeOrRefused(t *testing.T) {
	var content, want strings.Builder
	content.WriteString("v\n")
	for i := range 3000 {
		fmt.Fprintln(&content, i)
		fmt.Fprint(&want, " ", i)
	}
	for name, compress := range map[string]func(io.Writer) io.WriteCloser{
		"f.csv.gz":  func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"f.csv.zst": func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
		"large.csv.zst": func(w io.Writer) io.WriteCloser {
			z, _ := zstd.NewWriter(w, zstd.WithEncoderPadding(2<<20))
			return z
		},
	} {
		var packed bytes.Buffer
		w := compress(&packed)
		if _, err := io.WriteString(w, content.String()); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		whole := packed.String()
		sourcetest.Expect(t, csv.New(sourcetest.File(t, name, whole), csv.Options{ChunkSize: 999}), "#v", want.String()[1:])
		for _, size := range []int{5, len(whole) / 2, len(whole) - 1} {
			sourcetest.Expect(t, csv.New(sourcetest.File(t, name, whole[:size]), csv.Options{}), "#v", "!cut short")
		}
		sourcetest.Expect(t, csv.New(sourcetest.File(t, name, content.String()), csv.Options{}), "#v", "!not compressed")
	}
}

// endless is a stream of one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestRowLimit(t *testing.T) {
	for start, line := range map[string]int{"": 1, "k\na\n\"": 3} {
		stdin := io.MultiReader(strings.NewReader(start), endless('x'))
		want := fmt.Sprintf("!standard input:%d: this row is over the limit of 16 MiB", line)
		sourcetest.Expect(t, csv.New("-", csv.Options{Stdin: stdin}), "k", want)
	}
	for size, want := range map[int]string{16 << 20: "a", 16<<20 + 1: "!16 MiB"} {
		stdin := strings.NewReader("k,note\na," + strings.Repeat("x", size-2) + "\n")
		sourcetest.Expect(t, csv.New("-", csv.Options{Stdin: stdin}), "k", want)
	}
}

func TestStandardInputIsReadOnce(t *testing.T) {
	src := csv.New("-", csv.Options{Stdin: strings.NewReader("Title\nk;v\na;1\n")})
	if columns, err := src.Columns(t.Context(), []string{"v", "other"}); err != nil || !slices.Equal(columns, []string{"k", "v"}) {
		t.Errorf("columns %q, %v", columns, err)
	}
	sourcetest.Expect(t, src, "k", "a")
	sourcetest.Expect(t, src, "k", "!only once")
}

func TestCancellingEndsAWaitForInput(t *testing.T) {
	for _, start := range []string{"", "k\n" + strings.Repeat("a row\n", 300_000)} {
		silent, writer := io.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		src := csv.New("-", csv.Options{Stdin: io.MultiReader(strings.NewReader(start), silent)})
		err := src.Scan(ctx, sourcetest.Request(3, "k"), func(int, source.Batch) error { return nil })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
		writer.Close()
	}
}

func TestSkipAndProgress(t *testing.T) {
	src := csv.New(sourcetest.File(t, "f.csv", "k,v\na,1\nb\n\"c\"x,2\nd,3\n"), csv.Options{ChunkSize: 4})
	var skipped []int64
	request, done := sourcetest.Request(1, "k"), 0.0
	request.Skip = func(err *source.Error) { skipped = append(skipped, err.Place.Line) }
	request.Progress = func(share float64) { done += share }
	rows, err := sourcetest.Rows(t.Context(), src, request)
	if err != nil || len(rows) != 2 || !slices.Equal(skipped, []int64{3, 4}) || math.Abs(done-1) > 1e-9 {
		t.Errorf("rows %v, skipped %v, progress %v, error %v", rows, skipped, done, err)
	}
}

func TestPickedRows(t *testing.T) {
	content := "note,k,v,d\n,a,x,2024-01-01T10:00\n Total ,b,1.125,2024-01-01T11:00\n,c,2,2024-01-01T12:00\n"
	request := sourcetest.Request(1, "k", "#v", "@d")
	var got string
	err := csv.New("-", csv.Options{Stdin: strings.NewReader(content)}).Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		got = fmt.Sprintf("%.7s %s, scale %d, %d day, %d of none", sourcetest.Cells(batch, request.Needs, source.Rows{0, 0, 2}), batch.Lead(1),
			batch.Numbers(1, source.Rows{2}).Scale, batch.Texts(2, nil).Dict.Len(), len(batch.Texts(0, source.Rows{}).Codes))
		return nil
	})
	if want := "[[a !column 2024-01] [a !column 2024-01] [c 2 2024-01]] Total, scale 3, 1 day, 0 of none"; got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestDictionariesStayWithinTheBudget(t *testing.T) {
	content := []byte("k\n")
	for i := range 200_000 {
		content = fmt.Appendln(content, i)
	}
	request, largest, next := sourcetest.Request(1, "k"), 0, 0
	request.Memory = 1 << 20
	err := csv.New("-", csv.Options{Stdin: bytes.NewReader(content)}).Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		texts := batch.Texts(0, nil)
		if got := texts.Dict.Text(texts.Codes[0]); got != fmt.Sprint(next) {
			return fmt.Errorf("row %d reads %s", next, got)
		}
		largest, next = max(largest, texts.Dict.Len()), next+batch.Len()
		return nil
	})
	if err != nil || largest > 50_000 {
		t.Errorf("%d entries, error %v", largest, err)
	}
}
