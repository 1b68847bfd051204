package html

import (
	"fmt"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

// everything is all that a reader sees of a view.
const everything = `[document.querySelector('[aria-current=true]').textContent, document.querySelector('main').innerText,
	...[...document.querySelectorAll('select, input')].map(control => control.value)]`

func address(p page) {
	odd := resulttest.Key(p, "a&b=c", "#1", "50% + <i>|#1")
	p.open("", resulttest.Sales(p), resulttest.Cube("P&L", accounts(p), fiscalYear(p), odd))
	seen := []string{p.eval(everything)}
	for _, step := range []func(){
		func() { p.click("#tabs :nth-child(2)") },
		func() { p.choose("pick-2", "50% + <i>") },
		func() { p.click("#fold") },
		func() { p.click(cell(2, -1)) },
		func() { p.click(cell(-1, 0)) },
		func() { p.click("#charting") },
		func() { p.click("#swap") },
		func() { p.click("#search"); p.press("q2") },
	} {
		step()
		seen = append(seen, p.eval(everything))
	}
	for i := range len(seen) - 1 {
		p.travel(-1)
		p.want(everything, seen[len(seen)-2-i])
	}
	p.travel(len(seen) - 1)
	p.visit(p.eval(`location.href`))
	p.want(everything, seen[len(seen)-1])
	p.eval(`searchBox.focus(), searchBox.select()`)
	p.press(kb.Backspace)
	p.want(everything, seen[len(seen)-2])
}

func staleAddress(p page) {
	p.open("", resulttest.Sales(p))
	p.visit(p.eval(`location.href`) + "#down=geo&across=geo&at.year=%3Cb%3E1999&rows=-3&rows.but=%&chart=open&chart.row=Mars")
	p.wantTexts("#warning", "The link names what this report does not have: <b>1999, Mars.")
	p.wantStatus("7 rows")
}

func copying(p page) {
	p.open("", resulttest.Sales(p))
	p.click(cell(5, 0))
	p.do(chromedp.KeyEvent(kb.ArrowDown+kb.ArrowRight, chromedp.KeyModifiers(kb.ModifierShift)))
	p.wantIn("^"+p.copied("text/plain")+"$", "^geo\tamount\tshare\nTürkiye\t100.00\t\nReturns\t10.00\t-2\n$")
	p.wantIn(p.copied("text/html"), `<table><tr><td class="text">geo</td>`, `<td class="text">Returns</td><td>10.00</td><td>-2</td></tr></table>`)
	p.do(chromedp.DragAndDrop(chromedp.CSS(cell(0, 0)), chromedp.CSS(cell(1, 0))))
	p.wantIn("^"+p.copied("text/plain")+"$", "^geo\tamount\nWorld\t1290.50\nEurope\t1200.50\n$")

	p.open("", resulttest.Cube("t", resulttest.Flat(p, "a", 999), resulttest.Flat(p, "b", 59)))
	p.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(kb.ModifierCtrl)))
	if all := p.copied("text/plain"); strings.Count(all, "\n") != 1001 || !strings.HasSuffix(all, "\t59999\n") {
		p.Errorf("all the cells are %d lines", strings.Count(all, "\n"))
	}
}

func download(p page) {
	key := resulttest.Key(p, "=k", "=1+1||@home", `"=2"|=1+1`, "-5|=1+1|a,<b>")
	year := resulttest.Key(p, "year", "+A1")
	p.open("", resulttest.New(p, "t", []query.Key{key, year}, []query.Column{{Name: "-v", Scale: 1}, {Name: "w"}},
		"=1+1|+A1|-1234.5|", `"=2"|+A1|1|2`, "-5|+A1|3|4"))
	want := strings.Join([]string{
		"t.csv\n" + `"'=k","'=k_label","year","'-v","w"`, `"'=1+1","'@home","'+A1",-1234.5,`,
		`"""=2""","""=2""","'+A1",1.0,2`, `"-5","a,<b>","'+A1",3.0,4`, "",
	}, "\r\n")
	if got := p.downloaded(); got != want {
		p.Errorf("got\n%s", got)
	}
	p.do(chromedp.KeyEvent("a", chromedp.KeyModifiers(kb.ModifierCtrl)))
	p.wantIn(p.copied("text/plain"), "'=k\t'-v\t", "\n'@home\t-1234.5\t", `"""=2"""`)
	p.wantIn(p.copied("text/html"), ">'@home<", ">a,&#60;b&#62;<")
}

