package html

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

func accounts(t testing.TB) query.Key {
	return resulttest.Key(t, "account", "profit", "4|profit|Revenue", "40|4|Revenue from coffee and drinks", "41|4|Revenue from coffee beans",
		"49|4|Refunds|-1", "5|profit|Costs|-1", "50|5|Rent", "59|5|Rebates|-0.5")
}

// fiscalYear has a year, its quarters and their months.
func fiscalYear(t testing.TB) query.Key {
	links := []string{"2025/26"}
	for i := range 12 {
		quarter := fmt.Sprintf("2025/26-Q%d", i/3+1)
		if i%3 == 0 {
			links = append(links, quarter+"|2025/26")
		}
		links = append(links, fmt.Sprintf("%d-%02d|%s", 2025+(i+3)/12, (i+3)%12+1, quarter))
	}
	key := resulttest.Key(t, "period", links...)
	key.Calendar = true
	return key
}

func measuresDown(p page) {
	p.open("", resulttest.Sales(p))
	p.click(cell(1, -1))
	p.click("#swap")
	p.wantRows("Measures|World|Europe|Asia|Türkiye|Returns", "amount|1,290.50|1,200.50|100.00|100.00|10.00", "share|1.0000|0.5000|||−2.0000")
	p.choose("across", "year")
	p.wantRows("Measures|Total|2023|2024", "amount|1,290.50|1,000.00|290.50", "share|1.0000|0.7500|0.2500")
	p.click("#swap")
	p.wantRows("year|amount|share", "Total|1,290.50|1.0000", ">2023|1,000.00|0.7500", ">2024|290.50|0.2500")
	p.choose("down", "Measures")
	p.wantTexts("#across :checked", "year")
}

func searchKeepsThePlace(p page) {
	links := []string{"all", "a|all", "b|all", "b1|b"}
	for i := range 100 {
		links = append(links, fmt.Sprintf("a%d|a", i))
	}
	p.open("", resulttest.Pivot(p, resulttest.Cube("t", resulttest.Key(p, "k", links...), resulttest.Flat(p, "m", 59))))
	p.click("#fold")
	p.click(cell(1, -1))
	p.scroll(900, 600)
	p.click("#search")
	p.press("b1")
	p.wantStatus("3 rows")
	p.press(kb.Backspace, kb.Backspace)
	p.wantStatus("103 rows")
	p.want(`[grid.box.scrollLeft, grid.box.scrollTop]`, "900,600")
}

func doubleClick(p page) {
	p.open("", resulttest.Sales(p))
	p.do(chromedp.DoubleClick(chromedp.CSS(cell(2, 0))))
	p.click(cell(1, -1))
	p.wantStatus("5 rows")
}

func signs(p page) {
	key := accounts(p)
	cube := resulttest.Cube("all", resulttest.Flat(p, "shop", 1), key)
	skipping := resulttest.New(p, "skipping", []query.Key{key}, oneColumn, "profit|6", "40|10", "49|1", "50|4", "59|2")
	two := resulttest.New(p, "two", []query.Key{key}, []query.Column{{Name: "a"}, {Name: "b"}}, "profit|1|2", "5|3|4")
	p.open("", cube, resulttest.Pivot(p, cube), skipping, resulttest.Pivot(p, two))
	for _, tab := range []string{"#tabs :nth-child(1)", "#tabs :nth-child(2)"} {
		p.click(tab)
		p.wantTexts(".head .value:has(.weight)", "Refunds−", "Costs−", "Rebates×−0.5")
	}
	p.click("#tabs :nth-child(3)")
	p.wantTexts(".name:has(.weight)", "Refunds 49−", "Rent 50−", "Rebates 59×0.5")
	p.click("#tabs :nth-child(4)")
	p.wantTexts(".head .value", "a profit", "a Costs−", "b profit", "b Costs−")
}

func longHeaders(p page) {
	p.open("", resulttest.Cube("t", accounts(p), fiscalYear(p)))
	p.click(cell(-1, 2))
	p.click(cell(-1, 1))
	p.wantTexts(".head .value[aria-expanded=true]", "2025/26", "2025/26-Q1", "2025/26-Q2")
	p.wantWhole()
	p.click("#swap")
	p.wantWhole()
}

func phone(p page) {
	p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile))
	p.open("", resulttest.Cube("t", accounts(p), fiscalYear(p), resulttest.Flat(p, "shop", 50)))
	p.wantWhole()
	p.want(`[...document.querySelectorAll('button, select, input, .row')].filter(control => control.offsetHeight < 44 ||
		control.matches('button') && control.scrollWidth > control.clientWidth).length`, "0")
	p.want(`document.documentElement.scrollWidth`, "390")
}

