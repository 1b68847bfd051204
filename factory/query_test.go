package factory_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func countByRollup(t *testing.T, f *frame.Frame, values []string) (cells []string) {
	facts := factory.Facts(must(skeleton.NewSpace(f)), values, func(value string) ([]string, int) { return []string{value}, 1 })
	for key, count := range must(rollup.Run(t.Context(), facts, rollup.Sum[int](), rollup.Options{})).All() {
		cells = append(cells, fmt.Sprint(key, "=", count))
	}
	return cells
}

func countByQuery(t *testing.T, facts source.Source, d query.Dimension, where ...query.Filter) (cells []string, err error) {
	d.Name = "d"
	outcome, err := query.Run(t.Context(), &query.Plan{
		Facts: facts, Dimensions: []query.Dimension{d},
		Measures: []query.Measure{{Name: "n", Formula: "count()"}},
		Tables:   []query.Table{{Name: "t", By: []query.By{{Dimension: "d"}}, Where: where}},
	}, query.Options{})
	if err != nil {
		return nil, err
	}
	defer outcome.Close()
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		if err != nil {
			return nil, err
		}
		cells = append(cells, fmt.Sprint(row.Keys[0], "=", row.Values[0]))
	}
	return cells, nil
}

func column(values ...string) source.Source {
	return memory.New(slices.Values(values), memory.Text("d", itself[string]))
}

func csvFile(t *testing.T, lines ...string) source.Source {
	path := filepath.Join(t.TempDir(), "facts.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return csv.New(path, csv.Options{})
}

func day(value string) time.Time { return must(time.Parse(time.DateOnly, value)) }

func TestAQueryFindsTheBonesThatFactsDo(t *testing.T) {
	days := []string{"2024-03-31", "2024-04-01", "2025-01-15"}
	paths := []string{"Costs : Travel", "Costs:Rent", "Costs:", "", "Sales:Web"}
	codes := []string{"111", "0112", "1101", "11"}
	labels := []string{"web", "Web", "WEB ", "shop", ""}
	levels := [][]string{{" Europe", "France ", "Lyon"}, {"Europe", "Monaco", "Monaco"}}
	links := []factory.Link{{ID: "FR", Parent: "EU", Label: "France"}, {ID: "DE", Parent: "EU", Label: "Germany"}}
	months, quarters := []factory.Period{factory.Year, factory.Month}, []factory.Period{factory.Year, factory.Quarter}
	for name, c := range map[string]struct {
		frame  *frame.Frame
		values []string
	}{
		"months":   {must(factory.FromDates("d", days, day, months)), append(days, "2024-03-01", "2024-04", "2024")},
		"fiscal":   {must(factory.FromDates("d", days, day, quarters, factory.YearStarts(time.April))), append(days, "2024-05-05", "2024/25-Q1")},
		"paths":    {must(factory.FromPaths("d", paths, itself, ":")), append(paths, "Sales :Web")},
		"padded":   {must(factory.FromPrefixes("d", codes, itself, []int{2}, factory.Pad(4))), append(codes, "112")},
		"folded":   {must(factory.FromLabels("d", labels, itself, factory.FoldCase())), append(labels, "SHOP")},
		"kept":     {must(factory.FromLabels("d", labels, itself, factory.KeepCase())), labels},
		"levels":   {must(factory.FromLevels("d", levels, itself)), []string{"Lyon", " monaco", "France"}},
		"labelled": {must(factory.FromParents("d", links, itself, factory.MatchLabels())), []string{"France", "germany"}},
	} {
		want := countByRollup(t, c.frame, c.values)
		for _, unknown := range []query.UnknownPolicy{"", query.Keep, query.Drop} {
			got, err := countByQuery(t, column(c.values...), query.Dimension{Frame: c.frame, Inner: query.Add, Unknown: unknown})
			if !slices.Equal(got, want) {
				t.Errorf("%s, unknown %q: got %v, %v; want %v", name, unknown, got, err, want)
			}
		}
	}
}

func TestAFrameOfDatesReadsAnyColumnOfDates(t *testing.T) {
	days := []string{"2024-03-31", "2024-04-01"}
	months := query.Dimension{Frame: must(factory.FromDates("d", days, day, []factory.Period{factory.Month}))}
	for name, facts := range map[string]source.Source{
		"dates":      memory.New(slices.Values(days), memory.Date("d", day)),
		"timestamps": csvFile(t, "d", "2024-03-31 23:30:00", "2024-04-01T08:00:00"),
	} {
		if got, err := countByQuery(t, facts, months); fmt.Sprint(got) != "[Total=2 2024-03=1 2024-04=1]" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	for _, bad := range []string{"2024-05-01", "soon", "Total"} {
		if _, err := countByQuery(t, column(bad), months); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestAFilterNamesABoneAsFactsDo(t *testing.T) {
	paths := []string{"Costs : Travel", "Costs : Rent"}
	d := query.Dimension{Frame: must(factory.FromPaths("d", paths, itself, ":"))}
	got, err := countByQuery(t, column(paths...), d, query.Filter{Name: "d", Values: paths[:1]})
	if fmt.Sprint(got) != "[Total=1 Costs=1 Costs:Travel=1]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFooterIsNotTheBlankBone(t *testing.T) {
	d := query.Dimension{Frame: must(factory.FromLabels("d", []string{"web", ""}, itself))}
	facts := csvFile(t, "order,d", "1,web", "2,", "Total,")
	if got, err := countByQuery(t, facts, d); err == nil {
		t.Errorf("got %v", got)
	}
	d.Inner = query.Drop
	if got, err := countByQuery(t, facts, d); fmt.Sprint(got) != "[Total=2 web=1 (blank)=1]" {
		t.Errorf("got %v, %v", got, err)
	}
}
