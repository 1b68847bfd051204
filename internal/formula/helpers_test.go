package formula_test

import (
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

// table reads text as a CSV file, in which ":" marks a missing number.
func table(text string, chunkSize int) source.Source {
	options := csv.Options{Header: 1, Stdin: strings.NewReader(text), ChunkSize: chunkSize, Spelling: source.Spelling{Missing: []string{":"}}}
	return csv.New("-", options)
}

// printed gives each row's number, or an exclamation mark and its fault.
func printed(numbers source.Numbers) []string {
	rows := make([]string, numbers.Len())
	for row := range rows {
		rows[row] = string(numbers.Append(nil, row, numbers.Scale))
	}
	for _, fault := range numbers.Faults {
		rows[fault.Row] += "!" + fault.Err.Error()
	}
	return rows
}

func aggregate(t testing.TB, written string) formula.Aggregate {
	t.Helper()
	measures, err := formula.NewMeasures([]formula.Definition{{Name: "m", Formula: written}})
	if err != nil {
		t.Fatal(err)
	}
	formulas, err := measures.Select(nil)
	if err != nil {
		t.Fatal(err)
	}
	return formulas.Aggregates[0]
}

// eachBatch scans src on one worker for an aggregate.
func eachBatch(t testing.TB, src source.Source, a formula.Aggregate, do func(*formula.Reader, source.Batch)) {
	t.Helper()
	request := source.Request{Workers: 1}
	input, err := a.Compile(&request)
	if err != nil {
		t.Fatal(err)
	}
	reader := input.NewReader()
	err = src.Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		do(reader, batch)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// wantRows compares rows with those in want, which are parted by bars. A fault
// need only contain the words after the exclamation mark.
func wantRows(t *testing.T, about string, got []string, want string) {
	t.Helper()
	wanted := strings.Split(want, "|")
	same := len(got) == len(wanted)
	for i := 0; same && i < len(got); i++ {
		words, isFault := strings.CutPrefix(wanted[i], "!")
		same = got[i] == wanted[i] || isFault && strings.HasPrefix(got[i], "!") && strings.Contains(got[i], words)
	}
	if !same {
		t.Errorf("%s gives %s, want %s", about, strings.Join(got, "|"), want)
	}
}
