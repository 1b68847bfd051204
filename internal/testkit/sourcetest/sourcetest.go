// Package sourcetest turns what a source delivers into text that tests can compare.
package sourcetest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/source"
)

// File writes a temporary file and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Request asks for columns: as numbers if the name starts with #, as dates if it
// starts with @, and optionally if it ends in a question mark.
func Request(workers int, columns ...string) source.Request {
	request := source.Request{Workers: workers}
	for _, column := range columns {
		need := source.Need{Column: strings.Trim(column, "#@?"), Optional: strings.HasSuffix(column, "?")}
		if strings.HasPrefix(column, "#") {
			need.Kind = source.Number
		} else if strings.HasPrefix(column, "@") {
			need.Kind = source.Date
		}
		request.Needs = append(request.Needs, need)
	}
	return request
}

// A Row is one that was delivered.
type Row struct {
	Place source.Place
	// Cells are by need. Numbers have no trailing zeros, and a fault is ! and its message.
	Cells []string
}

// Rows scans a source, and returns in order whatever it delivered.
func Rows(ctx context.Context, src source.Source, request source.Request) ([]Row, error) {
	byWorker := make([][]Row, request.Workers)
	err := src.Scan(ctx, request, func(worker int, batch source.Batch) error {
		for row, cells := range Cells(batch, request.Needs, nil) {
			byWorker[worker] = append(byWorker[worker], Row{batch.Place(row), cells})
		}
		return nil
	})
	rows := slices.Concat(byWorker...)
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Place.Compare(b.Place) })
	return rows, err
}

// Cells returns those of the rows picked.
func Cells(batch source.Batch, needs []source.Need, rows source.Rows) [][]string {
	cells := make([][]string, len(rows))
	if rows == nil {
		cells = make([][]string, batch.Len())
	}
	for i, need := range needs {
		if need.Kind == source.Number {
			numbers := batch.Numbers(i, rows)
			for row := range cells {
				cells[row] = append(cells[row], string(numbers.Append(nil, row, 0)))
			}
			for _, fault := range numbers.Faults {
				cells[fault.Row][i] = "!" + fault.Err.Error()
			}
			continue
		}
		texts := batch.Texts(i, rows)
		for row, code := range texts.Codes {
			if cells[row] = append(cells[row], texts.Dict.Text(code)); texts.Dict.Fault(code) != nil {
				cells[row][i] = "!" + texts.Dict.Fault(code).Error()
			}
		}
	}
	return cells
}

// Expect scans for columns, as [Request] takes them, and compares the outcome with
// rows written like "a|1 b|2". If want starts with !, the scan or a cell must
// fail with a message that holds the rest.
func Expect(t *testing.T, src source.Source, columns, want string) {
	t.Helper()
	rows, err := Rows(t.Context(), src, Request(3, strings.Fields(columns)...))
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row.Cells, "|"))
	}
	if err != nil {
		lines = append(lines, "!"+err.Error())
	}
	got := strings.Join(lines, " ")
	message, fails := strings.CutPrefix(want, "!")
	if _, failure, _ := strings.Cut(got, "!"); fails && !strings.Contains(failure, message) || !fails && got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
