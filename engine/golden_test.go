package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/engine/postgres"
	"github.com/marrow-olap/marrow/engine/spark"
	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
	tocsv "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

var update = flag.Bool("update", false, "rewrite testdata/*.sql, with the answers of MARROW_TEST_POSTGRES")

// goldenTables describes the tables whose rows are in testdata.
var goldenTables = map[string][]engine.Column{
	"sales": {
		{Name: "kind"}, {Name: "shop", Type: engine.Integer, Digits: 10}, {Name: "qty", Type: engine.Integer, Digits: 19},
		{Name: "price", Type: engine.Decimal, Digits: 8, Scale: 2}, {Name: "written"}, {Name: "ratio", Type: engine.Float64},
		{Name: "day", Type: engine.Date}, {Name: "typed"}, {Name: "paid", Type: engine.Boolean},
	},
	"shops": {{Name: "id"}, {Name: "town"}},
}

var postgresTypes = map[string]string{
	"sales": "kind text, shop integer, qty bigint, price numeric(8, 2), written text, ratio float8, day date, typed text, paid boolean",
	"shops": "id text, town text",
}

type goldenJob struct {
	name, by string
	measures []string
	where    []query.Filter
	joined   bool
}

var goldenJobs = []goldenJob{
	{name: "aggregates", by: "kind", measures: []string{"sum(price * qty)", "min(-price)", "count(kind)", "count(shop)", "distinct(shop)"}},
	{name: "numbers-in-text", by: "shop", measures: []string{"sum(written)", "mean(written)", "max(abs(coalesce(written, 0) - 1))"}},
	{name: "floats", by: "kind", measures: []string{"sum(price / qty where qty <> 0)", "sum(round(ratio * 2, 1))"}},
	{name: "conditions", measures: []string{"sum(if(paid and not qty > 1, price, 0))", "count(where price < qty or concat(left(kind, 2), split(kind, 'e', 2)) < 'x')",
		"count(where coalesce(kind, 'web') = if(paid, 'web', 'store'))"}},
	{name: "dates", by: "period", measures: []string{"count(where typed >= '2024-02')", "count(where day = '2024-Q1')", "count(where month(day) = month(typed))"}},
	{name: "local-work", measures: []string{"sum(split(typed, '-', 1) where kind = 'web')", "sum(price where day <= typed)"}},
	{name: "filters", measures: []string{"count()"}, where: []query.Filter{
		{Name: "kind", Values: []string{"web", "store"}}, {Name: "shop", Values: []string{"1", "2"}}, {Name: "price", Min: "1", Max: "5"}}},
	{name: "join", by: "town", measures: []string{"sum(price)"}, joined: true},
}

// TestGoldenSQL needs no server. The files for PostgreSQL also have its answers,
// from which each job must give what it gives from the same rows in CSV.
func TestGoldenSQL(t *testing.T) {
	for _, job := range goldenJobs {
		t.Run(job.name, func(t *testing.T) {
			path := filepath.Join("testdata", job.name)
			onPostgres, address := &transcript{}, "postgres://127.0.0.1/unused"
			if *update {
				address = loadGoldenTables(t)
			} else {
				onPostgres.answers = readAnswers(t, path+".postgres.sql")
			}
			got := job.run(t, onPostgres.tables(t, postgres.Open, address))
			onPostgres.compare(t, path+".postgres.sql")
			want := job.run(t, func(name string) source.Source { return csv.New("testdata/"+name+".csv", csv.Options{}) })
			if got != want {
				t.Errorf("got\n%s\nbut from files\n%s", got, want)
			}

			onSpark := &transcript{answers: onPostgres.answers, sqlOnly: true}
			job.run(t, onSpark.tables(t, spark.Open, "sc://127.0.0.1"))
			onSpark.compare(t, path+".spark.sql")
		})
	}
}

func loadGoldenTables(t *testing.T) (address string) {
	database := enginetest.Postgres(t)
	for name, columns := range postgresTypes {
		rows, err := os.ReadFile("testdata/" + name + ".csv")
		must(t, err)
		database.Load(t, name, columns, bytes.NewReader(rows))
	}
	return database.URL
}

