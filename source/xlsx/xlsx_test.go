package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/xlsx"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// shown is a number and its format.
type shown struct {
	value  float64
	format string
}

func fill(f *excelize.File, sheet string, rows ...[]any) *excelize.File {
	must(f.NewSheet(sheet))
	for y, row := range rows {
		for x, value := range row {
			name := must(excelize.CoordinatesToCellName(x+1, y+1))
			if s, ok := value.(shown); ok {
				check(f.SetCellStyle(sheet, name, name, must(f.NewStyle(&excelize.Style{CustomNumFmt: &s.format}))))
				value = s.value
			}
			check(f.SetCellValue(sheet, name, value))
		}
	}
	return f
}

func saved(f *excelize.File) string { return must(f.WriteToBuffer()).String() }

func read(t testing.TB, content string, o xlsx.Options) source.Source {
	return xlsx.New(sourcetest.File(t, "f.xlsx", content), o)
}

func column(values ...any) string {
	rows := [][]any{{"v"}}
	for _, value := range values {
		rows = append(rows, []any{value})
	}
	return saved(fill(excelize.NewFile(), "Sheet1", rows...))
}

var template = column()

// withSheet returns a workbook whose sheet is that XML, and whose only shared text is "v".
func withSheet(sheet string) string { return withPart(template, "sheet1.xml", sheet) }

func withPart(content, name, xml string) string {
	original := must(zip.NewReader(strings.NewReader(content), int64(len(content))))
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, file := range original.File {
		part := must(fs.ReadFile(original, file.Name))
		if strings.HasSuffix(file.Name, name) {
			part = []byte(xml)
		}
		must(must(w.CreateHeader(&zip.FileHeader{Name: file.Name})).Write(part))
	}
	check(w.Close())
	return packed.String()
}

const sheetStart = `<worksheet><sheetData><row><c t="s"><v>0</v></c></row>`

func withCell(cell string) string {
	return withSheet(sheetStart + `<row r="7">` + cell + `</row></sheetData></worksheet>`)
}

func TestCells(t *testing.T) {
	noon := time.Date(2024, 3, 31, 12, 0, 0, 0, time.UTC)
	for _, c := range [][3]string{ // workbook, column, result
		{column("007", 7, 2.5, true, " a\nb ", noon, shown{45382, "d mmm"}), "v", "007 7 2.5 true a\nb 2024-03-31 12:00:00 2024-03-31"},
		{column(shown{0.256, "0%"}, shown{1234.567, `#,##0 "days"`}, shown{1.5, "[h]:mm"}, shown{2, "[Red]0"}, 1e-7), "#v", "0.256 1234.567 1.5 2 0.0000001"},
		{column(1.234, "1.234", "2,5"), "#v", "1.234 1234 2.5"},
		{column(1.5, "1.234"), "#v", "!`decimal`"},
		{column("$1", "€2"), "#v", "!f.xlsx:3: column \"v\": \"€2\" has a second currency"},
		{column(noon, shown{45382, "mmm"}, "01.04.2024", "25.04.2024"), "@v", "2024-03-31 2024-03-31 2024-04-01 2024-04-25"},
		{column(45382), "@v", "!is not a date"},
		{column(noon), "#v", "!is not a number"},
		{withCell(`<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>`), "#v", "0.3"},
		{withCell(`<c t="inlineStr"><is><r><t>a </t></r><r><t>_x0062_</t></r><rPh><t>x</t></rPh></is></c>`), "v", "a b"},
		{withCell(`<c t="inlineStr"><is><t>_xD83D__xDE00__x0041_ _x005F_x0041_ _xZZZZ_</t></is></c>`), "v", "😀A _x0041_ _xZZZZ_"},
		{withCell(`<c t="inlineStr"><v>0</v><is><t>12</t></is></c>`), "v", "12"},
		{withCell(`<c t="inlineStr"><v>12</v></c>`), "v", "12"},
		{withCell(`<c><v>0.5</v><is><t>50%</t></is></c>`), "v", "0.5"},
		{withCell(`<c t="inlineStr"><is>` + either(`<t>new</t>`, `<t>old</t>`) + `</is></c>`), "v", "old"},
		{withSheet(sheetStart + either(`<row><c><v>1</v></c></row>`, `<row><c><v>1</v></c></row>`) + `</sheetData></worksheet>`), "#v", "1"},
		{withSheet(sheetStart + `<mc:Choice>`), "v", "!cut short"},
		{withCell(`<c t="d"><v>2024-03-31T00:00:00.000Z</v></c>`), "v", "2024-03-31"},
		{withCell(`<c t="d"><v>2024-03-30T23:59:59.9999997</v></c>`), "@v", "2024-03-31"},
		{withCell(`<c t="d"><v>2024-03-31T23:59:59.999</v></c>`), "@v", "2024-03-31"},
		{column(shown{45382.9999999884, "d mmm"}), "v", "2024-03-31 23:59:59"},
		{column(shown{45381.99999999999, "d mmm"}), "v", "2024-03-31"},
		{withCell(`<c t="d"><v>2024-03-31T23:30:00-05:00</v></c>`), "v", "2024-03-31 23:30:00"},
		{withCell(`<c t="d"><v>18:00:00</v></c>`), "#v", "0.75"},
		{withCell(`<c t="d"><v>1899-12-31T06:00:00</v></c>`), "#v", "0.25"},
		{withCell(`<c t="d"><v>soon</v></c>`), "@v", "!is not a date"},
		{column(shown{1.5, "[mm]"}, shown{2, "[m]"}, shown{3, "[MM]:ss"}, shown{4, "[ss]"}, shown{5, "[$-409][hh]:mm;@"}, shown{6, "mm:ss"}), "#v", "1.5 2 3 4 5 6"},
		{column(shown{45382, "[Magenta]mm"}, shown{45382, `[$-411]ggge"年"m"月"`}), "v", "2024-03-31 2024-03-31"},
		{withCell(`<c t="str"><f>""</f><v></v></c>`), "v", ""},
		{withCell(`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`), "#v", `!"#DIV/0!" is an error in the workbook`},
		{withCell(`<c t="e"><v>#N/A</v></c>`), "v", `!"#N/A" is an error in the workbook`},
		{withCell(`<c><f>1+1</f><v/></c>`), "#v", "!without its result"},
		{withCell(`<c t="s"><v>9</v></c>`), "v", "!damaged"},
		{withCell(`<c r="ZZZZ7"><v>9</v></c>`), "v", "!damaged"},
		{withSheet(sheetStart), "v", "!cut short"},
		{column(1)[:3000], "v", "!cut short"},
		{"v\n1\n", "v", "!is no .xlsx file"},
		{"\xd0\xcf\x11\xe0", "v", "!old .xls"},
	} {
		sourcetest.Expect(t, read(t, c[0], xlsx.Options{}), c[1], c[2])
	}
	missing := xlsx.Options{Spelling: source.Spelling{Missing: []string{"#N/A"}}}
	sourcetest.Expect(t, read(t, withCell(`<c t="e"><v>#N/A</v></c>`), missing), "#v", "")
}

