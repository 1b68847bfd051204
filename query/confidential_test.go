package query_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// secret is the sketch's plan, published and reviewed, under a rule of three contributors.
func (s sketch) secret(t *testing.T, weight string) *query.Plan {
	plan := s.plan(t)
	plan.Tables[0].Publish, plan.Tables[0].Review = true, true
	plan.Confidentiality = &query.Confidentiality{Contributor: "f", Weight: weight, Rules: confidentiality.Rules{confidentiality.Frequency{Min: 3}}}
	return plan
}

// firms has one firm in a, three small ones in b and three large ones in c.
const firms = "k,f,v,w,y a,1,50,2,p b,2,10,1,p b,3,10,1,p b,4,10,1,p c,5,100,1,p c,6,100,1,p c,7,100,4,p"

func TestConfidentialResults(t *testing.T) {
	for name, test := range map[string]struct {
		sketch
		weight, published, review string
	}{
		"a sum": {
			sketch:    sketch{facts: firms},
			published: "k,v,status Total,380,safe a,,hidden b,,hidden c,300,safe",
			review:    "k,v,contributors,status Total,380,7,safe a,50,1,frequency b,30,3,secondary c,300,3,safe",
		},
		"a derived measure": {sketch: sketch{facts: firms, formula: "coalesce(sum(v) / count(), 1)", table: query.Table{By: leaves}}, published: "k,v,status a,,hidden b,10,safe c,100,safe"},
		"floats":            {sketch: sketch{facts: firms, formula: "sum(v / 4)"}, published: "k,v,status Total,95,safe a,,hidden b,,hidden c,75,safe"},
		"wide numbers": {
			sketch:    sketch{facts: firms, formula: "sum(v * 100000000000000000000)"},
			published: "k,v,status Total,38000000000000000000000,safe a,,hidden b,,hidden c,30000000000000000000000,safe",
		},
		"a count that must be able to fall": {
			sketch:    sketch{facts: "k,f a,1 a,2 b,3 c,4 c,5 c,6 d,7 d,8 d,9 d,10", formula: "count()"},
			published: "k,v,status Total,10,safe a,,hidden b,,hidden c,,hidden d,4,safe",
		},
		"a pivot": {
			sketch:    sketch{facts: firms, table: query.Table{By: by("k", "y"), Pivot: "k"}},
			published: "y,Total,a,b,c Total,380,x,x,300 p,380,x,x,300",
		},
		"targets and an empty cell": {sketch: sketch{facts: firms, targets: "k c z Total b"}, published: "k,v,status c,300,safe z,,safe Total,380,safe b,,hidden"},
		"a member that is left out": {
			sketch:    sketch{facts: firms, table: query.Table{By: []query.By{{Dimension: "k", Members: []string{"Total", "b", "c"}}}}},
			published: "k,v,status Total,380,safe b,,hidden c,300,safe",
		},
		"a parent's own facts": {
			sketch:    sketch{facts: strings.Replace(firms, "a,", "Total,", 1), k: &query.Dimension{Inner: query.Add}},
			published: "k,v,status Total,380,safe b,,hidden c,300,safe",
		},
		"what a condition leaves out": {
			sketch:    sketch{facts: firms, formula: "sum(v) + sum(v where k != 'a')", table: query.Table{By: by()}},
			published: "v,status ,hidden",
		},
		"signs": {
			sketch:    sketch{facts: strings.NewReplacer("a,", "Rent,", "b,", "Wages,", "c,", "Sales,").Replace(firms), k: &query.Dimension{Frame: accounts(t)}},
			published: "k,v,status Profit,220,safe Sales,300,safe Costs,80,safe Wages,,hidden Rent,,hidden",
		},
		"a mean that undoes the signs of its kin": {
			sketch: sketch{
				facts: strings.NewReplacer("a,", "Rent,", "b,", "Sales,", "c,", "Sales,").Replace(firms), k: &query.Dimension{Frame: accounts(t)},
				formula: "sum(V) + 0 * mean(v)", table: query.Table{By: []query.By{{Dimension: "k", Members: []string{"Profit"}}}},
			},
			published: "k,v,status Profit,,hidden",
		},
		"sampling weights": {sketch: sketch{facts: firms + " c,8,,,p"}, weight: "w", published: "k,v,status Total,730,safe a,,hidden b,,hidden c,600,safe"},
		"a weighted mean": {
			sketch: sketch{facts: "k,f,v,w a,1,10,1 a,2,20,1 a,3,50,2 a,4,,9", formula: "mean(v)"}, weight: "w",
			published: "k,v,status Total,32.5,safe a,32.5,safe",
		},
		"no facts": {sketch: sketch{facts: "k,f,v", table: query.Table{By: by()}}, published: "v,status ,safe", review: "v,contributors,status ,0,safe"},
	} {
		t.Run(name, func(t *testing.T) {
			made := run(t, test.secret(t, test.weight), query.Options{}).Tables[0]
			if got := asCSV(t, made.Result); got != test.published {
				t.Errorf("published %s\nwant %s", got, test.published)
			}
			if got := asCSV(t, made.Review); test.review != "" && got != test.review {
				t.Errorf("the review is %s\nwant %s", got, test.review)
			}
		})
	}
}