func (job goldenJob) run(t *testing.T, table func(name string) source.Source) string {
	plan := &query.Plan{Facts: table("sales"), Tables: []query.Table{{Name: "t", Where: job.where}}}
	if job.joined {
		var err error
		shops := join.Join{Name: "shops", Source: table("shops"), On: []join.Equality{{Left: "facts.shop", Right: "shops.id"}}}
		plan.Facts, err = engine.Join(&join.Cache{}, plan.Facts, []join.Join{shops})
		must(t, err)
	}
	if job.by != "" {
		plan.Tables[0].By = []query.By{{Dimension: job.by}}
	}
	if job.by == "period" {
		plan.Dimensions = []query.Dimension{{Name: "period", Column: "day", Calendar: []string{"month"}}}
	}
	for i, formula := range job.measures {
		plan.Measures = append(plan.Measures, query.Measure{Name: fmt.Sprint("m", i), Formula: formula})
	}
	outcome, err := query.Run(t.Context(), plan, query.Options{Threads: 1})
	must(t, err)
	defer outcome.Close()
	var out strings.Builder
	must(t, tocsv.Write(t.Context(), &out, outcome.Tables[0].Result, tocsv.Options{}))
	return out.String()
}

// A transcript is a driver that notes statements. It has an answer for each in
// turn, or under -update gets it from the real driver. A row is a list in JSON.
type transcript struct {
	engine.Driver
	statements []string
	answers    [][]string
	// sqlOnly is set if the answers are another server's. They then serve only the
	// questions that are asked while the main statement is written.
	sqlOnly bool
}

func (tr *transcript) tables(t *testing.T, open func(string) (*engine.Server, error), address string) func(string) source.Source {
	server, err := open(address)
	must(t, err)
	t.Cleanup(server.Close)
	noted := server.Through(func(driver engine.Driver) engine.Driver {
		tr.Driver = driver
		return tr
	})
	return func(name string) source.Source {
		table, err := noted.Source(engine.Table{Name: name})
		must(t, err)
		return table
	}
}

func (tr *transcript) Describe(_ context.Context, statement string) ([]engine.Column, error) {
	return goldenTables[strings.Trim(strings.Fields(statement)[3], "\"`")], nil
}

func (tr *transcript) Query(ctx context.Context, statement string, row func([][]byte) error) error {
	turn := len(tr.statements)
	tr.statements = append(tr.statements, statement)
	if *update && !tr.sqlOnly {
		if err := tr.record(ctx, statement); err != nil {
			return err
		}
	}
	if turn >= len(tr.answers) || tr.sqlOnly && strings.Contains(statement, ") AS facts") {
		return nil
	}
	for _, line := range tr.answers[turn] {
		var texts []string
		if err := json.Unmarshal([]byte(line), &texts); err != nil {
			return err
		}
		var fields [][]byte
		for _, text := range texts {
			fields = append(fields, []byte(text))
		}
		if err := row(fields); err != nil {
			return err
		}
	}
	return nil
}

func (tr *transcript) record(ctx context.Context, statement string) error {
	var lines []string
	err := tr.Driver.Query(ctx, statement, func(fields [][]byte) error {
		var texts []string
		for _, field := range fields {
			texts = append(texts, string(field))
		}
		line, err := json.Marshal(texts)
		lines = append(lines, string(line))
		return err
	})
	slices.Sort(lines)
	tr.answers = append(tr.answers, lines)
	return err
}

func readAnswers(t *testing.T, path string) (answers [][]string) {
	text, err := os.ReadFile(path)
	must(t, err)
	for line := range strings.SplitSeq(string(text), "\n") {
		if row, ok := strings.CutPrefix(line, "-- "); ok {
			answers[len(answers)-1] = append(answers[len(answers)-1], row)
		} else if strings.HasSuffix(line, ";") {
			answers = append(answers, nil)
		}
	}
	return answers
}

func (tr *transcript) compare(t *testing.T, path string) {
	var parts []string
	for turn, statement := range tr.statements {
		part := statement + ";\n"
		if !tr.sqlOnly && turn < len(tr.answers) {
			for _, row := range tr.answers[turn] {
				part += "-- " + row + "\n"
			}
		}
		parts = append(parts, part)
	}
	got := strings.Join(parts, "\n")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if got != string(want) {
		t.Errorf("the SQL differs from %s; if that is meant, run with -update:\n%s", path, got)
	}
}
