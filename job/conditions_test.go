package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/job"
)

const ledger = `id,account,town,state,county,path,code,version,day,year,v
1,Goods,Paris,Ohio,Lake,Costs:Air,0111,Budget,2025-12-31,2025,1
2,services,Lyon,Ohio,Erie,Costs:Rail,0112,Actual,31/03/2026,2026,2
3,Rent,Tokyo,Utah,Lake,Sales,0211,Forecast,2026-04-01,2026,4
4,Goods,Tokyo,Utah,Kane,Sales,0211,budget,,2024,8
5,Heads,Paris,Utah,Kane,,0111,,2026-11,2026,16
`

const ledgerDimensions = `
  account: {hierarchy: accounts.csv}
  region: {column: town, hierarchy: {tree: {World: {Europe: [Paris, Lyon], Asia: [Tokyo]}}}}
  place: {levels: [state, county]}
  path: {separator: ":"}
  trade: {column: code, prefixes: [2]}`

// ledgerRoutes are ways to one set of facts. Each takes the source's further keys.
var ledgerRoutes = map[string]string{
	"file":    "facts: {path: ledger.csv%s}",
	"parquet": "facts: {path: 'part*.parquet'%s}",
	"look-up": "facts: keys.csv\njoins: {j: {path: ledger.csv, on: facts.key = j.id%s}}",
	"many":    "facts: one.csv\njoins: {j: {path: ledger.csv, on: facts.key = j.one, many: true%s}}",
}

type ledgerFolder string

func newLedgerFolder(t *testing.T) ledgerFolder {
	folder := ledgerFolder(t.TempDir())
	lines := strings.Split(strings.TrimSpace(ledger), "\n")
	folder.write(t, "ledger.csv", "one,"+strings.Join(lines, "\n1,")+"\n")
	folder.write(t, "keys.csv", "key\n1\n2\n3\n4\n5\n")
	folder.write(t, "one.csv", "key\n1\n")
	folder.write(t, "accounts.csv", "id,parent\nBooks,\nRevenue,Books\nGoods,Revenue\nServices,Revenue\nRent,Books\nHeads,Books\n")
	for i, line := range lines[1:] { // a file for each row, so that statistics can rule any out
		folder.write(t, "row.csv", lines[0]+"\n"+line+"\n")
		folder.convert(t, "facts: row.csv", fmt.Sprint("part", i, ".parquet"))
	}
	return folder
}