// listed leaves the intervals out.
func listed(findings []query.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("{%s %s %s}", f.Table, f.Cell, f.Problem))
	}
	return fmt.Sprint(all)
}

var leaves = []query.By{{Dimension: "k", Leaves: true}}

func TestConfidentialRefusals(t *testing.T) {
	for want, test := range map[string]struct {
		sketch
		weight string
	}{
		"max can reveal":                   {sketch: sketch{facts: firms, formula: "sum(v) - max(v)"}},
		"median or percentile":             {sketch: sketch{facts: firms, formula: "median(v)"}},
		"distinct can reveal":              {sketch: sketch{facts: firms, formula: "distinct(y)"}},
		"is the sampling weight":           {sketch{facts: firms, formula: "sum(v * W)"}, "w"},
		`"facts.w" is the sampling weight`: {sketch{facts: firms, formula: "sum(v * facts.w)"}, "w"},
		"is no sampling weight":            {sketch{facts: firms + " c,8,1,,p"}, "w"},
		"names no contributor":             {sketch: sketch{facts: firms + " c,,1,1,p"}},
		"adds a column named":              {sketch: sketch{facts: "status,f,v a,1,1", table: query.Table{By: by("status")}}},
		"its own facts":                    {sketch: sketch{facts: firms, table: query.Table{Facts: rowsOf(t, firms)}}},
	} {
		if _, err := query.Run(t.Context(), test.secret(t, test.weight), query.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// All firms less the small ones is the large firm, however the two tables write their measures.
func TestKinAreProtectedTogether(t *testing.T) {
	for _, test := range []struct{ all, small, want string }{
		{"sum(v)", "sum(V)", "hidden"},
		{"sum(v)", "sum(-v / 1000)", "hidden"},
		{"sum(round(v * 0.5, 0))", "mean(abs(coalesce(v, 0)))", "hidden"},
		{"sum(v * u)", "sum(U * v)", "hidden"},
		{"sum(v + u)", "sum(u + v)", "hidden"},
		{"sum(v) + sum(if(size < 250, v, 0))", "sum(u)", "hidden"},
		{"sum(v) + sum(if(size > 250, 0, v))", "sum(u)", "hidden"},
		{"count()", "count(v)", "hidden"},
		{"count(u)", "mean(v)", "hidden"},
		{"sum(1)", "count()", "hidden"},
		{"count() + count(gap)", "sum(u)", "hidden"}, // One count less the other is firm c.
		{"sum(v)", "sum(u)", "safe"},
		{"sum(v)", "sum(v * u)", "safe"},
		{"count(gap)", "sum(u)", "safe"},
		{"mean(gap)", "count()", "safe"},
	} {
		made := run(t, &query.Plan{
			Facts:    rowsOf(t, "f,size,v,u,gap a,5,100,1,7 b,9,100,2,8 c,20,100,3, d,900,50,4,1"),
			Measures: []query.Measure{{Name: "all", Formula: test.all}, {Name: "small", Formula: test.small}},
			Tables: []query.Table{
				{Name: "all", Measures: []string{"all"}, Publish: true},
				{Name: "small", Measures: []string{"small"}, Where: []query.Filter{{Name: "size", Max: "249"}}, Publish: true},
			},
			Confidentiality: &query.Confidentiality{Contributor: "f", Rules: confidentiality.Rules{confidentiality.Frequency{Min: 3}}},
		}, query.Options{})
		got := asCSV(t, made.Tables[0].Result) + " " + asCSV(t, made.Tables[1].Result)
		if strings.Contains(got, "hidden") != (test.want == "hidden") {
			t.Errorf("%s and %s give %s, want %s", test.all, test.small, got, test.want)
		}
	}
}

// Firm 1 is alone in a, and within b it is alone among the facts that the other table takes.
// That is no cell of either table, so firm 1 must not be able to compute b.
func TestASecondTableExemptsNoContributor(t *testing.T) {
	plan := sketch{facts: "k,f,v,y a,1,50,p b,1,10,q b,2,900,p b,3,10,p c,4,100,q c,5,100,q c,6,100,q c,7,90,p c,8,90,p c,9,90,p"}.secret(t, "")
	plan.Confidentiality.Rules = confidentiality.Rules{confidentiality.Dominance{N: 1, K: decimal.New(95, 0)}}
	plan.Tables = append(plan.Tables, query.Table{Name: "q", Where: []query.Filter{{Name: "y", Values: []string{"q"}}}, Review: true})
	const want = "k,v,status Total,1540,safe a,,hidden b,,hidden c,,hidden"
	if got := asCSV(t, run(t, plan, query.Options{}).Tables[0].Result); got != want {
		t.Errorf("published %s\nwant %s", got, want)
	}
}

// The fiscal year 2022/23 less the year 2022 is one firm.
func TestTwoDimensionsOverOneColumn(t *testing.T) {
	plan := &query.Plan{
		Facts: rowsOf(t, "f,v,day a,100,2022-05-01 b,100,2022-05-01 c,100,2022-05-01 d,57,2023-02-01 e,90,2023-05-01 f,90,2023-05-01 g,90,2023-05-01"),
		Dimensions: []query.Dimension{
			{Name: "year", Column: "day", Calendar: []string{"year"}},
			{Name: "fiscal", Column: "day", Calendar: []string{"year"}, YearStarts: 4},
		},
		Measures:        []query.Measure{{Name: "v", Formula: "sum(v)"}},
		Tables:          []query.Table{{Name: "year", By: by("year"), Publish: true}, {Name: "fiscal", By: by("fiscal"), Publish: true}},
		Confidentiality: &query.Confidentiality{Contributor: "f", Rules: confidentiality.Rules{confidentiality.Frequency{Min: 3}}},
	}
	made := run(t, plan, query.Options{})
	if got := asCSV(t, made.Tables[0].Result) + " " + asCSV(t, made.Tables[1].Result); strings.Count(got, "hidden") != 2 {
		t.Errorf("published %s, want the years of one table hidden", got)
	}
	published := map[string]source.Source{"year": rowsOf(t, "year,v 2022,300 2023,327"), "fiscal": rowsOf(t, "fiscal,v 2022/23,357 2023/24,270")}
	findings, err := query.Audit(t.Context(), plan, published, query.Options{})
	if got := listed(findings); err != nil || got != "[{year year=2023, fiscal=2022/23 sum(v) can be computed}]" {
		t.Errorf("the audit finds %s, %v", got, err)
	}
}

func TestAuditTellsADimensionFromAMemberOfThePivot(t *testing.T) {
	plan := sketch{facts: "k,y,f,v Y,2024,1,5", table: query.Table{By: by("k", "y"), Pivot: "k"}}.secret(t, "")
	findings, err := query.Audit(t.Context(), plan, map[string]source.Source{"t": rowsOf(t, "y,Total,Y 2024,x,x")}, query.Options{})
	if err != nil || len(findings) > 0 {
		t.Errorf("got %v, %v", findings, err)
	}
}

func TestAReviewAlonePublishesNothing(t *testing.T) {
	plan := sketch{facts: firms}.secret(t, "")
	plan.Tables[0].Publish = false
	made := run(t, plan, query.Options{}).Tables[0]
	if got := asCSV(t, made.Review); made.Result != nil || strings.Contains(got, "secondary") || !strings.Contains(got, "a,50,1,frequency") {
		t.Errorf("got the result %v and the review %s", made.Result, got)
	}
}

// Total less domestic is firm 1's exports in a, and in b nobody has any.
func TestAReviewAloneTestsRelatedMeasures(t *testing.T) {
	for _, formula := range []string{"sum(v) - sum(w)", "sum(w) / sum(v)"} {
		plan := sketch{facts: "k,f,v,w a,1,9,5 a,2,7,7 a,3,8,8 b,4,5,5 b,5,5,5 b,6,5,5", formula: formula}.secret(t, "")
		plan.Tables[0].Publish = false
		if got := asCSV(t, run(t, plan, query.Options{}).Tables[0].Review); strings.Count(got, "frequency") != 2 || !strings.HasSuffix(got, "safe") {
			t.Errorf("%s gives %s", formula, got)
		}
	}
}

// A credit note must not hide that w is a part of v on every fact.
func TestACreditNoteLeavesADifferenceTested(t *testing.T) {
	plan := sketch{facts: "k,f,v,w a,1,-100,0 a,1,200,150 a,2,70,70 a,3,80,80", formula: "sum(w) / sum(v)", table: query.Table{By: leaves}}.secret(t, "")
	if got := asCSV(t, run(t, plan, query.Options{}).Tables[0].Result); got != "k,v,status a,,hidden" {
		t.Errorf("published %s", got)
	}
}

func TestAudit(t *testing.T) {
	for published, want := range map[string]string{
		"k,v Total,380 a, b,x c,300":    "[]",
		"k,v Total,380 c,300":           "[]",
		"k,v Total,380 a, b,30 c,300":   "[{t k=a sum(v) can be computed}]",
		"k,v a,50":                      "[{t k=a sum(v) is published}]",
		"y,Total,a,b,c p,380,x,x,300":   "[]",
		"y,Total,a,b,c p,380,x,30,300":  "[{t k=a, y=Total sum(v) can be computed} {t k=a, y=p sum(v) can be computed}]",
		"k,v Total,380 a, bee,30 c,300": "bee",
	} {
		s := sketch{facts: firms}
		if published[0] == 'y' {
			s.table = query.Table{By: by("k", "y"), Pivot: "k"}
		}
		findings, err := query.Audit(t.Context(), s.secret(t, ""), map[string]source.Source{"t": rowsOf(t, published)}, query.Options{})
		if got := listed(findings); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", published, got, err, want)
		}
	}
}

// Linked tables of several measures get one pattern whatever the options, and it passes the audit.
func TestRandomConfidentialPlans(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 4))
		var facts strings.Builder
		facts.WriteString("a,b,c,f,v,u")
		for range 40 + r.IntN(200) {
			fmt.Fprintf(&facts, " %d,%d,%d,f%d,%d,%d.5", r.IntN(5), r.IntN(1+r.IntN(6)), r.IntN(3), r.IntN(90), r.IntN(1+r.IntN(1000)), r.IntN(20)-int(seed%2)*10)
		}
		plan := &query.Plan{
			Facts:    rowsOf(t, facts.String()),
			Measures: []query.Measure{{Name: "v", Formula: "sum(v)"}, {Name: "u", Formula: "mean(u)"}, {Name: "n", Formula: "count(where v > 100)"}},
			Tables: []query.Table{
				{Name: "ab", By: by("a", "b"), Publish: true},
				{Name: "bc", By: by("b", "c"), Measures: []string{"v"}, Where: []query.Filter{{Name: "u", Max: "15"}}, Pivot: "b", Publish: true},
			},
			Confidentiality: &query.Confidentiality{
				Contributor: []string{"f", query.EachRow}[seed/2%2],
				Rules:       confidentiality.Rules{confidentiality.Frequency{Min: 3}, confidentiality.Dominance{N: 1, K: decimal.New(75, 0)}},
			},
		}
		one, other := run(t, plan, query.Options{Threads: 1}), run(t, plan, query.Options{Threads: 4, Strategy: "prune"})
		published := map[string]source.Source{}
		for i, table := range plan.Tables {
			rows := asCSV(t, one.Tables[i].Result)
			if published[table.Name] = rowsOf(t, rows); rows != asCSV(t, other.Tables[i].Result) {
				t.Fatalf("seed %d: the options change table %s", seed, table.Name)
			}
		}
		if findings, err := query.Audit(t.Context(), plan, published, query.Options{}); err != nil || len(findings) > 0 {
			t.Fatalf("seed %d: the audit finds %v, %v", seed, findings, err)
		}
	}
}

func TestATableThatAsksForNothingIsPublished(t *testing.T) {
	plan := sketch{facts: firms}.secret(t, "")
	plan.Tables[0].Publish, plan.Tables[0].Review = false, false
	made := run(t, plan, query.Options{}).Tables[0]
	if got := asCSV(t, made.Result); made.Review != nil || !strings.Contains(got, "a,,hidden") || !strings.Contains(got, "c,300,safe") {
		t.Errorf("got the review %v and the result %s", made.Review, got)
	}
}

func TestAuditTakesAPivotOfNoFacts(t *testing.T) {
	plan := sketch{facts: "k,y,f,v", table: query.Table{By: by("k", "y"), Pivot: "k"}}.secret(t, "")
	written := strings.TrimSpace(asCSV(t, run(t, plan, query.Options{}).Tables[0].Result))
	findings, err := query.Audit(t.Context(), plan, map[string]source.Source{"t": rowsOf(t, written)}, query.Options{})
	if err != nil || len(findings) > 0 {
		t.Errorf("%q: got %v, %v", written, findings, err)
	}
}
