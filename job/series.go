package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// published opens a table as an output wrote it. In a workbook or a report that has
// several tables, it is the one of that name.
func (p *planner) published(ctx context.Context, table string, s *Source) (source.Source, error) {
	if s == nil {
		return nil, nil
	}
	path, err := p.onlyPath(s)
	switch {
	case err != nil:
		return nil, err
	case extension(path) == ".html" || extension(path) == ".htm":
		p.inputs.add(path)
		rows, err := readReport(path, table)
		return rows, placed(source.Place{File: path}, err)
	case path != "" && s.formatOf(path) == formatXLSX && s.sheets() == nil:
		named := *s
		named.Sheet = table
		if sheet, err := p.open(named); err == nil && isReadable(ctx, sheet) {
			return sheet, nil
		}
	}
	return p.open(*s)
}

func isReadable(ctx context.Context, sheet source.Source) bool {
	_, err := sheet.Columns(ctx, nil)
	return err == nil
}

// onlyPath returns the path of a source that is one file, and else nothing.
func (p *planner) onlyPath(s *Source) (string, error) {
	if len(s.Paths) != 1 {
		return "", nil
	}
	paths, err := p.job.expand(s.Paths[0])
	if err != nil || len(paths) != 1 {
		return "", placed(s.lines.Of("path"), err)
	}
	return paths[0], nil
}

// A reportTable is the part of a report's data that says what its reader sees.
type reportTable struct {
	Name       string
	Dimensions []struct {
		Name string
		IDs  []string
		Rows []int
	}
	Columns []struct {
		Name   string
		Values []string
	}
}

// readReport reads a table back from a page of package html.
func readReport(path, name string) (source.Source, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	errNoReport := errors.New("this is no report that marrow wrote")
	var tables []reportTable
	_, data, found := bytes.Cut(page, []byte(`<script id="tables" type="application/json">`))
	if !found || json.NewDecoder(bytes.NewReader(data)).Decode(&tables) != nil {
		return nil, errNoReport
	}
	at := slices.IndexFunc(tables, func(t reportTable) bool { return t.Name == name || len(tables) == 1 })
	if at < 0 {
		return nil, fmt.Errorf("the report has several tables, and none is named %s", text.Quote(name))
	}
	var names []string
	var columns [][]string
	for _, d := range tables[at].Dimensions {
		var ids []string
		for _, member := range d.Rows {
			if member < 0 || member >= len(d.IDs) {
				return nil, errNoReport
			}
			ids = append(ids, d.IDs[member])
		}
		names = append(names, d.Name)
		columns = append(columns, ids)
	}
	for _, c := range tables[at].Columns {
		names = append(names, c.Name)
		columns = append(columns, c.Values)
	}
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c []string) bool { return len(c) != len(columns[0]) }) {
		return nil, errNoReport
	}
	rows := make([]textRow, len(columns[0]))
	for i := range rows {
		for _, column := range columns {
			rows[i].fields = append(rows[i].fields, column[i])
		}
		rows[i].line = int64(i + 1)
	}
	return textTable(path, names, rows), nil
}

// decisions opens those of a table.
func (p *planner) decisions(ctx context.Context, t *Table) (source.Source, error) {
	if t.Decisions == nil {
		return nil, nil
	}
	path, err := p.onlyPath(t.Decisions)
	if err != nil {
		return nil, err
	}
	if extension(path) != ".hst" {
		return p.open(*t.Decisions)
	}
	p.inputs.add(path)
	content, err := readText(ctx, path, t.Decisions.Encoding)
	if err != nil {
		return nil, placed(t.lines.Of("decisions"), cannotRead(path, err))
	}
	var names []string
	for _, by := range t.By {
		names = append(names, by.Dimension)
	}
	rows, err := parseAPriori(path, content, len(names))
	return textTable(path, append(names, "status", "amount"), rows), err
}

func readText(ctx context.Context, path, encoding string) (string, error) {
	file, err := input.Open(ctx, path, input.Options{Encoding: encoding})
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

// aPrioriStatuses has the status for each command of τ-Argus. Its "protected" means protected from being hidden.
var aPrioriStatuses = map[string]string{"s": "safe", "u": "unsafe", "p": "publish", "m": "hide", "ml": "hide", "c": "cost", "w": "cost", "pl": "level"}

// parseAPriori reads an a priori file of τ-Argus. A line has a code for each dimension,
// a command and perhaps numbers, as in "North, 10-19, pl, 25".
func parseAPriori(path, content string, dimensions int) (rows []textRow, err error) {
	var number int64
	for line := range strings.Lines(content) {
		number++
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		at := source.Place{File: path, Line: number}
		if !utf8.ValidString(line) {
			return nil, at.Errorf("the line is not UTF-8; name the file's encoding, as in decisions: {path: …, encoding: windows-1252}")
		}
		fields, ok := aPrioriFields(line, dimensions)
		if !ok {
			return nil, at.Errorf("a line needs %s, one for each dimension, and then s, u, p, m or ml, "+
				"or else c or pl and a number", text.Plural(dimensions, "code"))
		}
		rows = append(rows, textRow{fields, number})
	}
	return rows, nil
}

// aPrioriFields returns a line's codes, status and amount. τ-Argus is told the separator; here it is the one that fits.
func aPrioriFields(line string, dimensions int) (fields []string, ok bool) {
	for _, separator := range []string{";", "\t", "|", ","} {
		fields = strings.Split(strings.TrimSuffix(line, separator), separator)
		for i := range fields {
			fields[i] = strings.Trim(fields[i], " \t\"")
		}
		if len(fields) <= dimensions {
			continue
		}
		status, amounts := aPrioriStatuses[strings.ToLower(fields[dimensions])], fields[dimensions+1:]
		switch {
		case status == "level" && len(amounts) == 2: // a lower and an upper one
			return append(fields[:dimensions], status, larger(amounts[0], amounts[1])), true
		case status == "level" || status == "cost":
			if len(amounts) == 1 {
				return append(fields[:dimensions], status, amounts[0]), true
			}
		case status != "" && len(amounts) == 0:
			return append(fields[:dimensions], status, ""), true
		}
	}
	return nil, false
}

// larger returns the larger of two numbers, or else one that is none, for its error.
func larger(a, b string) string {
	x, errA := decimal.Parse(a)
	y, errB := decimal.Parse(b)
	if errA != nil || errB == nil && x.Cmp(y) > 0 {
		return a
	}
	return b
}

// A textRow is a row of a small file, and its line there.
type textRow struct {
	fields []string
	line   int64
}

func textTable(path string, names []string, rows []textRow) source.Source {
	var fields []memory.Field[textRow]
	for i, name := range names {
		fields = append(fields, memory.Text(name, func(r textRow) string { return r.fields[i] }))
	}
	return placedRows{memory.New(slices.Values(rows), fields...), path, rows}
}

// placedRows gives the rows of a table in memory their places in a file. It is read by one worker.
type placedRows struct {
	source.Source
	path string
	rows []textRow
}

func (s placedRows) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	rest := s.rows
	request.Workers = 1
	return s.Source.Scan(ctx, request, func(worker int, batch source.Batch) error {
		own := rest[:batch.Len()]
		rest = rest[len(own):]
		return visit(worker, placedBatch{batch, s.path, own})
	})
}

type placedBatch struct {
	source.Batch
	path string
	rows []textRow
}

func (b placedBatch) Place(row int) source.Place {
	return source.Place{File: b.path, Line: b.rows[row].line}
}
