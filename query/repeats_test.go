package query_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// answer is the first table as CSV, or the error of the run.
func answer(t *testing.T, plan *query.Plan, options query.Options) string {
	outcome, err := query.Run(t.Context(), plan, options)
	if err != nil {
		return "error: " + err.Error()
	}
	defer outcome.Close()
	return asCSV(t, outcome.Tables[0].Result)
}

func expectAnswer(t *testing.T, name string, plan *query.Plan, want string) {
	t.Helper()
	got := answer(t, plan, query.Options{})
	words, isError := strings.CutPrefix(want, "error: ")
	for word := range strings.SplitSeq(words, " … ") {
		if isError != strings.HasPrefix(got, "error: ") || !strings.Contains(got, word) || !isError && got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPer(t *testing.T) {
	const orders = "k,o,s,v a,1,x,5 b,1,x,5.0 a,2,x,7 a,2,y,7 b,3,y,"
	whole, weighted := query.Table{By: by()}, &query.Dimension{Frame: accounts(t)}
	for name, c := range map[string]struct {
		sketch
		want string
	}{
		"a sum":                 {sketch{facts: orders, formula: "sum(v per o)"}, "k,v Total,12.0 a,12.0 b,5.0"},
		"a key of two columns":  {sketch{facts: orders, formula: "sum(v per (o, s))", table: whole}, "v 19.0"},
		"each row":              {sketch{facts: orders, formula: "sum(v per row()) - sum(v)", table: whole}, "v 0.0"},
		"a condition":           {sketch{facts: orders, formula: "sum(v per o where s = 'y') + sum(v where k = 'b' per o)", table: whole}, "v 12.0"},
		"a column named per":    {sketch{facts: "per,v 1,2 1,2", formula: "sum(v per per) + sum(per)", table: whole}, "v 4"},
		"one weight":            {sketch{facts: "k,o,v Sales,1,9 Wages,2,4 Rent,2,4", formula: "sum(v per o)", k: weighted, table: whole}, "v 5"},
		"a mean has no weights": {sketch{facts: "k,o,v Sales,1,9 Rent,1,9 Rent,2,3", formula: "mean(v per o)", k: weighted, table: whole}, "v 6"},
		"two weights":           {sketch{facts: "k,o,v Sales,1,9 Rent,1,9", formula: "sum(v per o)", k: weighted}, "error: two weights"},
		"two values":            {sketch{facts: orders + " b,4,x,1 b,2,x,8", formula: "sum(v per o)"}, "error: facts.csv:8 … the 7 of an earlier fact with the same o"},
		"an empty key":          {sketch{facts: orders + " a,,x, a,,x,1", formula: "sum(v per o)"}, "error: facts.csv:8 … empty"},
		"a count":               {sketch{facts: orders, formula: "count(v per o)"}, "error: distinct("},
		"a plain function":      {sketch{facts: orders, formula: "sum(abs(v per o))"}, "error: abs takes no per"},
	} {
		expectAnswer(t, name, c.plan(t), c.want)
	}
}

func TestALookUpsValueIsNotRepeated(t *testing.T) {
	const refusal = "error: sum(items.stock per items.id) … sum(items.stock per row())"
	for name, c := range map[string]struct {
		sketch
		many bool
		want string
	}{
		"two facts in a cell":      {sketch{formula: "sum(items.stock)"}, false, refusal},
		"a plain name, in a mean":  {sketch{formula: "mean(2 * stock)"}, false, "error: per items.id"},
		"one in each cell":         {sketch{formula: "sum(items.stock)", table: query.Table{By: leaves}}, false, "k,v x,70 y,50"},
		"a condition leaves one":   {sketch{formula: "sum(items.stock where k = 'x')", table: query.Table{By: by()}}, false, "v 70"},
		"with a column of facts":   {sketch{formula: "sum(items.stock * n)", table: query.Table{By: by()}}, false, "v 170"},
		"a maximum":                {sketch{formula: "max(items.stock)", table: query.Table{By: by()}}, false, "v 50"},
		"a join that is no lookup": {sketch{formula: "sum(items.stock)", table: query.Table{By: by()}}, true, "v 120"},
	} {
		c.facts = "k,item,n x,a,1 y,a,2 x,b,1"
		plan := c.plan(t)
		items := join.Join{Name: "items", Source: rowsOf(t, "id,stock a,50 b,20"), On: []join.Equality{{Left: "facts.item", Right: "items.id"}}, Many: c.many}
		var err error
		if plan.Facts, err = join.New(plan.Facts, []join.Join{items}); err != nil {
			t.Fatal(err)
		}
		expectAnswer(t, name, plan, c.want)
	}
}

func TestUnits(t *testing.T) {
	const money = "k,Currency,amount,pieces a,EUR,1,1 a,JPY,200,1 b,EUR,2,1 b,JPY,,1"
	const mixed = "error: \"EUR\" and \"JPY\" … additive"
	whole := query.Table{By: by()}
	apart := &query.Dimension{Column: "currency", Additive: new(false)}
	for name, c := range map[string]struct {
		sketch
		want string
	}{
		"an amount":              {sketch{facts: money, formula: "sum(amount)"}, mixed},
		"a median":               {sketch{facts: money, formula: "median(amount)"}, mixed},
		"no amount":              {sketch{facts: money, formula: "sum(pieces) + count(amount) + sum(2 * amount)", table: whole}, "v 413"},
		"a price under a unit":   {sketch{facts: "unit,price kg,1 l,2", formula: "sum(price)", table: whole}, "v 3"},
		"a cell of one currency": {sketch{facts: money, formula: "max(amount)", table: query.Table{By: []query.By{{Dimension: "k", Members: []string{"b"}}}}}, "k,v b,2"},
		"a condition":            {sketch{facts: money, formula: "sum(amount where currency = 'EUR')", table: whole}, "v 3"},
		"a filter":               {sketch{facts: money, formula: "sum(amount)", table: where(query.Filter{Name: "currency", Values: []string{"JPY"}})}, "v 200"},
		"its root is written":    {sketch{facts: money, formula: "sum(amount)", table: query.Table{By: by("Currency")}}, mixed},
		"it may be added":        {sketch{facts: money, formula: "sum(amount)", k: &query.Dimension{Column: "currency", Additive: new(true)}, table: whole}, "v 203"},
		"it has no total":        {sketch{facts: money, formula: "sum(amount)", k: apart}, "k,v EUR,3 JPY,200"},
		"not for any sum":        {sketch{facts: money, formula: "sum(pieces)", k: apart, table: whole}, mixed},
		"but for counts":         {sketch{facts: money, formula: "count() + distinct(amount)", k: apart, table: whole}, "v 7"},
		"nor as a target":        {sketch{facts: money, formula: "sum(amount)", k: apart, targets: "k EUR Total"}, "error: facts.csv:3 … has no row"},
	} {
		expectAnswer(t, name, c.plan(t), c.want)
	}
	plan := sketch{table: whole}.plan(t)
	plan.Facts = combine.Unpivot(rowsOf(t, "unit,2023,2024 Mt,1,2 K,3,4"), combine.Unpivoting{From: "2023", Value: "v"})
	expectAnswer(t, "an unpivoted column", plan, "error: \"K\" and \"Mt\"")
	plan = sketch{formula: "sum(amount)", table: whole}.plan(t)
	plan.Facts = combine.Concat(rowsOf(t, "amount 1"), rowsOf(t, "scenario,amount Budget,2"))
	expectAnswer(t, "a file without the column", plan, "error: \"Budget\" and \"(blank)\"")
}

func TestCurrencySigns(t *testing.T) {
	const refusal = "error: second currency sign"
	with := func(rows string, formulas ...string) source.Source {
		var columns []expr.Definition
		for _, written := range formulas {
			name, formula, _ := strings.Cut(written, ": ")
			columns = append(columns, expr.Definition{Name: name, Formula: formula})
		}
		src, err := expr.Derive(rowsOf(t, rows), columns)
		if err != nil {
			t.Fatal(err)
		}
		return src
	}
	for name, c := range map[string]struct {
		facts         source.Source
		formula, want string
	}{
		"a rate":                  {combine.Concat(with("p $2", "rate: 1"), with("p £4", "rate: 1.5")), "sum(p * rate)", "v 8.0"},
		"in one file":             {with("p,fx $2,1 £4,0.5"), "sum(p / fx)", "v 10"},
		"in a column":             {with("p,fx $2,1 £4,2", "usd: p * fx"), "sum(usd)", "v 10"},
		"a number":                {combine.Concat(with("p $2", "usd: p"), with("p £4", "usd: p * 1.5")), "sum(usd)", "v 8.0"},
		"the same number":         {combine.Concat(with("p $2", "gross: p * 1.5"), with("p £4", "gross: p * 1.5")), "sum(gross)", refusal},
		"a quantity":              {combine.Concat(with("p,n $2,1"), with("p,n £4,2")), "sum(p * n)", refusal},
		"a tax":                   {with("p,tax_rate $2,1 £4,2"), "sum(p * `tax rate`)", refusal},
		"one measure unconverted": {with("p,rate $2,1 £4,2"), "sum(p * rate) - sum(p)", refusal},
		"under two headings":      {combine.Unpivot(with("Jan,Feb $2,£4"), combine.Unpivoting{From: "Jan"}), "sum(value)", refusal},
	} {
		plan := sketch{formula: c.formula, table: query.Table{By: by()}}.plan(t)
		plan.Facts = c.facts
		expectAnswer(t, name, plan, c.want)
	}
}

// A line is a fact of the model: a line of an order, whose shipping is in the order's unit.
type line struct {
	account, shop string
	order         int
}

func shippingOf(order int) int64 { return int64(order*order%17 - 3) }

func unitOf(order int) string { return []string{"kg", "kg", "kg", "l"}[order%4] }

// modelOfPer works out a cell order by order: sum + 1000 * mean + 1000000 * median.
func modelOfPer(lines []line, weights map[string]int64, shop string) (value *big.Rat, problem string) {
	weightOf, units := map[int]int64{}, map[string]bool{}
	for _, l := range lines {
		if weights[l.account] == 0 || shop != "Total" && l.shop != shop {
			continue
		}
		if weightOf[l.order] == -weights[l.account] {
			problem = "two weights"
		}
		weightOf[l.order], units[unitOf(l.order)] = weights[l.account], true
	}
	if len(units) > 1 {
		problem = "additive: false"
	}
	if len(weightOf) == 0 {
		return nil, ""
	}
	var values []int64
	var sum, plain int64
	for order, weight := range weightOf {
		values = append(values, shippingOf(order))
		sum += weight * shippingOf(order)
		plain += shippingOf(order)
	}
	slices.Sort(values)
	n := len(values)
	value = big.NewRat(sum+500000*(values[(n-1)/2]+values[n/2]), 1)
	return value.Add(value, big.NewRat(1000*plain, int64(n))), problem
}

func TestPerAndAdditiveAgainstAModel(t *testing.T) {
	under := map[string]map[string]int64{"Profit": {"Sales": 1, "Wages": -1, "Rent": -1}, "Costs": {"Wages": 1, "Rent": 1}, "Rent": {"Rent": 1}}
	outcomes := map[string]int{}
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 13))
		lines, facts := make([]line, 1+r.IntN(12)), "k,shop,o,measure,v"
		for i := range lines {
			l := line{pick(r, "Sales", "Wages", "Rent", "Rent"), pick(r, "a", "b"), r.IntN(3 + int(seed%4))}
			lines[i] = l
			facts += fmt.Sprintf(" %s,%s,%d,%s,%d", l.account, l.shop, l.order, unitOf(l.order), shippingOf(l.order))
		}
		account, shop := pick(r, "Profit", "Costs", "Rent"), pick(r, "Total", lines[0].shop)
		plan := sketch{
			facts: facts, k: &query.Dimension{Frame: accounts(t)}, table: query.Table{By: by("k", "shop")}, targets: "k,shop " + account + "," + shop,
			formula: "round(sum(v per o) + 1000 * mean(v per o) + 1000000 * median(v per o), 3)",
		}.plan(t)
		plan.Dimensions = append(plan.Dimensions, query.Dimension{Name: "measure", Additive: new(false)})
		got := answer(t, plan, query.Options{Threads: 1 + r.IntN(3), Memory: pick[int64](r, 0, 1), Strategy: pick(r, rollup.Auto, rollup.Sweep, rollup.Push)})
		value, want := modelOfPer(lines, under[account], shop)
		outcomes[want]++
		isRight := want != "" && strings.Contains(got, want)
		if want == "" {
			want = "k,shop,v " + account + "," + shop + ","
			if value != nil {
				want += value.FloatString(3)
			}
			isRight = got == want
		}
		if !isRight {
			t.Fatalf("seed %d: %s\ngot %s, want %s", seed, facts, got, want)
		}
	}
	if len(outcomes) < 3 {
		t.Errorf("some outcome never came up: %v", outcomes)
	}
}