func either(choice, fallback string) string {
	return `<mc:AlternateContent><mc:Choice Requires="x">` + choice + `</mc:Choice><mc:Fallback>` + fallback + `</mc:Fallback></mc:AlternateContent>`
}

func TestStylesThatShowDates(t *testing.T) {
	const date, number = "2024-03-31", "45382"
	formats := func(ids ...int) (xml string) {
		for _, id := range ids {
			xml += fmt.Sprintf(`<xf numFmtId="%d"><alignment/></xf>`, id)
		}
		return xml
	}
	cellStyles := func(xml string) string { return `<cellXfs>` + xml + `</cellXfs>` }
	const days = `<numFmt numFmtId="200" formatCode="d"/>`
	styles := map[string]string{ // what the second style shows
		cellStyles(either(formats(0), formats(0)) + formats(14)):                                   date,
		cellStyles(either(formats(14), formats(14)) + formats(0)):                                  number,
		`<cellStyleXfs>` + formats(14, 14) + `</cellStyleXfs>` + cellStyles(formats(0, 0)):         number,
		`<numFmts>` + either(days, days) + `</numFmts>` + cellStyles(formats(0, 200)):              date,
		cellStyles(formats(0, 200)) + `<dxfs><dxf>` + days + `</dxf></dxfs>`:                       number,
		`<numFmts><numFmt numFmtId="71" formatCode="0.0"/></numFmts>` + cellStyles(formats(0, 71)): number,
	}
	for _, id := range []int{14, 22, 27, 34, 35, 58, 71, 74, 77, 81} {
		styles[cellStyles(formats(0, id))] = date
	}
	for _, id := range []int{3, 21, 32, 33, 37, 46, 59, 70, 75, 79} {
		styles[cellStyles(formats(0, id))] = number
	}
	for xml, want := range styles {
		content := withPart(withCell(`<c s="1"><v>45382</v></c>`), "styles.xml", `<styleSheet>`+xml+`</styleSheet>`)
		t.Run(want, func(t *testing.T) {
			t.Log(xml)
			sourcetest.Expect(t, read(t, content, xlsx.Options{}), "v", want)
		})
	}
}

