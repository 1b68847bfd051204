package job

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
)

// failureOf runs a job on one thread and on several, and returns the error that both give, or "".
func failureOf(t *testing.T, job string, files ...string) string {
	t.Helper()
	inFolder(t, append([]string{"job.yaml", job}, files...)...)
	j, err := Load("job.yaml")
	must(t, err)
	var failures [2]string
	for i, threads := range []int{1, 3} {
		if _, err := j.Run(t.Context(), Options{Options: query.Options{Threads: threads}, Stdout: io.Discard}); err != nil {
			failures[i] = err.Error()
		}
	}
	if failures[0] != failures[1] {
		t.Errorf("one thread gives %q, and three %q", failures[0], failures[1])
	}
	return failures[0]
}

func expectMessage(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got the error %q, want %q", got, want)
	}
}

const bySex = "sex,town,v\nF,a,4121\nF,b,977\nF,c,15230\nF,d,2604\nM,a,3988\nM,b,1012\nM,c,14876\nM,d,2551\nT,a,8109\nT,b,1990\nT,c,30106\nT,d,5155\n"

func TestOnlyAWrittenCellThatAddsATotalStopsAJob(t *testing.T) {
	const byLand = "land,year,v\nNord,1,7\nSüd,1,5\nSUMME:,1,12\n"
	for name, c := range map[string]struct{ facts, rest, want string }{
		"rounded":                {bySex, "tables: {t: {by: [sex, town]}}", "sex: {total: T, inner: drop}"},
		"leaves":                 {bySex, "tables: {t: {by: {sex: leaves, town: all}}}", ""},
		"another table":          {bySex, "tables: {t: {by: {sex: leaves, town: all}}, u: {by: [town]}}", "total: T"},
		"filtered":               {bySex, "tables: {t: {by: [sex, town], where: {sex: {not: T}}}}", ""},
		"targets":                {bySex, "tables: {t: {by: [sex, town], targets: leaves.csv}}", ""},
		"target at a root":       {bySex, "tables: {t: {by: [sex, town], targets: root.csv}}", "total: T"},
		"declared":               {bySex, "dimensions: {sex: {hierarchy: {tree: {All: [F, M, T]}}}}\ntables: {t: {by: [sex, town]}}", "where: sex <> 'T'"},
		"never added":            {bySex, "dimensions: {sex: {additive: false}}\ntables: {t: {by: [sex, town]}}", ""},
		"word":                   {byLand, "tables: {t: {by: [land]}}", "land: {inner: drop}"},
		"word at leaves":         {byLand, "tables: {t: {by: {land: leaves}}}", ""},
		"word not shown":         {"land,v\nNord,7\n_T,9\n", "dimensions: {land: {}}\ntables: {t: {by: []}}", "land: {inner: rest}"},
		"word dropped":           {byLand, "dimensions: {land: {inner: drop}}\ntables: {t: {by: [land]}}", ""},
		"word alone":             {"land,year,v\nNord,1,7\nGesamt,2,9\n", "tables: {t: {by: {land: all, year: leaves}}}", ""},
		"word in a level":        {"a,b,v\nx,p,1\nx,q,5\nx,Subtotal,6\ny,p,2\n", "dimensions: {k: {levels: [a, b]}}\ntables: {t: {by: [k]}}", "f.csv:4"},
		"word in a path":         {"k,v\nx:p,1\nx:q,5\nx:合計,6\n", "dimensions: {k: {separator: ':'}}\ntables: {t: {by: [k]}}", "k: {inner: drop}"},
		"a small world":          {"k,v\nWorld,4\nSport,5\nLocal,2\n", "tables: {t: {by: [k]}}", ""},
		"all beside one":         {"k,v\nAll,9\nSome,5\n", "tables: {t: {by: [k]}}", ""},
		"unlabelled footer":      {"k,v\na,1012.5\nb,403.25\nc,77.1\n,1492.85\n", "tables: {t: {by: []}}", "where: k <> ''"},
		"footer with Sum":        {"k,v\na,1012.5\nb,403.25\nSum,1415.75\n", "tables: {t: {by: [k]}}", "f.csv:4"},
		"footer with a word":     {"k,v\na,1121\nb,2353\nTotal revenue,3474\n", "tables: {t: {by: []}}", "f.csv:4"},
		"small blank":            {"k,v\na,1\nb,2\n,3\n", "tables: {t: {by: [k]}}", ""},
		"a total without a name": {strings.ReplaceAll(bySex, "T,", ","), "tables: {t: {by: [sex, town]}}", "where: sex <> ''"},
		"round amounts":          {"k,v\na,100\nb,200\nc,300\nd,500\ne,700\nf,1200\n", "tables: {t: {by: [k]}}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := failureOf(t, "facts: f.csv\nmeasures: {v: sum(v)}\n"+c.rest, "f.csv", c.facts, "leaves.csv", "sex,town\nT,Total\n", "root.csv", "sex,town\nTotal,b\n")
			expectMessage(t, got, c.want)
		})
	}
}

