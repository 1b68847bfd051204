package html

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/ledongthuc/pdf"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/marrow-olap/marrow/query"
)

// startBrowser starts a headless Chromium, or skips the test if there is none.
func startBrowser(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)), chromedp.DisableGPU, chromedp.WindowSize(1200, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Env("LANGUAGE=en_US"), chromedp.Flag("lang", "en-US"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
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

func findBrowser(t testing.TB) string {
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
	testing.TB
	ctx context.Context
}

func (p page) open(title string, results ...*query.Result) {
	p.Helper()
	p.openReport(Report{Title: title}, results...)
}

func (p page) openReport(report Report, results ...*query.Result) {
	p.Helper()
	var out bytes.Buffer
	if err := report.Write(p.ctx, &out, results...); err != nil {
		p.Fatal(err)
	}
	path := filepath.Join(p.TempDir(), "report.html")
	if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
		p.Fatal(err)
	}
	p.visit((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
}

// visit loads an address afresh, as the one who is sent a link does.
func (p page) visit(address string) {
	p.Helper()
	p.wantNoProblems()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
	p.eval(`window.problems = [], addEventListener('error', event => problems.push(event.message))`)
}

func (p page) wantNoProblems() {
	p.Helper()
	p.want(`window.problems?.splice(0).join() ?? ''`, "")
}

// travel goes back or forward, and waits until the page has followed.
func (p page) travel(steps int) {
	p.Helper()
	p.eval(fmt.Sprintf(`new Promise(done => { addEventListener('hashchange', done, {once: true}); history.go(%d); })`, steps))
}

// scroll moves the grid, and waits until it is drawn there.
func (p page) scroll(left, top int) {
	p.Helper()
	p.eval(fmt.Sprintf(`new Promise(done => { grid.box.addEventListener('scroll', done, {once: true}); grid.box.scrollTo(%d, %d); })`, left, top))
}

// copied returns what a copy puts on the clipboard in that format.
func (p page) copied(format string) string {
	p.Helper()
	return p.eval(fmt.Sprintf(`(clipboardData => {
		document.activeElement.dispatchEvent(new ClipboardEvent('copy', {clipboardData, bubbles: true, cancelable: true}));
		return clipboardData.getData(%q);
	})(new DataTransfer())`, format))
}

// downloaded presses the button, and returns the file's name and text in place of saving it.
func (p page) downloaded() string {
	p.Helper()
	return p.eval(`new Promise(done => {
		let file;
		URL.createObjectURL = blob => (file = blob, 'blob:');
		HTMLAnchorElement.prototype.click = function () { file.text().then(text => done(this.download + '\n' + text)); };
		document.getElementById('download').click();
	})`)
}

// printed returns the text that lies on each page of upright A4, without its spaces.
func (p page) printed() (pages []string) {
	p.Helper()
	// Text can be read back only from some kinds of font, so the test brings its own.
	p.eval(fmt.Sprintf(`Promise.all(['normal', 'italic'].map(style =>
		new FontFace('Inter', Uint8Array.from(atob(%q), letter => letter.charCodeAt(0)), {style, weight: '100 900'}).load()
	)).then(faces => faces.forEach(face => document.fonts.add(face)))`, base64.StdEncoding.EncodeToString(goregular.TTF)))
	file, err := chromedp.Run(p.ctx, chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4)))
	if err != nil {
		p.Fatal(err)
	}
	document, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		p.Fatal(err)
	}
	for i := range document.NumPage() {
		const width = 595 // in points
		var text strings.Builder
		for _, letter := range document.Page(i + 1).Content().Text {
			if letter.X < width {
				text.WriteString(strings.TrimSpace(letter.S))
			}
		}
		pages = append(pages, text.String())
	}
	return pages
}

func (p page) wantIn(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q is not in\n%s", part, text)
		}
	}
}

// wantTexts compares the texts of the elements that a selector finds.
func (p page) wantTexts(selector string, want ...string) {
	p.Helper()
	p.want(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(found => found.textContent).join('|')`, selector), strings.Join(want, "|"))
}

// wantWhole checks that no name in the grid, and no value, is cut off.
func (p page) wantWhole() {
	p.Helper()
	p.want(`[...document.querySelectorAll('#grid .label, #grid .value')].filter(found =>
		found.scrollHeight > found.clientHeight + 2 || found.scrollWidth > found.clientWidth).map(found => found.textContent)`, "")
}

func cell(row, column int) string { return fmt.Sprintf(`[id="cell:%d:%d"]`, row, column) }

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p page) eval(script string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("Promise.resolve(("+script+")).then(String)", chromedp.EvalAwaitPromise))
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