func (f ledgerFolder) write(t *testing.T, name, text string) string {
	path := filepath.Join(string(f), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (f ledgerFolder) load(t *testing.T, text string) *job.Job {
	j, err := job.Load(f.write(t, "job.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func (f ledgerFolder) convert(t *testing.T, text, name string) {
	if err := f.load(t, text+"\nmeasures: {m: count()}\ntables: {t: {}}").Convert(t.Context(), filepath.Join(string(f), name), job.Options{}); err != nil {
		t.Fatal(err)
	}
}

// total returns the one value of a job's table, or its error.
func (f ledgerFolder) total(t *testing.T, facts, dimensions, measure, where string) string {
	text := fmt.Sprintf("%s\ndimensions:%s\nmeasures: {m: %q}\ntables: {t: {where: {%s}, output: out.csv}}\n", facts, dimensions, measure, where)
	if _, err := f.load(t, text).Run(t.Context(), job.Options{}); err != nil {
		return err.Error()
	}
	written, err := os.ReadFile(filepath.Join(string(f), "out.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Trim(strings.TrimPrefix(string(written), "m\n"), "\"\n")
}

func TestConditionsSelectWhatFiltersDo(t *testing.T) {
	const fiscal = "\n  period: {column: day, calendar: [year, quarter, month], year_starts: 4}"
	folder := newLedgerFolder(t)
	for _, c := range []struct{ where, condition, dimensions, want string }{
		{"account: Revenue", "account = 'Revenue'", "", "11"},
		{"account: {not: revenue}", "'revenue' <> account", "", "20"},
		{"account: Revenu", "account = 'Revenu'", "", `"Revenu" is no member of account`},
		{"region: Europe", "region = 'Europe'", "", "19"},
		{"town: Europe", "town = 'Europe'", "", "19"},
		{"place: Utah > Kane", "place = 'Utah > Kane'", "", "24"},
		{"place: utah", "place = 'utah'", "", `"utah" never occurs, but "Utah" does`},
		{"path: Costs", "path = 'Costs'", "", "3"},
		{"path: (blank)", "path = '(blank)'", "", "16"},
		{"code: '01'", "code = '01'", "", "19"},
		{"day: 2026", "day = '2026'", "", "22"},
		{"year: 2026", "year = '2026'", "", "22"},
		{"day: {not: 2026-Q1}", "day <> '2026-Q1'", "", "29"},
		{"day: {max: 2026-Q2}", "day <= '2026-Q2'", "", "7"},
		{"day: {min: 2026}", "day >= '2026'", "", "22"},
		{"day: {min: 2026-11-15}", "day >= '2026-11-15'", "", `"2026-11" lies only partly`},
		{"period: 2025/26", "period = '2025/26'", fiscal, "3"},
		{"period: 2026-Q1", "period = '2026-Q1'", fiscal, "2"},
		{"period: {min: 2026/27-Q1}", "period >= '2026/27-Q1'", fiscal, "20"},
		{"version: Actual", "version = 'Actual'", "", "2"},
		{"version: Plan", "version = 'Plan'", "", ""},
		{"version: Budget", "version = 'Budget'", "", `"Budget" also occurs as "budget", at `},
		{"version: {not: Budget}", "version <> 'Budget'", "", `"Budget" also occurs as "budget"`},
		{"version: [Budget, budget]", "version = 'Budget' or version = 'budget'", "", "9"},
		{"version: Budget", "version = 'Budget'", "\n  version: {case: fold}", "9"},
		{"version: Budget", "version = 'Budget'", "\n  version: {case: keep}", "1"},
		{"version: Forcast", "version = 'Forcast'", "", `"Forcast" never occurs, but "Forecast" does`},
		{"version: {not: Acutal}", "not version = 'Acutal'", "", `"Acutal" never occurs, but "Actual" does`},
		{"version: [Forcast, Forecast]", "version = 'Forcast' or version = 'Forecast'", "", "4"},
	} {
		for route, facts := range ledgerRoutes {
			dimensions, plain := ledgerDimensions+c.dimensions, fmt.Sprintf(facts, "")
			computed := fmt.Sprintf(facts, fmt.Sprintf(`, columns: {w: "if(%s, v, '')"}`, c.condition))
			for way, got := range map[string]string{
				"where":     folder.total(t, plain, dimensions, "sum(v)", c.where),
				"condition": folder.total(t, plain, dimensions, "sum(v where "+c.condition+")", ""),
				"if":        folder.total(t, plain, dimensions, "sum(if("+c.condition+", v, ''))", ""),
				"columns":   folder.total(t, computed, dimensions, "sum(w)", ""),
			} {
				if got != c.want && (len(c.want) < 3 || !strings.Contains(got, c.want)) {
					t.Errorf("%s, as %s by %s: got %s, want %s", c.condition, way, route, got, c.want)
				}
			}
		}
	}
}

func TestNearMissesInSkippedRows(t *testing.T) {
	folder := newLedgerFolder(t)
	for route, facts := range ledgerRoutes {
		for _, value := range []string{"Budget", "Forcast"} {
			plain := fmt.Sprintf(facts, "")
			computed := fmt.Sprintf(facts, fmt.Sprintf(`, columns: {w: "if(version = '%s', v, '')"}`, value))
			for way, got := range map[string]string{
				"where":     folder.total(t, plain, " {}", "sum(v)", "year: 2025, version: "+value),
				"condition": folder.total(t, plain, " {}", "sum(v where version = '"+value+"')", "year: 2025"),
				"columns":   folder.total(t, computed, " {}", "sum(w)", "year: 2025"),
			} {
				if !strings.Contains(got, "occurs") {
					t.Errorf("%s, as %s by %s: got %s", value, way, route, got)
				}
			}
		}
	}
}

func TestComputedColumns(t *testing.T) {
	folder := newLedgerFolder(t)
	for _, c := range []struct{ columns, measure, want string }{
		{`w: "if(day < '2026', id, v)"`, "count(w)", "5"},
		{`w: "if(day < '2026', 1, 2)"`, "count(w)", "5"},
		{`w: "if(day < '2026', 'old', 'new')"`, "count(w)", "4"},
		{`w: "if(version = 'budget', 'Budget', version)"`, "sum(v where w = 'Budget')", "9"},
		{`account: "if(account = 'Old', 'Rent', account)"`, "sum(v where account = 'Revenue')", "11"},
	} {
		for route, facts := range ledgerRoutes {
			if got := folder.total(t, fmt.Sprintf(facts, ", columns: {"+c.columns+"}"), ledgerDimensions, c.measure, ""); got != c.want {
				t.Errorf("%s of %s by %s: got %s, want %s", c.measure, c.columns, route, got, c.want)
			}
		}
	}
}

func TestConvertingKeepsWhatConditionsMean(t *testing.T) {
	folder := newLedgerFolder(t)
	folder.convert(t, `facts: {path: ledger.csv, columns: {w: "if(region = 'Europe', v, 0)"}}`+"\ndimensions:"+ledgerDimensions, "copy.parquet")
	if got := folder.total(t, "facts: copy.parquet", " {}", "sum(w)", ""); got != "19" {
		t.Errorf("got %s, want 19", got)
	}
}
