package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, results ...*query.Result) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, results...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func opened(t *testing.T, results ...*query.Result) *excelize.File {
	t.Helper()
	return must(excelize.OpenReader(bytes.NewReader(written(t, results...))))
}

// described gives a line per row: its outline level, then each cell as it is
// shown, with ">" per indent, "*" for bold, "/" for italics and quotes for text.
func described(file *excelize.File, sheet string) string {
	var out strings.Builder
	for row, cells := range must(file.GetRows(sheet)) {
		fmt.Fprint(&out, "\n", must(file.GetRowOutlineLevel(sheet, row+1)))
		for column, shown := range cells {
			name := must(excelize.CoordinatesToCellName(column+1, row+1))
			if must(file.GetCellType(sheet, name)) == excelize.CellTypeInlineString {
				shown = "'" + shown + "'"
			}
			if style := must(file.GetStyle(must(file.GetCellStyle(sheet, name)))); style.Alignment != nil {
				if shown = strings.Repeat(">", style.Alignment.Indent) + shown; style.Font.Bold {
					shown += "*"
				}
				if style.Font.Italic {
					shown += "/"
				}
			}
			out.WriteString(" " + shown + must(file.GetCellFormula(sheet, name)))
		}
	}
	return out.String()
}

func TestSheetIsAnOutline(t *testing.T) {
	file := opened(t, resulttest.Sales(t))
	want := `
0 'geo'* 'year'* 'amount'* 'share'*
0 'World'* 'Total'* 1,290.50* 1.0000*
1 'World'* >'2023' 1,000.00* 0.7500*
1 'World'* >'2024' 290.50* 0.2500*
1 >'Europe'* 'Total'* 1,200.50* 0.5000*
2 >'Europe'* >'2023' 1,000.00*
2 >'Europe'* >'2024' 200.50* 0.1250*
2 >>'FR' 'Total'* 1,100.50* 0.00001*
3 >>'FR' >'2023' 1,000.00
3 >>'FR' >'2024' 100.50
2 >>'TR' 'Total'* 100.00*
3 >>'TR' >'2024' 100.00
1 >'Asia'* 'Total'* 100.00*
2 >'Asia'* >'2024' 100.00*
1 >'Returns' 'Total'* 10.00* -2.0000*
2 >'Returns' >'2024' 10.00`
	if got := described(file, "sales"); got != want {
		t.Errorf("got%s", got)
	}
	if panes := must(file.GetPanes("sales")); !panes.Freeze || panes.YSplit != 1 {
		t.Errorf("the header is not frozen: %+v", panes)
	}
	if got := must(file.GetSheetDimension("sales")); got != "A1:D16" {
		t.Errorf("the sheet declares the cells %s", got)
	}
	if *must(file.GetSheetProps("sales")).OutlineSummaryBelow {
		t.Error("groups should fold into the row above")
	}
}

func TestTextStaysTextAndNoDigitIsLost(t *testing.T) {
	key := resulttest.Key(t, "=k", "all", "=1+1|all", "01|all|<&>", "_x0041_|all", "1e3|all")
	key.ShowLabel, key.ShowLevel = true, true
	result := resulttest.New(t, "t", []query.Key{key}, []query.Column{{Name: "v", Scale: 1, Finer: true, Words: []string{"x"}}},
		"=1+1|12345678901234.5", "01|-123456789012345.6", "_x0041_|0.125", "1e3|x")
	want := `
0 '=k'* '=k_label'* '=k_level'* 'v'*
0 '=1+1' '=1+1' 1 12,345,678,901,234.5
0 '01' '<&>' 1 '-123456789012345.6'
0 '_x0041_' '_x0041_' 1 0.125
0 '1e3' '1e3' 1 'x'`
	if got := described(opened(t, result), "t"); got != want {
		t.Errorf("got%s", got)
	}
}