func TestAFooterIsFoundInAFileOfAnyLength(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var long strings.Builder
	sum := 0
	for range 150_000 {
		amount := 1 + r.IntN(9)
		sum += amount
		fmt.Fprintf(&long, "item %d,%d\n", r.IntN(50), amount)
	}
	const rest = "\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}"
	for name, c := range map[string]struct{ facts, long, want string }{
		"none":          {"long.csv", long.String(), ""},
		"without words": {"long.csv", fmt.Sprintf("%s,%d\n", &long, sum), "long.csv:150002: "},
		"with a word":   {"long.csv", fmt.Sprintf("%sTotal,%d\n", &long, sum), "where: k <> 'Total'"},
		"at the top":    {"long.csv", fmt.Sprintf("Everything,%d\n%s", sum, &long), "long.csv:2: "},
		"second file":   {"[long.csv, short.csv]", long.String(), "short.csv:4: "},
		"exempt file":   {"[long.csv, {path: short.csv, has_totals: false}]", long.String(), ""},
		"other exempt":  {"[{path: long.csv, has_totals: false}, short.csv]", long.String(), "short.csv:4: "},
	} {
		t.Run(name, func(t *testing.T) {
			expectMessage(t, failureOf(t, "facts: "+c.facts+rest, "long.csv", "k,v\n"+c.long, "short.csv", "k,v\na,1\nb,2\nTotal,3\n"), c.want)
		})
	}
}

func TestAFileMayBeTheTotalOfTheOthers(t *testing.T) {
	for name, c := range map[string]struct{ keys, by, total, want string }{
		"added":      {"", "[k]", "a,42\nb,30\n", "where: file() <> 'totals'"},
		"mended":     {", where: file() <> 'totals'", "[k]", "a,42\nb,30\n", ""},
		"kept apart": {", columns: {f: file()}", "{f: leaves}", "a,42\nb,30\n", ""},
		"a firm":     {"", "[k]", "a,42\nb,31\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			job := fmt.Sprintf("facts: {path: '*.csv'%s}\nmeasures: {v: sum(v)}\ntables: {t: {by: %s}}", c.keys, c.by)
			expectMessage(t, failureOf(t, job, "east.csv", "k,v\na,11\nb,23\n", "west.csv", "k,v\na,31\nb,7\n", "totals.csv", "k,v\n"+c.total), c.want)
		})
	}
}

func TestFilesOfOneEntryAreToldApartInAList(t *testing.T) {
	const job = "facts: [{path: 'a*.csv', columns: {w: v}}, {path: b.csv, columns: {w: v}}]\nmeasures: {w: sum(w)}\ntables: {t: {by: []}}"
	got := failureOf(t, job, "a1.csv", "k,v\nx,5\ny,9\nz,2\n", "a2.csv", "k,v\nx,1\ny,2\nTotal,3\n", "b.csv", "k,v\nx,1\n")
	expectMessage(t, got, "a2.csv:4: ")
}

