// Package html writes results as a report in one file that needs no network.
// Its reader folds and unfolds members, chooses which dimension goes down and
// which across, searches, charts, copies and prints.
//
// The page holds the results as JSON, which the scripts in the page folder
// draw. It holds no member that the results do not show.
package html

import (
	"bufio"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"html"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

//go:embed page/*.js page/*.css page/*.html
var assets embed.FS

// scripts are joined in this order. The last starts the page.
var scripts = []string{
	"data.js", "text.js", "dom.js",
	"tree.js", "folding.js", "side.js", "view.js", "address.js",
	"labels.js", "sizes.js", "bars.js", "cursor.js", "grid.js", "steering.js",
	"periods.js", "plot.js", "chart.js", "export.js", "paper.js",
	"picker.js", "controls.js", "report.js",
}

// A Report is what a page says about all its tables. Each result may have a title and notes too.
type Report struct {
	Title string
	// Notes are paragraphs of plain text.
	Notes []string
}

// Write makes a page with that title, and a tab for each result.
func Write(ctx context.Context, w io.Writer, title string, results ...*query.Result) error {
	return Report{Title: title}.Write(ctx, w, results...)
}

// Write makes a page with a tab for each result.
func (r Report) Write(ctx context.Context, w io.Writer, results ...*query.Result) error {
	if err := layout.Check(results...); err != nil {
		return err
	}
	if len(results) == 0 {
		return errors.New("a report needs a table")
	}
	style := readAssets("report.css", "grid.css", "chart.css", "paper.css")
	script := "'use strict';\n" + readAssets(scripts...)
	fill := strings.NewReplacer(
		"{{title}}", html.EscapeString(r.Title), "{{notes}}", paragraphs(r.Notes),
		"{{style}}", style, "{{style digest}}", digest(style),
		"{{script}}", script, "{{script digest}}", digest(script),
	)
	before, after, _ := strings.Cut(readAssets("report.html"), "{{tables}}")

	// The buffer keeps its first error until it is flushed.
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = fill.WriteString(out, before)
	for i, result := range results {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := writeTable(ctx, out, result); err != nil {
			return err
		}
	}
	_, _ = fill.WriteString(out, after)
	return out.Flush()
}

func paragraphs(texts []string) string {
	var markup strings.Builder
	for _, text := range texts {
		markup.WriteString("<p>" + html.EscapeString(text) + "</p>")
	}
	return markup.String()
}

// readAssets joins files with the line ends that a browser gives them, so that
// their digest holds whatever a checkout has done to them.
func readAssets(names ...string) string {
	var joined []byte
	for _, name := range names {
		content, _ := assets.ReadFile("page/" + name)
		joined = append(joined, content...)
	}
	return strings.ReplaceAll(string(joined), "\r\n", "\n")
}

// digest lets the page's security policy allow this text and nothing else.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
