package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/output/html"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/output/xlsx"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// A role is which of a table's results goes to a file. It is the key that names the file.
type role string

const (
	roleOutput role = "output"
	roleReview role = "review"
	roleCheck  role = "check"
)

func (r role) pick(made *query.TableOutcome) *query.Result {
	switch r {
	case roleReview:
		return made.Review
	case roleCheck:
		return made.Differences
	}
	return made.Result
}

// A destination is a file or standard output, and the results that go there.
type destination struct {
	path     string
	at       source.Place
	contents []content
}

type content struct {
	table int
	role  role
}

func (d *destination) isPrivate() bool { return d.contents[0].role != roleOutput }

func (d *destination) ending() string { return strings.ToLower(filepath.Ext(d.path)) }

func (d *destination) holdsSeveral() bool {
	return d.path == standardStream || d.ending() == ".xlsx" || d.ending() == ".html"
}

func (t *Table) outputs() []string {
	if len(t.Outputs) == 0 && len(t.Reviews) == 0 && t.Released == nil {
		return []string{standardStream}
	}
	return t.Outputs
}

// destinations lists where the job writes, and finds fault with it before the work.
func (j *Job) destinations(read inputs) ([]*destination, error) {
	var all []*destination
	var problems []error
	byName := map[string]*destination{}
	read = slices.Clip(read)
	read.add(j.lines.Of("").File)
	add := func(c content, paths []string) {
		for _, path := range paths {
			next := &destination{path: filepath.Clean(j.resolve(path)), at: j.Tables[c.table].lines.Of(string(c.role)), contents: []content{c}}
			if isURL(path) {
				problems = append(problems, next.at.Errorf("results are written to files, not to a url"))
				continue
			}
			name := portableName(next.path)
			if known, ok := byName[name]; ok {
				problems = append(problems, placed(next.at, known.share(next, j)))
				continue
			}
			byName[name] = next
			all = append(all, next)
			problems = append(problems, placed(next.at, next.validate(read)))
		}
	}
	for i := range j.Tables {
		t := &j.Tables[i]
		add(content{i, roleOutput}, t.outputs())
		add(content{i, roleReview}, t.Reviews)
		if t.Check != nil {
			add(content{i, roleCheck}, t.Check.Outputs)
		}
	}
	return all, errors.Join(problems...)
}

// share adds a further result to a destination, if it can take one.
func (d *destination) share(next *destination, j *Job) error {
	first, c := d.contents[0], next.contents[0]
	switch {
	case absolute(d.path) != absolute(next.path):
		return fmt.Errorf("the outputs %s and %s %s", d.path, next.path, oneFileElsewhere)
	case d.path != next.path:
		return fmt.Errorf("%s is the same file as the output %s", next.path, d.path)
	case slices.Contains(d.contents, c):
		return fmt.Errorf("%s is named twice", d.path)
	case d.isPrivate() != (c.role != roleOutput):
		return fmt.Errorf("%s cannot be both an output and a review or check, which is private", d.path)
	case !d.holdsSeveral():
		return fmt.Errorf("%s is also the %s of table %s; only .xlsx and .html files hold several tables",
			d.path, first.role, text.Quote(j.Tables[first.table].Name))
	}
	d.contents = append(d.contents, c)
	return nil
}

func (d *destination) validate(read inputs) error {
	endings := []string{".csv", ".tsv", ".parquet", ".xlsx", ".html"}
	switch {
	case d.path == standardStream && d.isPrivate():
		return fmt.Errorf("a %s is private, and cannot go to standard output", d.contents[0].role)
	case d.path != standardStream && !slices.Contains(endings, d.ending()) && !isStream(d.path):
		return fmt.Errorf("%s must end in %s", d.path, form.Or(endings))
	}
	return read.spare(d.path)
}

// isStream reports whether a path is a device or a pipe, such as /dev/null. It gets CSV.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(os.ModeDevice|os.ModeNamedPipe) != 0
}

// write puts the results in the format of the file's extension.
func (d *destination) write(ctx context.Context, w io.Writer, results []*query.Result, j *Job) error {
	switch d.ending() {
	case ".xlsx":
		return xlsx.Workbook{Title: j.Title, Notes: j.Notes}.Write(ctx, w, results...)
	case ".html":
		title := cmp.Or(j.Title, strings.TrimSuffix(filepath.Base(d.path), filepath.Ext(d.path)))
		return html.Report{Title: title, Notes: j.Notes}.Write(ctx, w, results...)
	case ".parquet":
		return parquet.Write(ctx, w, results[0])
	}
	return csv.Write(ctx, w, results[0], csv.Options{Tabs: d.ending() == ".tsv", Raw: j.Tables[d.contents[0].table].Raw})
}