func TestTheOfferedWhereKeepsTheSourcesOwn(t *testing.T) {
	const facts = "k,v\na,1121\nmemo,9\nb,2353\nTotal revenue,3474\n"
	const rest = "\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}"
	const mended = "where: k <> 'Total revenue' and (k <> 'memo' or v < 0)"
	expectMessage(t, failureOf(t, "facts:\n  path: f.csv\n  where: k <> 'memo' or v < 0"+rest, "f.csv", facts), mended)
	expectMessage(t, failureOf(t, "facts:\n  path: f.csv\n  "+mended+rest, "f.csv", facts), "")
}

func TestAPaymentIsNoTotalOfItsBill(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	ledger, unpaid := "account,debit,credit\n", "account,debit,credit\n"
	for range 30 {
		goods, post := 1000+r.IntN(90000), 1000+r.IntN(9000)
		bill := fmt.Sprintf("Goods,%d,\nPost,%d,\nCreditors,%d,\n", goods, post, goods+post)
		unpaid += bill
		ledger += bill + fmt.Sprintf("Bank,,%d\n", goods+post)
	}
	const job = "facts: f.csv\nmeasures: {v: sum(debit)}\ntables: {t: {by: [account]}}"
	expectMessage(t, failureOf(t, job, "f.csv", ledger), "")
	expectMessage(t, failureOf(t, job, "f.csv", unpaid), "account: {total: Creditors, inner: drop}")
}

func TestWhatReportedTotalsRefuse(t *testing.T) {
	const energy = "region,item,kind,year,v\nEU,Energy,sum,1,100\nEU,Energy:Coal,line,1,60\nEU,Energy:Gas,line,1,40\nUS,Energy,sum,1,500\nUS,Food,line,1,2\n"
	for name, c := range map[string]struct{ inner, more, measure, rest, want string }{
		"lost":             {"drop", "", "sum(v)", "{by: [region, item]}", `f.csv:5: "Energy" is a total in item, but has no parts where region is "US"`},
		"lost elsewhere":   {"drop", "", "sum(v)", "{by: [item]}, u: {by: [region]}", "item: {inner: rest}"},
		"filtered out":     {"drop", "", "sum(v)", "{by: [region, item], where: {region: EU}}", ""},
		"parts not shown":  {"drop", "", "sum(v)", "{by: [region, item], where: {region: EU, item: {not: [Energy:Coal, Energy:Gas]}}}", ""},
		"listed":           {"drop", "", "sum(v)", "{by: [region, item], check: {output: d.csv}}", ""},
		"tolerated":        {"drop", "", "sum(v)", "{by: [region, item], check: {output: d.csv, tolerance: 900}}", "f.csv:5"},
		"unwanted and bad": {"drop", "JP,Food,line,1,x\n", "sum(v)", "{by: [region, item], where: {region: EU}}", ""},
		"two totals":       {"rest", "EU,Energy,sum,2,7\n", "sum(v)", "{by: [region, item]}", "f.csv:7: there are two totals"},
		"one after where":  {"rest", "EU,Energy,sum,2,7\n", "sum(v where year = 1)", "{by: [region, item]}", ""},
		"a mark":           {"rest", "", "sum(v)", "{by: [region, item, kind]}", "dimension kind only marks the totals"},
		"entangled":        {"rest", "", "sum(v where item = 'Food' or year = 1)", "{by: [region, item]}", "outermost if"},
		"per":              {"rest", "", "sum(v per year)", "{by: [region, item]}", "belongs to no key"},
		"confidential":     {"rest", "", "sum(v)", "{by: [item]}}\nconfidentiality: {contributor: row(), min_contributors: 2", "does not go with confidentiality"},
	} {
		t.Run(name, func(t *testing.T) {
			job := fmt.Sprintf("facts: f.csv\ndimensions: {item: {separator: ':', inner: %s}}\nmeasures: {v: %q}\ntables: {t: %s}", c.inner, c.measure, c.rest)
			expectMessage(t, failureOf(t, job, "f.csv", energy+c.more), c.want)
		})
	}
}

