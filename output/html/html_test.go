package html

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

var oneColumn = []query.Column{{Name: "v"}}

func TestTooManyRowsAreRefused(t *testing.T) {
	err := Write(t.Context(), io.Discard, "", resulttest.Endless(resulttest.Flat(t, "k", 1)))
	if err == nil || !strings.Contains(err.Error(), "500,000 rows") {
		t.Errorf("got %v", err)
	}
}

func TestPageHoldsOnlyShownMembers(t *testing.T) {
	key := resulttest.Key(t, "k", "top", "unshown parent|top", "leaf|unshown parent", "unshown leaf|top")
	var out strings.Builder
	if err := Write(t.Context(), &out, "", resulttest.New(t, "t", []query.Key{key}, oneColumn, "top|1", "leaf|1")); err != nil {
		t.Fatal(err)
	}
	if page := out.String(); strings.Contains(page, "unshown") || !strings.Contains(page, `"links":[{"parent":0,"child":1}]`) {
		t.Errorf("got %s", page)
	}
}

func TestInBrowser(t *testing.T) {
	ctx := startBrowser(t)
	for name, test := range map[string]func(page){
		"folding": folding, "turning": turning, "search": search, "keyboard": keyboard, "bars": bars,
		"markup": markup, "odd tables": oddTables, "large": large, "many paths": manyPaths,
		"measures down": measuresDown, "search keeps the place": searchKeepsThePlace, "double click": doubleClick, "signs": signs,
		"long headers": longHeaders, "phone": phone, "finder": finder, "paths": paths, "scrolled": scrolled, "letters": letters,
		"derived members": derivedMembers, "dates": dates, "notes": notes, "address": address, "stale address": staleAddress, "copying": copying,
		"download": download, "printing": printing, "hidden values": hiddenValues, "lines": lines, "bar chart": barChart,
	} {
		t.Run(name, func(t *testing.T) {
			p := page{t, ctx}
			p.do(chromedp.EmulateViewport(1280, 800))
			test(p)
			p.wantNoProblems()
		})
	}
}

func folding(p page) {
	p.open("Sales", resulttest.Sales(p))
	all := []string{
		"geo|amount|share", "World|1,290.50|1.0000", ">Europe|1,200.50|0.5000", ">>France|1,100.50|1.00e-5",
		">>Türkiye|100.00|", ">Asia|100.00|", ">>Türkiye|100.00|", ">Returns|10.00|−2.0000",
	}
	p.wantRows(all...)
	p.click(`[id="cell:1:-1"]`)
	p.wantRows(all[0], all[1], ">+Europe|1,200.50|0.5000", all[5], all[6], all[7])
	p.click("#fold")
	p.wantRows(all[0], all[1], ">+Europe|1,200.50|0.5000", ">+Asia|100.00|", all[7])
	p.click("#unfold")
	p.wantRows(all...)
}

func turning(p page) {
	p.open("Sales", resulttest.Sales(p))
	p.choose("pick-1", "2023")
	p.wantRows("geo|amount|share", "World|1,000.00|0.7500", ">Europe|1,000.00|", ">>France|1,000.00|")
	p.choose("down", "year")
	p.choose("pick-0", "Türkiye")
	p.wantRows("year|amount|share", "Total|100.00|", ">2024|100.00|")
	p.choose("across", "geo")
	p.choose("measure", "share")
	p.click(`[id="cell:-1:1"]`)
	p.wantRows("year|World|Europe|Asia|Türkiye|Returns", "Total|1.0000|0.5000|||−2.0000", ">2023|0.7500||||", ">2024|0.2500|0.1250|||")
	p.choose("down", "geo")
	p.want(`document.querySelector('#across :checked').text`, "year")
	p.choose("down", "All rows")
	p.wantStatus("15 rows")
}

func search(p page) {
	p.open("Sales", resulttest.Sales(p))
	p.click("#fold")
	p.pressSlash()
	p.press("turk")
	p.wantRows("geo|amount|share", "World|1,290.50|1.0000", ">Europe|1,200.50|0.5000", ">>Türkiye|100.00|", ">Asia|100.00|", ">>Türkiye|100.00|")
	p.press("z")
	p.want(`document.querySelector('.note').textContent`, "No row matches.")
	p.press(strings.Repeat(kb.Backspace, 5), "ASIA", kb.Enter, kb.ArrowDown, kb.Enter)
	p.wantRows("geo|amount|share", "World|1,290.50|1.0000", ">Asia|100.00|", ">>Türkiye|100.00|")
}

func keyboard(p page) {
	p.open("Sales", resulttest.Sales(p))
	p.pressSlash()
	p.press(strings.Repeat(kb.Tab, 5), kb.ArrowDown, kb.ArrowDown, kb.ArrowRight, kb.End)
	p.wantStatus("France · share: 0.00001")
	p.press(kb.Home, kb.ArrowLeft, kb.ArrowLeft)
	p.wantStatus("5 rows")
	p.press(kb.ArrowRight, kb.ArrowRight)
	p.wantStatus("Europe · amount: 1,200.50")
	p.want(`document.getElementById(document.activeElement.getAttribute('aria-activedescendant')).textContent`, "1,200.50")
}