func TestDatesFrom1904(t *testing.T) {
	f := excelize.NewFile()
	check(f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	content := saved(fill(f, "Sheet1", []any{"v"}, []any{shown{45382 - 1462, "yyyy-mm-dd"}}))
	sourcetest.Expect(t, read(t, content, xlsx.Options{}), "@v", "2024-03-31")
}

func TestFindsSheetAndHeader(t *testing.T) {
	f := fill(excelize.NewFile(), "Notes", []any{"k"}, []any{"about"})
	fill(f, "Data", []any{"Sales"}, nil, []any{nil, " K", "V", 2024}, []any{nil, "a", 1, 5, " "}, nil, []any{nil, "b"})
	content := saved(fill(f, "Later", []any{"k", "v"}, []any{"k", "w"}, []any{"c", 3}))
	for _, c := range []struct {
		options       xlsx.Options
		columns, want string
	}{
		{xlsx.Options{Sheet: "Data"}, "k #v w?", "a|1|"},
		{xlsx.Options{}, "k 2024", "a|5 b|"},
		{xlsx.Options{}, "v 2025", `!f.xlsx[Data]:3: there is no column "2025"`},
		{xlsx.Options{Sheet: "later", Header: 2}, "k", "c"},
		{xlsx.Options{Sheet: "Data", Header: 2}, "k", "!`header` is 2"},
		{xlsx.Options{Sheet: "Sheet1"}, "k", "!empty"},
		{xlsx.Options{Sheet: "Dta"}, "k", `!"Data"`},
	} {
		sourcetest.Expect(t, read(t, content, c.options), c.columns, c.want)
	}
	piped := xlsx.New("-", xlsx.Options{Stdin: strings.NewReader(content)})
	sourcetest.Expect(t, combine.Unpivot(piped, combine.Unpivoting{From: "2024"}), "k name #value", "a|2024|5")
}

func TestOuterSpaces(t *testing.T) {
	f := fill(excelize.NewFile(), "Sheet1", []any{"k ", "k", " v", "v ", " d "}, []any{"a", " b ", 1, 2, " 25.03.2024 10:00 "})
	src := read(t, saved(f), xlsx.Options{})
	sourcetest.Expect(t, src, "k @d", "b|2024-03-25")
	sourcetest.Expect(t, src, "v", "!both named")
}

func longSheet(rows int) string {
	sheet := []byte(sheetStart)
	for i := range rows {
		sheet = fmt.Appendf(sheet, `<row r="%d"><c r="A%[1]d" s="0"><v>%018d</v></c></row>`, i+2, i)
	}
	return withSheet(string(sheet) + "</sheetData></worksheet>")
}

func TestEveryRowOfALongSheet(t *testing.T) {
	const count = 70_000
	request, done := sourcetest.Request(2, "#v"), 0.0
	request.Progress = func(share float64) { done += share }
	rows, err := sourcetest.Rows(t.Context(), read(t, longSheet(count), xlsx.Options{}), request)
	if err != nil || len(rows) != count || done < 0.999 || done > 1.001 {
		t.Fatalf("%d rows, progress %v, error %v", len(rows), done, err)
	}
	for i, row := range rows {
		if row.Place.Line != int64(i+2) || row.Cells[0] != fmt.Sprint(i) {
			t.Fatalf("row %d is %v", i, row)
		}
	}
}

// A sheet of any content gives rows that have places, or an error.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="A2" s="0"><f/><v>1.5</v></c><c t="inlineStr"><is><t>_x0041_</t></is></c></row></sheetData></worksheet>`)
	f.Add(`<row r="2"><c><v>1</v></c></row><row r="3"><c r="B3"><v>2</v></c></row></sheetData><mergeCells><mergeCell ref="A2:A9"/><mergeCell ref="B1:A2"/></mergeCells></worksheet>`)
	f.Fuzz(func(t *testing.T, rest string) {
		src := xlsx.New("-", xlsx.Options{Stdin: strings.NewReader(withSheet(sheetStart + rest))})
		rows, _ := sourcetest.Rows(t.Context(), src, sourcetest.Request(1, "v", "#v", "@v", "column_2"))
		for _, row := range rows {
			if row.Place.Line < 1 {
				t.Errorf("a row is at %v", row.Place)
			}
		}
	})
}

func BenchmarkScan(b *testing.B) {
	const count = 200_000
	src := read(b, longSheet(count), xlsx.Options{})
	for b.Loop() {
		check(src.Scan(b.Context(), sourcetest.Request(2, "#v"), func(_ int, batch source.Batch) error {
			batch.Numbers(0, nil)
			return nil
		}))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/row")
}