func TestRemaindersKeepTheirUnitsApart(t *testing.T) {
	const job = "facts: f.csv\ndimensions: {item: {inner: rest}}\nmeasures: {v: sum(amount)}\ntables: {t: {by: [region, item]}}"
	got := failureOf(t, job, "f.csv", "region,item,currency,amount\nEU,Coal,EUR,6\nEU,Total,EUR,9\nUS,Total,USD,5\n")
	expectMessage(t, got, "additive")
}

func TestTheFixComesAsData(t *testing.T) {
	inFolder(t, "job.yaml", "facts: f.csv\nmeasures: {v: sum(v)}\ntables: {t: {by: [sex, town]}}", "f.csv", bySex)
	j, err := Load("job.yaml")
	must(t, err)
	_, err = j.Run(t.Context(), Options{Stdout: io.Discard})
	total, ok := errors.AsType[*query.TotalError](err)
	if !ok || total.Fix != (query.TotalFix{Dimension: "sex", Total: "T", Inner: "drop"}) {
		t.Errorf("got %v", err)
	}
}

// Where cells are empty, a fact's position in its line says nothing of its column.
func TestATotalIsFoundDownAColumnOfRaggedRows(t *testing.T) {
	const facts = "k,2023,2024\na,,412137.37\nb,5,97702.02\nc,,1523091.91\nd,7,260448.48\ne,,38815.15\nf,2,705066.66\ng,,3037261.59\n"
	const job = "facts: {path: f.csv, unpivot: {from: 2023, name: year, value: v}}\nmeasures: {v: sum(v)}\ntables: {t: {by: {k: all, year: leaves}}}"
	expectMessage(t, failureOf(t, job, "f.csv", facts), "f.csv:8")
}

func TestUnitsAreJudgedInTheCellsThatAnAggregateReads(t *testing.T) {
	const facts = "month,scenario,ccy,k,amount,pieces\n2026-01,A,EUR,x,100,1\n2026-01,B,EUR,x,120,2\n2026-02,A,JPY,x,5000,4\n"
	const dimensions = "p: {column: month, calendar: [year, month]}, scenario: {additive: false}"
	for name, c := range map[string]struct{ measure, table, printed, failure string }{
		"two scenarios":       {"at(sum(amount), scenario, 'A') - at(sum(amount), scenario, 'B')", "by: [k], where: {p: 2026-01}", "k,m\nTotal,-20\nx,-20\n", ""},
		"one beside its own":  {"at(sum(amount), scenario, 'A') - sum(amount)", "by: [k], where: {p: 2026-01}", "", `"A" and "B"`},
		"at their root":       {"at(sum(amount), scenario, 'Total')", "by: [scenario], where: {p: 2026-01}", "", `"A" and "B"`},
		"a window of another": {"sum(amount) + to_date(sum(pieces))", "by: {p: leaves}, where: {scenario: A}", "p,m\n2026-01,101\n2026-02,5005\n", ""},
		"its own window":      {"to_date(sum(amount))", "by: {p: leaves}, where: {scenario: A}", "", `"EUR" and "JPY"`},
		"a share of all":      {"sum(amount) / total(sum(amount), ccy)", "by: {ccy: leaves}, where: {scenario: A}", "", `"EUR" and "JPY"`},
	} {
		t.Run(name, func(t *testing.T) {
			job := fmt.Sprintf("facts: f.csv\ndimensions: {%s}\nmeasures: {m: %q}\ntables: {t: {%s}}", dimensions, c.measure, c.table)
			expectMessage(t, failureOf(t, job, "f.csv", facts), c.failure)
			if c.failure == "" {
				expectPrinted(t, c.printed)
			}
		})
	}
}

