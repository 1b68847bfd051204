package html

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/marrow-olap/marrow/output/internal/resulttest"
)

// BenchmarkActions reports the slowest run of each action in reports of 200,000
// cells, layout included. None should take over a third of a second.
func BenchmarkActions(b *testing.B) {
	ctx := startBrowser(b)
	const typing = `((id, text) => { byID(id).value = text; byID(id).dispatchEvent(new Event('input')); })`
	actions := []struct{ name, script string }{
		{"fold", `byID('fold').click()`},
		{"unfold", `byID('unfold').click()`},
		{"search", typing + `('search', 'm1')`},
		{"clear", typing + `('search', '')`},
		{"chart", `byID('charting').click()`},
		{"copy", `steering.selectAll(), copyCells(grid.view, grid.cursor, new DataTransfer())`},
		{"csv", `new Blob([viewAsCSV(grid.view)])`},
		{"swap", `byID('swap').click()`},
		{"link", `arrive(readAddress(tables, location.hash))`},
		{"turn", `turn(1, MEASURES)`},
		{"pick", typing + `('pick-0', 'm1')`},
		{"back", `turn(0, 1)`},
	}
	for _, shape := range [][2]int{{2000, 100}, {20000, 10}, {200000, 1}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			p := page{b, ctx}
			p.open("", resulttest.Cube("t", resulttest.Flat(b, "a", shape[0]-1), resulttest.Flat(b, "b", shape[1]-1)))
			slowest := map[string]float64{}
			for b.Loop() {
				for _, action := range actions {
					slowest[action.name] = max(slowest[action.name], p.milliseconds(action.script))
				}
			}
			for name, taken := range slowest {
				b.ReportMetric(taken, "ms/"+name)
			}
		})
	}
}

// milliseconds gives the processor time of the page's thread, which a busy machine does not stretch.
func (p page) milliseconds(script string) float64 {
	p.Helper()
	if _, err := chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{}); err != nil {
		p.Fatal(err)
	}
	before := p.threadTime()
	p.eval(script + `, document.body.offsetHeight`)
	return 1000 * (p.threadTime() - before)
}

func (p page) threadTime() float64 {
	p.Helper()
	got, err := chromedp.Call(p.ctx, performance.GetMetrics, struct{}{})
	if err != nil {
		p.Fatal(err)
	}
	for _, metric := range got.Metrics {
		if metric.Name == "ThreadTime" {
			return metric.Value
		}
	}
	p.Fatal("the browser gives no ThreadTime")
	return 0
}