func TestDerivedMembersStandOut(t *testing.T) {
	long := resulttest.Derived(t)
	want := `
0 'customer'* 'm1'* 'm2'*
0 'Total'* 10* 4*
1 >'Ada' 8 1
1 >'(other)'/ 2/ 3/
1 >'Share'/ 80/ 25/`
	if got := described(opened(t, resulttest.Pivot(t, long)), "top"); got != want {
		t.Errorf("got%s", got)
	}
	want = `
0 'Total'* 'Share'*/
0 10 80/`
	across := resulttest.Pivot(t, resulttest.New(t, "top", long.Keys[:1], long.Columns, "Total|10", "Share|80"))
	if got := described(opened(t, across), "top"); got != want {
		t.Errorf("got%s", got)
	}
}

func TestNotesFollowTheTables(t *testing.T) {
	top := resulttest.Derived(t)
	top.Title, top.Notes = "Customers", []string{"In tonnes and litres."}
	secret := resulttest.New(t, "Notes", nil, []query.Column{{Name: "v", Words: []string{"x"}}}, "x")
	var out bytes.Buffer
	if err := (Workbook{Title: "Sales", Notes: []string{"=1+1"}}).Write(t.Context(), &out, top, resulttest.Sales(t), secret); err != nil {
		t.Fatal(err)
	}
	file := must(excelize.OpenReader(&out))
	want := []string{
		"Sales", "=1+1", "", "top: Customers", "In tonnes and litres.",
		"Green italics are calculated from other members, and are part of no total.",
		"(other) is all that the listed members leave of their total.", "The table has no total over unit.",
		"", "Notes", layout.HiddenNote,
	}
	if got := must(file.GetCols("Notes (2)"))[0]; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if formula := must(file.GetCellFormula("Notes (2)", "A2")); formula != "" {
		t.Errorf("a note became the formula %s", formula)
	}
}

func TestDeepHierarchyStopsAtExcelsLimits(t *testing.T) {
	links := []string{"0"}
	for i := range 40 {
		links = append(links, fmt.Sprintf("%d|%d", i+1, i))
	}
	got := described(opened(t, resulttest.Cube("t", resulttest.Key(t, "k", links...))), "t")
	if want := "\n7 " + strings.Repeat(">", deepestIndent) + "'40' 40"; !strings.HasSuffix(got, want) {
		t.Errorf("got%s", got)
	}
}

func TestSheetNamesAreLegalAndBytesRepeat(t *testing.T) {
	long := strings.Repeat("a", 30)
	names := []string{"b", "Sheet1", "B", "p/l [x]", "'", "History", long + "'x", long + "😀"}
	want := []string{"b", "Sheet1", "B (2)", "p_l _x_", "Table", "History (2)", long, long[:27] + " (2)"}
	var results []*query.Result
	for _, name := range names {
		results = append(results, resulttest.Cube(name))
	}
	if got := opened(t, results...).GetSheetList(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if !bytes.Equal(written(t, results...), written(t, results...)) {
		t.Error("two runs gave different bytes")
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	for limit, result := range map[string]*query.Result{
		"1,048,576 rows":    resulttest.Endless(resulttest.Flat(t, "k", 1)),
		"16,384 columns":    {Columns: make([]query.Column, excelize.MaxColumns+1)},
		"32,767 characters": resulttest.Cube("t", resulttest.Key(t, "k", strings.Repeat("a", excelize.TotalCellChars+1))),
	} {
		if err := Write(t.Context(), io.Discard, result); err == nil || !strings.Contains(err.Error(), limit) {
			t.Errorf("%s: got %v", limit, err)
		}
	}
}

func TestWidestSheetFits(t *testing.T) {
	columns := slices.Repeat([]query.Column{{Name: "v"}}, excelize.MaxColumns)
	file := opened(t, resulttest.New(t, "t", nil, columns, strings.Repeat("1|", len(columns)-1)+"2"))
	if got := must(file.GetCellValue("t", "XFD2")); got != "2" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkWrite(b *testing.B) {
	result := resulttest.Cube("t", resulttest.Flat(b, "a", 999), resulttest.Flat(b, "b", 99))
	for b.Loop() {
		if err := Write(b.Context(), io.Discard, result); err != nil {
			b.Fatal(err)
		}
	}
}
