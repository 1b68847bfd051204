package terminal

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

func written(t *testing.T, result *query.Result, options Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(t.Context(), &out, result, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestIndentsAndAligns(t *testing.T) {
	geo := resulttest.Key(t, "geo", "World", "Asia|World", "JP|Asia|日本", "FR|World|\x1b[2J\n\u202e")
	geo.ShowLabel = true
	columns := []query.Column{{Name: "v", Float: true, Words: []string{"x"}}, {Name: "status", Words: []string{"safe", "hidden"}, OnlyWords: true}}
	result := resulttest.New(t, "t\a", []query.Key{geo}, columns, "World|1200|safe", "JP|-0.125|safe", "FR|x|hidden")
	want := `t\a
╭───────┬───────────────────┬──────────┬────────╮
│ geo   │ geo_label         │        v │ status │
├───────┼───────────────────┼──────────┼────────┤
│ World │ World             │ 1200     │ safe   │
│   JP  │   日本            │   -0.125 │ safe   │
│   FR  │   \x1b[2J\n\u202e │    x     │ hidden │
╰───────┴───────────────────┴──────────┴────────╯
`
	if got := written(t, result, Options{Title: true}); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestColorOnlyAddsBold(t *testing.T) {
	colored := written(t, resulttest.Sales(t), Options{Color: true})
	if !strings.Contains(colored, "\x1b[1mEurope\x1b[0m") || strings.Contains(colored, "\x1b[1mFR") {
		t.Errorf("totals, and only they, should be bold:\n%s", colored)
	}
	if got := strings.NewReplacer("\x1b[1m", "", "\x1b[0m", "").Replace(colored); got != written(t, resulttest.Sales(t), Options{}) {
		t.Errorf("got\n%s", got)
	}
}

func TestNoRowsStillHaveAHeader(t *testing.T) {
	if got := written(t, resulttest.New(t, "t", nil, []query.Column{{Name: "v"}}), Options{}); !strings.Contains(got, "│ v │") {
		t.Errorf("got\n%s", got)
	}
}

func TestLongResultIsWrittenAsItComes(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	err := Write(t.Context(), writer, resulttest.Endless(resulttest.Flat(t, "k", 1)), Options{})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestPagesLoseNoRow(t *testing.T) {
	got := written(t, resulttest.Cube("t", resulttest.Flat(t, "k", pageValues/2+2000)), Options{})
	if pages, rows := strings.Count(got, "╭"), strings.Count(got, "│   m"); pages != 2 || rows != pageValues/2+2000 {
		t.Errorf("%d indented rows on %d pages", rows, pages)
	}
}