func TestTotalsAreSoughtInTheCellsThatFunctionsRead(t *testing.T) {
	const found, share = "sex: {total: T, inner: drop}", "round(sum(v) / at(sum(v), sex, 'T'), 2)"
	for name, c := range map[string]struct{ measure, table, printed, failure string }{
		"a share of the root":   {"sum(v) / total(sum(v), sex)", "by: {sex: leaves, town: leaves}", "", found},
		"a share of the parent": {"sum(v) / parent(sum(v), sex)", "by: {sex: leaves, town: leaves}", "", found},
		"a share at a target":   {"sum(v) / total(sum(v), sex)", "by: [sex, town], targets: t.csv", "", found},
		"beside its own cell":   {share, "by: [town]", "", found},
		"a share of the total":  {share, "by: {town: {members: [b]}}, where: {sex: F}", "town,m\nb,0.49\n", ""},
		"shares of the total":   {share, "by: {sex: all, town: {members: [b]}}, where: {sex: {not: T}}", "sex,town,m\nTotal,b,1.00\nF,b,0.49\nM,b,0.51\n", ""},
		"two members":           {"at(sum(v), sex, 'M') - at(sum(v), sex, 'F')", "by: {town: {members: [b]}}", "town,m\nb,35\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			job := fmt.Sprintf("facts: f.csv\nmeasures: {m: %q}\ntables: {t: {%s}}", c.measure, c.table)
			expectMessage(t, failureOf(t, job, "f.csv", bySex, "t.csv", "sex,town\nF,a\n"), c.failure)
			if c.failure == "" {
				expectPrinted(t, c.printed)
			}
		})
	}
}

func TestTheOfferedWhereLeavesNothingToCountTwice(t *testing.T) {
	for name, c := range map[string]struct{ facts, where, sum string }{
		"totals of totals": {"mark,k,v\n,a,1317.42\n,b,205.11\n*,ab,1522.53\n,c,977.19\n,d,3120.08\n*,cd,4097.27\n,e,811.35\n*,e,811.35\n,f,64.90\n,g,702.13\n*,fg,767.03\n**,all,7198.18\n",
			"mark <> '*' and mark <> '**'", "7198.18"},
		"a country over its regions": {"level,k,v\nland,L,266149\narea,A,91763\ntown,a,20417\ntown,b,58232\ntown,c,13114\narea,B,47406\ntown,d,39051\ntown,e,8355\n" +
			"area,C,126980\ntown,f,77245\ntown,g,31208\ntown,h,18527\n", "level <> 'area' and level <> 'land'", "266149"},
		"a group of one": {"k,v\nL,1813579\nA,917632\np,204171\nq,713461\nB,421883\nr,421883\nC,474064\nd,390513\ne,83551\n",
			"k <> 'A' and k <> 'C' and k <> 'B' and k <> 'L'", "1813579"},
		"the sum of all others": {"k,v\nL,917630\na,204171\nb,582322\nc,131137\n", "k <> 'L'", "917630"},
		"totals without a name": {"area,k,v\nA,p,204171\nA,q,713461\nA,,917632\nB,p,390513\nB,q,83551\nB,,474064\n,,1391696\n", "k <> ''", "1391696"},
		"a mark beside a name": {"k,kind,v,w\nA,area,710922,1030902\np,town,11603,15516\nq,town,24170,586822\nr,town,675149,428564\nB,area,600,900\ns,town,400,300\nt,town,200,600\n",
			"kind <> 'area'", "711522"},
		"a year after its months": {"k,p,v\na,2025-01,131712\na,2025-02,204635\na,2025,336347\nb,2025-01,77131\nb,2025-02,905172\nb,2025,982303\n",
			"concat('[', p, ']') <> '[2025]'", "1318650"},
		"two lists, in two columns": {"k,v,w\nUnion,139169,150231\nEast,91763,80012\nWest,47406,70219\na,20417,30001\nd,39051,60104\nb,58232,31007\ne,8355,10115\nc,13114,19004\n",
			"k <> 'Union' and k <> 'East' and k <> 'West'", "139169"},
	} {
		t.Run(name, func(t *testing.T) {
			const rest = "\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}"
			if got := failureOf(t, "facts: f.csv"+rest, "f.csv", c.facts); !strings.HasSuffix(got, "\n  where: "+c.where) {
				t.Errorf("got the error %q, want the line %q", got, c.where)
			}
			inFolder(t, "job.yaml", "facts:\n  path: f.csv\n  where: "+c.where+rest, "f.csv", c.facts)
			expectPrinted(t, "v\n"+c.sum+"\n")
		})
	}
}

