// Package html writes results as a report in one file that needs no network.
// Its reader folds and unfolds members, chooses which dimension goes down and
// which across, and searches.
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

// Write makes a page with that title, and a tab for each result.
func Write(ctx context.Context, w io.Writer, title string, results ...*query.Result) error {
	if err := layout.Check(results...); err != nil {
		return err
	}
	if len(results) == 0 {
		return errors.New("a report needs a table")
	}
	style := readAssets("report.css")
	script := "'use strict';\n" + readAssets("data.js", "tree.js", "view.js", "grid.js", "report.js")
	fill := strings.NewReplacer(
		"{{title}}", html.EscapeString(title),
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
