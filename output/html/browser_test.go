package html

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/marrow-olap/marrow/query"
)

// startBrowser starts a headless Chromium, or skips the test if there is none.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU, chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Env("LANGUAGE=en_US"), chromedp.Flag("lang", "en-US"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

func findBrowser(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("CI needs chromium on PATH to test the report")
	}
	t.Skip("put chromium on PATH to test the report in a browser")
	return ""
}

// A page is a report that is open in the browser.
type page struct {
	*testing.T
	ctx context.Context
}

func (p page) open(title string, results ...*query.Result) {
	p.Helper()
	var out bytes.Buffer
	if err := Write(p.ctx, &out, title, results...); err != nil {
		p.Fatal(err)
	}
	path := filepath.Join(p.TempDir(), "report.html")
	if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
		p.Fatal(err)
	}
	p.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	p.eval(`window.problems = [], addEventListener('error', event => problems.push(event.message))`)
	p.Cleanup(func() { p.want(`problems.join()`, "") })
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p page) eval(script string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String(("+script+"))"))
	if err != nil {
		p.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p page) want(script, want string) {
	p.Helper()
	if got := p.eval(script); got != want {
		p.Errorf("%s\ngot\n%s\nwant\n%s", script, got, want)
	}
}

// wantRows compares the grid: a line per row, with ">" per level and "+" if it is folded.
func (p page) wantRows(rows ...string) {
	p.Helper()
	p.want(`[...document.querySelectorAll('[role=row]')].map(row =>
		'>'.repeat((row.ariaLevel ?? 1) - 1) + (row.ariaExpanded === 'false' ? '+' : '') +
		[...row.querySelectorAll('[aria-colindex]')].map(cell => (cell.querySelector('bdi') ?? cell).textContent).join('|')
	).join('\n')`, strings.Join(rows, "\n"))
}

func (p page) wantStatus(want string) {
	p.Helper()
	p.want(`document.getElementById('status').textContent`, want)
}

func (p page) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p page) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (p page) choose(id, option string) {
	p.Helper()
	p.eval(fmt.Sprintf(`(list => {
		list.value = [...list.options].find(option => option.text.trim() === %q).value;
		list.dispatchEvent(new Event('change'));
	})(document.getElementById(%q))`, option, id))
}

// pressSlash stands in for press, which types a key even if the page has taken it.
func (p page) pressSlash() {
	p.Helper()
	p.want(`document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '/', bubbles: true, cancelable: true}))`, "false")
}
