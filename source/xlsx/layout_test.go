package xlsx_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/memory"
	"github.com/marrow-olap/marrow/source/xlsx"
)

// merged returns a workbook of these rows, in which ranges such as A2:A4 are merged.
func merged(ranges string, rows ...[]any) string {
	f := fill(excelize.NewFile(), "Sheet1", rows...)
	for corners := range strings.FieldsSeq(ranges) {
		first, last, _ := strings.Cut(corners, ":")
		check(f.MergeCell("Sheet1", first, last))
	}
	return saved(f)
}

func TestCellsRightOfTheHeader(t *testing.T) {
	src := read(t, merged("", []any{"k", "v"}, []any{"a", 1}, []any{"b", 2, nil, "note"}, []any{nil, nil, 9}, []any{"c", 3}), xlsx.Options{})
	sourcetest.Expect(t, src, "k", "a b c")
	sourcetest.Expect(t, src, "k column_4", "a| b|note | c|")
	sourcetest.Expect(t, combine.Unpivot(src, combine.Unpivoting{From: "v"}), "name #value", "v|1 v|2 v|3")
}

func TestMergedCells(t *testing.T) {
	src := read(t, merged("A1:A2 B1:B2 C1:C2 D1:D2 A3:A5 B3:B4 C3:C4 A6:B6",
		[]any{"area", "year", "fee", "v"}, nil,
		[]any{"East", 2024, 50, 1}, []any{nil, nil, nil, 2}, []any{nil, 2025, 7, 4}, []any{"West", nil, 3, 8}), xlsx.Options{})
	sourcetest.Expect(t, src, "area year #fee #v", "East|2024|50|1 East|2024||2 East|2025|7|4 West||3|8")

	request := sourcetest.Request(1, "#year", "#v")
	request.Summed = []string{"v"}
	if rows := must(sourcetest.Rows(t.Context(), src, request)); rows[1].Cells[0] != "2024" {
		t.Errorf("a number that is only compared gives %v", rows)
	}
	sourcetest.Expect(t, must(memory.Load(t.Context(), src)), "#fee", "!is merged over several rows")
}

func TestAHeaderOfSeveralRows(t *testing.T) {
	src := read(t, merged("A2:A4 B2:D2 B3:B4 C3:D3",
		[]any{"Table 11"}, []any{"Job", 2021}, []any{nil, "Total\nemployed", "Percent"}, []any{nil, nil, "Women", "Men"},
		[]any{"Cooks", 10, 40, 60}), xlsx.Options{Header: 2, HeaderEnd: 4})
	want := "Job|2021 Total employed|2021 Percent Women|2021 Percent Men"
	if got := strings.Join(must(src.Columns(t.Context(), nil)), "|"); got != want {
		t.Errorf("got %s", got)
	}
	long := combine.Unpivot(src, combine.Unpivoting{From: "2021 Percent Women", Names: []string{"year", "what", "sex"}})
	sourcetest.Expect(t, long, "Job year what sex #value", "Cooks|2021|Percent|Women|40 Cooks|2021|Percent|Men|60")
}

func TestNotesAtTheEnd(t *testing.T) {
	src := read(t, merged("B7:C7", []any{nil, "k", "v"}, []any{nil, "a", 1}, nil, []any{nil, "b"}, []any{nil, "c", 2}, nil, []any{nil, "Source: ours"}), xlsx.Options{})
	sourcetest.Expect(t, src, "k #v", "a|1 b| c|2")
	sourcetest.Expect(t, src, "k v", "a|1 b| c|2 Source: ours|")
	sourcetest.Expect(t, read(t, merged("", []any{"v", "w"}, []any{1, 1}, nil, []any{5}), xlsx.Options{}), "#v #w", "1|1 5|")
}

func TestIndentedCells(t *testing.T) {
	f := fill(excelize.NewFile(), "Sheet1", []any{"k"}, []any{"A"}, []any{"b"}, []any{"  c"}, []any{"D"})
	check(f.SetCellStyle("Sheet1", "A3", "A4", must(f.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{Indent: 1}}))))
	sourcetest.Expect(t, combine.Outline(read(t, saved(f), xlsx.Options{}), "k"), "k", "A A > b A > b > c D")
}

func TestSeveralSheets(t *testing.T) {
	f := fill(excelize.NewFile(), "DE", []any{"k", "Jan", "Feb"}, []any{"a", 1, 2})
	fill(f, "Draft", []any{"k", "Jan"}, []any{"x", 99})
	fill(f, "UK", []any{"Title"}, []any{"k", "Jan"}, []any{nil, 4})
	fill(f, "US", []any{"k", "January"}, []any{"c", 8})
	check(f.SetSheetVisible("Draft", false))
	months := func(o xlsx.Options) source.Source {
		return combine.Unpivot(combine.Fill(read(t, saved(f), o), "k"), combine.Unpivoting{From: "Jan"})
	}
	sourcetest.Expect(t, months(xlsx.Options{}), "k #value", `!the sheets ["DE" "UK"] all have the header`)
	sourcetest.Expect(t, months(xlsx.Options{Sheet: xlsx.AllSheets}), "k #value", "a|1 a|2 |4")
	sourcetest.Expect(t, months(xlsx.Options{Sheets: []string{"uk", "Draft"}}), "k #value", "|4 x|99")
	sourcetest.Expect(t, months(xlsx.Options{Sheets: []string{"UK", "uk"}}), "k #value", "!twice")
	sourcetest.Expect(t, months(xlsx.Options{Sheets: []string{"UK", "US"}}), "k #value", `!f.xlsx[US]:1: there is no column "Jan"`)

	request := sourcetest.Request(1, "k", "#value")
	var told []source.Omission
	request.LeftOut = func(omission source.Omission) { told = append(told, omission) }
	must(sourcetest.Rows(t.Context(), months(xlsx.Options{Sheet: xlsx.AllSheets}), request))
	if len(told) != 1 || !strings.Contains(told[0].Reason, "[US]") {
		t.Errorf("the sheet that lacks a column was told as %v", told)
	}
}

func TestAZeroThatWasNeverCalculated(t *testing.T) {
	for asks, want := range map[bool]string{true: "!formula", false: "0"} {
		f := excelize.NewFile()
		check(f.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &asks}))
		content := withPart(saved(f), "sheet1.xml",
			`<worksheet><sheetData><row><c t="str"><v>v</v></c></row><row><c><f>1+1</f><v>0</v></c></row></sheetData></worksheet>`)
		sourcetest.Expect(t, read(t, content, xlsx.Options{}), "#v", want)
	}
}