func printing(p page) {
	const rows, columns = 60, 45
	var links, cells []string
	across := resulttest.Flat(p, "b", columns)
	for row := range rows {
		links = append(links, fmt.Sprint("row", row))
		for column := range columns {
			cells = append(cells, fmt.Sprintf("row%d|m%d|%d", row, column+1, 1_100_100+row*1000+column))
		}
	}
	p.open("", resulttest.New(p, "Wide", []query.Key{resulttest.Key(p, "name", links...), across}, oneColumn, cells...))
	p.click("#search")
	p.press("row")
	pages := p.printed()
	for _, text := range pages {
		if strings.Contains(text, "1,1") {
			p.wantIn(text, "Wide·Measure:v·Search:“row”·Columns", "namenototalm")
		}
	}
	all := strings.Join(pages, "")
	for row := range rows {
		for column := range columns {
			if value := fmt.Sprintf("1,%d,%d", 100+row, 100+column); !strings.Contains(all, value) {
				p.Fatalf("%s is on none of the %d pages", value, len(pages))
			}
		}
	}
}

// hiddenValues gives the report numbers under its marks, which a protected result never has.
func hiddenValues(p page) {
	keys := []query.Key{resulttest.Flat(p, "k", 0), fiscalYear(p)}
	status := query.Column{Name: "status", Words: []string{"safe", "hidden"}, OnlyWords: true}
	long := resulttest.New(p, "long", keys, []query.Column{{Name: "v"}, status},
		"Total|2025-04|1|safe", "Total|2025-05|98765|hidden", "Total|2025-06|3|safe")
	marked := resulttest.New(p, "pivot", keys, []query.Column{{Name: "v", Words: []string{"x"}}},
		"Total|2025-04|1", "Total|2025-05|x", "Total|2025-06|3")
	p.open("", long, resulttest.Pivot(p, marked))
	p.choose("across", "period")
	for _, tab := range []string{"#tabs :nth-child(1)", "#tabs :nth-child(2)"} {
		p.click(tab)
		p.click("#charting")
		p.click(cell(0, 1))
		p.wantTexts("#chart circle", "Total · 2025-04: 1", "Total · 2025-06: 3")
		p.want(strokes, "MM")
		p.wantIn(p.eval(`document.getElementById('notes').innerText`), "x: hidden")
		printed, file := strings.Join(p.printed(), ""), p.downloaded()
		p.wantIn(printed, "x:hidden,sothat", "Total1x3")
		p.wantIn(file, `1,"x",3`)
		if all := p.eval(`location.hash + document.documentElement.outerHTML`) + file + printed; strings.Contains(all, "98765") {
			p.Error("the hidden value got out")
		}
	}
}

// strokes has an M where a line of the chart starts, and an L where it goes on.
const strokes = `[...document.querySelectorAll('#chart path')].map(path => path.getAttribute('d').replace(/[^ML]/g, ''))`

func lines(p page) {
	period := resulttest.Key(p, "period", "Total", "2024|Total", "2024-11|2024", "2024-12|2024", "2025|Total",
		"2025-01|2025", "2025-03|2025", "2025-04|2025", "(blank)|Total")
	period.Calendar = true
	p.open("", resulttest.New(p, "t", []query.Key{resulttest.Flat(p, "k", 2), period}, oneColumn,
		"Total|Total|9", "m1|2024|3", "m1|2024-11|1", "m1|2024-12|2", "m1|2025|2", "m1|2025-01|-3", "m1|2025-03|0", "m1|2025-04|5", "m1|(blank)|4",
		"m2|2024-11|1", "m2|2024-12|", "m2|2025-01|1"))
	p.click("#charting")
	p.want(strokes, "MLLML,MM")
	p.wantIn(strings.Join(p.printed(), ""), "2024-112024-122025-012025-032025-04")
	p.click(cell(2, -1) + " .tick")
	p.wantTexts("#chart figcaption bdi", "m1")
	p.click(cell(-1, 4))
	p.want(strokes, "MLLML")
	p.click(cell(-1, 1))
	p.wantTexts("#chart circle", "m1 · 2024: 3", "m1 · 2025: 2")
	p.click("#swap")
	p.click(cell(0, 1))
	p.wantTexts("#chart circle", "m1 · 2024: 3", "m1 · 2025: 2")
	p.want(`[['2020-W53', '2021-W01'], ['2024-W52', '2025-W01'], ['2024-02-29', '2024-03-01'], ['2024/25-Q4', '2025/26-Q1']]
		.map(([a, b]) => periodOf(b).time - periodOf(a).time)`, "1,1,1,1")
}

func barChart(p page) {
	p.open("", resulttest.Sales(p))
	p.click("#charting")
	p.wantTexts("#chart rect", "Europe · amount: 1,200.50", "Asia · amount: 100.00", "Returns · amount: 10.00")
	p.click(cell(2, 1))
	p.press("c")
	p.wantTexts("#chart rect", "Europe · share: 0.5", "Returns · share: −2", "France · share: 0.00001")
	p.choose("across", "year")
	p.wantTexts("#chart .color0 rect, #chart .color1 rect", "Europe · 2023: 1,000.00", "Europe · 2024: 200.50", "Asia · 2024: 100.00")
}
