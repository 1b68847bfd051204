package query_test

import (
	"io"
	"strings"
	"testing"

	csvout "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/output/html"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/output/terminal"
	"github.com/marrow-olap/marrow/output/xlsx"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

func TestNamesThatAreNotThere(t *testing.T) {
	outcome := run(t, sketch{facts: "k,v a,1.5"}.plan(t), query.Options{})
	if _, ok := outcome.Table("u"); ok {
		t.Error("found a table u")
	}
	table, _ := outcome.Table("t")
	for row, err := range table.Result.Rows(t.Context()) {
		value, hasValue := row.Value("v")
		_, keyIsValue := row.Value("k")
		_, valueIsKey := row.Key("v")
		if exact, _ := value.Decimal(); err != nil || !hasValue || exact.String() != "1.5" || keyIsValue || valueIsKey {
			t.Errorf("got %v and %v", row, err)
		}
	}
}

func TestNilIsAnError(t *testing.T) {
	ctx, options := t.Context(), query.Options{}
	var noTable *memory.Table
	var noResult *query.Result
	runWith := func(change func(*query.Plan)) error {
		plan := sketch{facts: firms}.plan(t)
		change(plan)
		outcome, err := query.Run(ctx, plan, options)
		if closing := outcome.Close(); closing != nil {
			t.Error(closing)
		}
		return err
	}
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"a plan to run":     second(query.Run(ctx, nil, options)),
		"a plan to explain": second(query.Explain(ctx, nil, options)),
		"a plan to trace":   second(query.Trace(ctx, nil, "t", nil, options)),
		"a plan to audit":   second(query.Audit(ctx, nil, nil, options)),
		"a published file":  second(query.Audit(ctx, sketch{facts: firms}.secret(t, ""), map[string]source.Source{"t": noTable}, options)),
		"the plan's facts":  runWith(func(p *query.Plan) { p.Facts = noTable }),
		"a table's facts":   runWith(func(p *query.Plan) { p.Tables[0].Facts = noTable }),
		"targets":           runWith(func(p *query.Plan) { p.Tables[0].Targets = noTable }),
		"a result to read":  noResult.Each(ctx, nil),
		"CSV":               csvout.Write(ctx, io.Discard, nil, csvout.Options{}),
		"the terminal":      terminal.Write(ctx, io.Discard, nil, terminal.Options{}),
		"Parquet":           parquet.Write(ctx, io.Discard, nil),
		"a workbook":        xlsx.Write(ctx, io.Discard, noResult),
		"a report":          html.Write(ctx, io.Discard, "", noResult),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestAConfidentialTableIsPublishedUnlessItAsksOnlyForAReview(t *testing.T) {
	plan := sketch{facts: firms}.secret(t, "")
	plan.Tables[0].Publish, plan.Tables[0].Review = false, false
	table := run(t, plan, query.Options{}).Tables[0]
	if got, want := asCSV(t, table.Result), "k,v,status Total,380,safe a,,hidden b,,hidden c,300,safe"; got != want || table.Review != nil {
		t.Errorf("got %s and the review %v, want %s alone", got, table.Review, want)
	}
	plan.Tables[0].Review = true
	if table := run(t, plan, query.Options{}).Tables[0]; table.Result != nil || table.Review == nil {
		t.Errorf("got %+v, want a review alone", table)
	}
}

func TestAuditOfAPivotWithoutFacts(t *testing.T) {
	for _, dimensions := range [][]string{{"k"}, {"k", "y"}} {
		plan := sketch{facts: "k,f,v,y", table: query.Table{By: by(dimensions...), Pivot: "k"}}.secret(t, "")
		file := rowsOf(t, asCSV(t, run(t, plan, query.Options{}).Tables[0].Result))
		findings, err := query.Audit(t.Context(), plan, map[string]source.Source{"t": file}, query.Options{})
		if len(findings) > 0 || err != nil {
			t.Errorf("by %v: got %v and %v", dimensions, findings, err)
		}
	}
	plan := sketch{facts: firms, table: query.Table{By: by("k", "y"), Pivot: "k"}}.secret(t, "")
	_, err := query.Audit(t.Context(), plan, map[string]source.Source{"t": rowsOf(t, "y,other p,50")}, query.Options{})
	if err == nil || !strings.Contains(err.Error(), "no column for a member of k") {
		t.Errorf("a file with rows, but no column of the pivot: got %v", err)
	}
}

func TestExplainNamesTheStagesAfterTheRollup(t *testing.T) {
	plan := sketch{facts: firms, table: query.Table{By: by("k", "y"), Pivot: "k"}}.secret(t, "")
	got, err := query.Explain(t.Context(), plan, query.Options{})
	if hide, pivot := strings.Index(got, "then      hide"), strings.Index(got, "then      pivot k"); err != nil || hide < 0 || pivot < hide {
		t.Errorf("got %s and %v", got, err)
	}
}
