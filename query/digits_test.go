package query_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func TestATooLongNumberRoundsOnlyWhatItCountsIn(t *testing.T) {
	const exact = "12345678901234567.89" // which no float holds
	for _, c := range []struct {
		formula string
		where   []query.Filter
		want    string
	}{
		{"sum(x)", []query.Filter{{Name: "keep", Values: []string{"yes"}}}, exact},
		{"max(x)", []query.Filter{{Name: "keep", Values: []string{"yes"}}}, exact},
		{"median(x)", []query.Filter{{Name: "keep", Values: []string{"yes"}}}, exact},
		{"sum(x where keep = 'yes')", nil, exact},
		{"sum(if(keep = 'yes', x, 0))", nil, exact},
		{"max(coalesce(y, x))", nil, exact},
		{"min(x)", nil, "12345678901234568"},
	} {
		const long, short = "no,1e40,0.25\n", "yes," + exact + "," + exact + "\n"
		for _, files := range [][]string{{long + short}, {long, short}, {short, long}} {
			facts := filesOf(t, "keep,x,y\n", files)
			loaded, err := memory.Load(t.Context(), facts)
			if err != nil {
				t.Fatal(err)
			}
			for _, facts := range []source.Source{facts, loaded} {
				if got := grandTotal(t, facts, c.formula, c.where); got != c.want {
					t.Errorf("%s of %q in a %T: got %s, want %s", c.formula, files, facts, got, c.want)
				}
			}
		}
	}
}

func filesOf(t *testing.T, header string, bodies []string) source.Source {
	var parts []source.Source
	for _, body := range bodies {
		path := filepath.Join(t.TempDir(), "facts.csv")
		if err := os.WriteFile(path, []byte(header+body), 0o600); err != nil {
			t.Fatal(err)
		}
		parts = append(parts, csv.New(path, csv.Options{}))
	}
	return combine.Concat(parts...)
}

func grandTotal(t *testing.T, facts source.Source, formula string, where []query.Filter) string {
	outcome, err := query.Run(t.Context(), &query.Plan{
		Facts:    facts,
		Measures: []query.Measure{{Name: "m", Formula: formula}},
		Tables:   []query.Table{{Name: "t", Where: where}},
	}, query.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer outcome.Close()
	var values []string
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, row.Values[0].String())
	}
	return strings.Join(values, " ")
}