func TestAColumnInProportionIsNoFurtherEvidence(t *testing.T) {
	const job = "facts: f.csv\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}"
	expectMessage(t, failureOf(t, job, "f.csv", "k,v,w\na,917655,183531\nb,474035,94807\nc,1391690,278338\nd,5,1\n"), "")
	expectMessage(t, failureOf(t, job, "f.csv", "k,v,w\na,917655,83531\nb,474035,194807\nc,1391690,278338\nd,5,1\n"), "f.csv:4: ")
}

func TestFunctionsAndTopSeeRemainders(t *testing.T) {
	const facts = "month,land,item,v\n2026-01,A,Total,100\n2026-01,A,coal,60\n2026-01,B,Total,7\n2026-01,B,coal,7\n" +
		"2026-02,A,Total,50\n2026-02,A,gas,1\n2026-02,B,gas,80\n2026-02,C,Total,9\n"
	const dimensions = "item: {inner: rest}, land: {}, p: {column: month, calendar: [year, month]}"
	for name, c := range map[string]struct{ measures, table, want string }{
		"a month's close":  {"s: sum(v), y: 'to_date(s, year)', l: prior(s)", "by: [item], where: {p: 2026-02}", "item,s,y,l\nTotal,139,246,107\ncoal,,67,67\ngas,81,81,\n"},
		"past a filter":    {`s: sum(v), all: "at(s, item, 'Total')"`, "by: {land: leaves}, where: {item: gas}", "land,s,all\nA,1,150\nB,80,87\n"},
		"a hidden member":  {`s: sum(v), a: "at(s, land, 'A')"`, "by: {p: leaves}, where: {land: C}", "p,s,a\n2026-02,9,50\n"},
		"a hidden root":    {"s: sum(v), all: 'total(s, item, p)'", "by: {land: leaves}", "land,s,all\nA,150,150\nB,87,87\nC,9,9\n"},
		"the top":          {"s: sum(v)", "by: {land: {top: 1, of: s}}", "land,s\nTotal,246\nA,150\n(other),96\n"},
		"the top of parts": {"s: sum(v)", "by: {item: {top: 1, of: s}}", "item,s\nTotal,246\ngas,81\n(other),165\n"},
		"the top to date":  {"y: 'to_date(sum(v))'", "by: {land: {top: 1, of: y}}, where: {p: 2026-02}", "land,y\nTotal,246\nA,150\n(other),96\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "job.yaml", fmt.Sprintf("facts: f.csv\ndimensions: {%s}\nmeasures: {%s}\ntables: {t: {%s}}", dimensions, c.measures, c.table), "f.csv", facts)
			expectPrinted(t, c.want)
		})
	}
}

func TestAnUndatedRemainderIsInNoWindow(t *testing.T) {
	const job = "facts: f.csv\ndimensions: {k: {inner: rest}, p: {column: year, calendar: [year]}}\nmeasures: {s: sum(v), r: to_date(s)}\ntables: {t: {by: [p]}}"
	inFolder(t, "job.yaml", job, "f.csv", "k,year,v\nTotal,,100\nTotal,2025,10\na,2025,4\n")
	expectPrinted(t, "p,s,r\nTotal,100,10\n2025,10,10\n")
}