func finder(p page) {
	links := []string{"Total"}
	for i := range 2500 {
		links = append(links, fmt.Sprintf("%d|Total|Town %d", i+1, min(i+1, 2499)))
	}
	p.open("", resulttest.Cube("t", resulttest.Flat(p, "a", 0), resulttest.Flat(p, "b", 0), resulttest.Key(p, "town", links...)))
	const shown = `[document.getElementById('pick-2').value, document.getElementById('cell:0:0').textContent]`
	p.click("#pick-2")
	p.press("town 12", kb.Enter)
	p.want(shown, "Town 12,12")
	p.press("Atlantis", kb.Enter)
	p.wantTexts(".offers:not([hidden]) p", "No member matches “Atlantis”.")
	p.press(kb.Escape)
	p.want(shown, "Town 12,12")
	p.click("#pick-2")
	p.press("Town 2499", kb.Enter)
	p.wantTexts(".offers:not([hidden]) p", "2 members. Choose one, or type more.")
	p.click("#pick-2-offers-1")
	p.want(shown, "Town 2499,2,500")
	p.press("Town 7", kb.Tab)
	p.want(shown, "Town 2499,2,500")
}

func paths(p page) {
	key := resulttest.Key(p, "agency", "Total", "Interior|Total", "Interior > Parks|Interior", "Interior > Mines > Pits|Interior")
	key.Separator = " > "
	p.open("", resulttest.Cube("all", key), resulttest.New(p, "leaves", []query.Key{key}, oneColumn, "Interior > Parks|1"))
	p.wantTexts(".body .name", "Total", "Interior", "Parks", "Mines > Pits")
	p.wantIn(p.downloaded(), `"Interior > Parks",2`)
	p.click("#search")
	p.press("interior")
	p.wantTexts(".match", "Interior")
	p.press(" > p")
	p.wantTexts(".match", "Parks")
	p.eval(`searchBox.select()`)
	p.press("in")
	p.wantTexts(".body .name", "Total", "Interior", "Parks", "Mines > Pits")
	p.click("#tabs :nth-child(2)")
	p.wantTexts(".body .name", "Parks Interior")
}

func scrolled(p page) {
	p.open("", resulttest.Cube("t", resulttest.Flat(p, "a", 199), resulttest.Flat(p, "b", 59)))
	p.scroll(100000, 3000)
	const onTop = `(selector => (found => (at => found.contains(document.elementFromPoint(at.x + at.width / 2, at.y + at.height / 2)))
		(found.getBoundingClientRect()))(document.querySelector(selector)))`
	p.want(`['[aria-rowindex="105"] .name', '[aria-rowindex="105"] .bar', '[id="cell:103:59"]'].map(`+onTop+`)`, "true,true,true")
	p.click("#search")
	p.press(strings.Repeat(kb.Tab, 5))
	p.want(onTop+`('#grid:focus .cursor')`, "true")
	p.printed()
	p.want(`grid.box.scrollTop`, "3000")
}

func letters(p page) {
	towns := map[string]string{"lodz": "Łódź", "tromso": "Tromsø", "giessen": "Gießen", "diyarbakir": "Diyarbakır", "da nang": "Đà Nẵng", "l'aquila": "L’Aquila"}
	var links []string
	for _, town := range towns {
		links = append(links, town)
	}
	p.open("", resulttest.Cube("t", resulttest.Key(p, "town", links...)))
	p.click("#search")
	for typed, town := range towns {
		p.eval(`searchBox.select()`)
		p.press(typed)
		p.wantTexts(".body .name", town)
	}
}

func derivedMembers(p page) {
	p.open("", resulttest.Derived(p))
	p.wantTexts(".row.calculated .name, .row.other .name", "(other)", "Share=")
	p.want(`[...document.querySelectorAll('.bar')].map(bar => bar.style.width)`, "0%,100%,25%,0%")
	p.wantIn(p.eval(`document.getElementById('notes').innerText`), "= marks what is calculated", "(other) is all", "no total over unit")
	p.click("#swap")
	p.wantTexts(".head .name, .head .calculated, .head .other", "unit no total", "(other)", "Share=")
	p.choose("down", "Measures")
	p.wantTexts("label:has(#pick-1) .caption", "unit (no total)")
}

// Grey italics are for what stands in place of a value, and for (other).
func dates(p page) {
	result := resulttest.Cube("t", resulttest.Flat(p, "k", 1))
	result.Columns[0].Date = true
	p.open("", result)
	p.wantTexts(".value:not(.word)", "n", "1970-01-01", "1970-01-02")
}

func notes(p page) {
	first := resulttest.Cube("first")
	first.Title, first.Notes = "<b>First", []string{"<i>In euros"}
	p.openReport(Report{Title: "Year", Notes: []string{"<u>{{script}}", "Unaudited"}}, first, resulttest.Cube("second"))
	p.wantTexts("h1, h2, #notes p", "Year", "<b>First", "<i>In euros", "<u>{{script}}", "Unaudited")
	p.click("#tabs :nth-child(2)")
	p.wantTexts("h1, h2, #notes p", "Year", "", "<u>{{script}}", "Unaudited")
}