func bars(p page) {
	key := resulttest.Flat(p, "k", 3)
	p.open("", resulttest.New(p, "t", []query.Key{key}, oneColumn, "Total|5", "m1|8", "m2|-4", "m3|1"))
	p.want(`[...document.querySelectorAll('.bar')].map(bar => (bar.matches('.negative') ? '-' : '') + bar.style.width)`, "0%,100%,-50%,12.5%")
}

func markup(p page) {
	names := []string{`</script><script>document.title='run'</script>`, `<img src=x>`, `<!--<script>`, `{{script}}&amp;"`, "__proto__"}
	links, rows, want := []string{names[0]}, []string{names[0] + "|0"}, []string{"<i>|<b>", names[0] + "|0"}
	for _, name := range names[1:] {
		links, rows, want = append(links, name+"|"+names[0]), append(rows, name+"|1"), append(want, ">"+name+"|1")
	}
	const title = "</title><u>{{tables}}{{style}}"
	p.open(title, resulttest.New(p, "<s>", []query.Key{resulttest.Key(p, "<i>", links...)}, []query.Column{{Name: "<b>"}}, rows...))
	p.wantRows(want...)
	p.want(`document.title`, title)
	p.want(`document.querySelectorAll('img, i, b, s, u').length + performance.getEntriesByType('resource').length`, "0")
}

func oddTables(p page) {
	sales := resulttest.Sales(p)
	geo := sales.Keys[:1]
	status := query.Column{Name: "status", Words: []string{"safe", "hidden"}, OnlyWords: true}
	measure := query.Column{Name: "measure", Words: []string{"a", "b"}, OnlyWords: true}
	wide := strings.Repeat("123", 10) + ".5"
	tables := []struct {
		result *query.Result
		want   []string
	}{
		{resulttest.New(p, "one", nil, oneColumn, wide), []string{"|v", "one|" + strings.Repeat("123,", 9) + "123.5"}},
		{resulttest.New(p, "none", sales.Keys, oneColumn), []string{"geo"}},
		{resulttest.New(p, "leaves", geo, oneColumn, "FR|1", "Returns|2"), []string{"geo|v", "France|1", "Returns|2"}},
		{resulttest.New(p, "pivot", geo, []query.Column{{Name: "2023", Words: []string{"x"}}, {Name: "2024"}}, "FR|x|2"), []string{"geo|2023|2024", "France|x|2"}},
		{resulttest.New(p, "hidden", geo, []query.Column{{Name: "v"}, status}, "FR||hidden", "TR|1|safe"), []string{"geo|v|status", "France|x|hidden", "Türkiye|1|safe"}},
		{resulttest.New(p, "check", geo, []query.Column{measure, {Name: "v"}}, "FR|a|1", "FR|b|2"), []string{"geo|a|b", "France|1|2"}},
		{resulttest.New(p, "targets", sales.Keys, oneColumn, "FR|2024|1", "World|Total|"), []string{"geo|Total|2024", "World||", ">France||1"}},
		{resulttest.New(p, "no measures", geo, nil, "FR"), []string{"geo", "France"}},
	}
	var results []*query.Result
	for _, table := range tables {
		results = append(results, table.result)
	}
	p.open("", results...)
	for i, table := range tables {
		p.click(fmt.Sprintf("#tabs :nth-child(%d)", i+1))
		p.wantRows(table.want...)
	}
}

// large has 100,000 cells, of which the page may draw only those in sight.
func large(p page) {
	p.open("", resulttest.Cube("t", resulttest.Flat(p, "a", 9999), resulttest.Flat(p, "b", 9)))
	const cursorInSight = `(at => document.elementFromPoint(at.x + 2, at.bottom - 2).id)(document.querySelector('.cursor').getBoundingClientRect())`
	p.do(chromedp.Focus(chromedp.ID("grid")))
	p.press(kb.End, kb.ArrowRight, kb.End)
	p.wantStatus("m9999 · m9: 99,999")
	p.want(cursorInSight, "cell:9999:9")
	p.choose("across", "a")
	p.do(chromedp.Focus(chromedp.ID("grid")))
	p.press(kb.ArrowRight, kb.End)
	p.wantStatus("Total · m9999: 99,990")
	p.want(cursorInSight, "cell:0:9999")
	p.want(`document.querySelectorAll('*').length < 2000`, "true")
	p.choose("across", "Measures")
	p.click("#pick-0")
	p.press("m1234", kb.Enter)
	p.want(`document.getElementById('cell:0:0').textContent`, "12,340")
}

// manyPaths has 2^40 paths from the top to the bottom.
func manyPaths(p page) {
	links := []string{"a0", "b0"}
	for i := range 40 {
		for _, link := range []string{"a%d|a%d", "a%d|b%d", "b%d|a%d", "b%d|b%d"} {
			links = append(links, fmt.Sprintf(link, i+1, i))
		}
	}
	p.open("", resulttest.Cube("t", resulttest.Key(p, "k", links...)))
	p.click("#unfold")
	p.wantStatus("162 rows")
}
