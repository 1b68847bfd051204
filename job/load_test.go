package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/marrow-olap/marrow/source"
)

// inFolder moves to a new folder that has these files, given as name and content in turn.
func inFolder(t testing.TB, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		must(t, os.MkdirAll(filepath.Dir(files[i]), 0o777))
		must(t, os.WriteFile(files[i], []byte(files[i+1]), 0o666))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got the error\n%v\nwant one with\n%s", err, want)
	}
}

// These complete a job whose first lines a test writes.
const (
	someFacts    = "facts: f.csv\n"
	someMeasures = "measures: {v: sum(v)}\n"
	someTables   = "tables: {t: {by: [k]}}\n"
)

func withDimension(keys string) string {
	return "dimensions:\n  k: " + keys + "\n" + someFacts + someMeasures + someTables
}

func withTable(keys string) string { return "tables:\n  t: " + keys + "\n" + someFacts + someMeasures }

func withFacts(facts string) string { return "facts: " + facts + "\n" + someMeasures + someTables }

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range [][2]string{
		{"", "job.yaml: the file is empty"},
		{"region,amount\nFR,1\n", "job.yaml:1: the job takes the keys parameters, facts, joins"},
		{"Facts: f.csv\n" + someMeasures + someTables, `job.yaml:1: the job has no key "Facts"; did you mean "facts"?`},
		{someFacts + someMeasures + someTables + someFacts, `job.yaml:4: the key "facts" is repeated; it is also on line 1`},
		{someFacts + someTables, "job.yaml:1: the job needs the key measures"},
		{someFacts + "measures:\n" + someTables, "job.yaml:2: the job has no measures"},
		{someMeasures + someTables, `job.yaml:2: table "t": there are no facts`},
		{someFacts + someMeasures + "---\n" + someTables, "job.yaml:4: a second document"},
		{someFacts + "measures: {p: percentile(v, 90)}\n" + someTables, `job.yaml:2: "90)" stands alone; between braces, quote`},
		{someFacts + "measures:\n  v:sum(v)\n" + someTables, "job.yaml:3: measures takes entries such as {revenue: sum(amount)}, not \"v:sum(v)\"; put a space"},
		{someFacts + "measures:\n  v:\n" + someTables, "job.yaml:3: v has no value"},

		{someFacts + "measures:\n\tv: sum(v)\n", "job.yaml:3: found character that cannot start any token in \"v: sum(v)\"; indent with spaces"},
		{someFacts + "measures:\n  a: sum(a)\n  b: sum(b)\n c: sum(c)\n", `job.yaml:5: did not find expected key in "c: sum(c)"; check its indentation`},
		{someMeasures + "facts: *.csv\n", "job.yaml:2: did not find expected alphabetic or numeric character in \"facts: *.csv\"; quote a value"},
		{"facts:\u00a0f.csv\n" + someMeasures, "job.yaml:1: this line has a no-break space"},
		{someFacts + "measures:\n\u00a0 v: sum(v)\n", "job.yaml:3: this line has a no-break space"},
		{"```yaml\n" + someFacts, "which is Markdown"},
		{withFacts("-"), `job.yaml:1: block sequence entries are not allowed in this context in "facts: -"; quote a value`},
		{withFacts(`"C:\data\f.csv"`), "backslash starts an escape"},
		{withFacts("!f.csv"), `job.yaml:1: quote "!f.csv"`},
		{someFacts + "# Z\xfcrich\n", "job.yaml:2: this line is not UTF-8"},
		{withDimension("{separator: :, inner: add}"), "job.yaml:2: "},
		{withFacts("{path: f.csv, decimal: ,}"), "job.yaml:1: decimal has no value"},

		{withDimension("geo.csv"), `job.yaml:2: k takes the keys column, hierarchy`},
		{withDimension("{hierarchy: g.csv, unknown: skip}"), `job.yaml:2: unknown takes drop or keep, not "skip"`},
		{withDimension("{calendar: year, month}"), `k has no key "month"; write a list as [a, b]`},
		{withDimension("{calendar: year, year_starts: 13}"), "year_starts takes a whole number from 1 to 12"},
		{withDimension("\n    hierarchy: g.csv\n    prefixes: [2]"), `job.yaml:4: dimension "k": prefixes does not go with hierarchy`},
		{withDimension("{pad: 4}"), "pad goes only with prefixes"},
		{withDimension("{levels: [a, b], column: c}"), "column does not go with levels"},
		{withDimension("{hierarchy: g.csv, total: All}"), "no Total to rename"},
		{withDimension("{hierarchy: g.csv, ambiguous: all}"), "ambiguous goes only with match: label"},
		{withDimension("{hierarchy: {path: g.csv, levels: [a], id: b}}"), "id does not go with levels"},
		{withDimension("{hierarchy: {path: g.csv, tree: {a: b}}}"), "path does not go with tree"},

		{withTable("{by: {k: leafs}}"), `k takes all or leaves, not "leafs"`},
		{withTable("{by: {k: {levels: 1, under: a}}}"), "k takes just one of levels, members, under or top"},
		{withTable("{measures: []}"), "measures is an empty list"},
		{withTable("{where: {k: }}"), "k has no value"},
		{withTable("{where: {k: {}}}"), "k takes a value, a list, min and max, or not"},
		{withTable("{where: {k: {min: 1, not: 2}}}"), "not does not go with min or max"},
		{"dimensions: {Geo: {hierarchy: g.csv}}\n" + withTable("{where: {geo: EU}}"), `job.yaml:3: "geo" is no declared dimension; did you mean "Geo"?`},
		{withTable("{empty: 2}"), "empty takes true or false"},
		{withTable("{review: r.csv}"), "review goes only with a confidentiality section"},
		{withTable("{by: {k: leaves}, targets: t.csv}"), "targets picks the cells"},
		{"confidentiality: {contributor: c, p_percent: 5, margin: 5}\n" + withFacts("f.csv"), "job.yaml:1: margin goes only with min_contributors"},
	} {
		inFolder(t, "job.yaml", c[0])
		_, err := Load("job.yaml")
		expectError(t, err, c[1])
	}
}

func TestAllMistakesAreListedInOrder(t *testing.T) {
	inFolder(t, "job.yaml", "tables:\n  t:\n    emty: true\n    show: name\n"+someFacts)
	_, err := Load("job.yaml")
	var lines []int64
	for _, problem := range split(err) {
		lines = append(lines, placeOf(problem).Line)
	}
	if want := []int64{1, 3, 4}; !reflect.DeepEqual(lines, want) {
		t.Errorf("problems on lines %v, want %v:\n%v", lines, want, err)
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [lol, lol]\n"
	for i := 1; i < 80; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, content := range []string{bomb, "a: &a [*a]", "a: &a {<<: *a}", strings.Repeat("#", 16<<20+1)} {
		inFolder(t, "job.yaml", content)
		_, err := Load("job.yaml")
		expectError(t, err, "16 MiB")
	}
}

func TestOneJobInManySpellings(t *testing.T) {
	const plain = `facts: f.csv
dimensions:
  k: {hierarchy: {tree: {All: [NO, 01, ~, "é/😀"]}}}
measures:
  v: sum(v)
tables:
  t:
    by: [k]
    where: {k: [NO, ~, "é/😀"]}
    empty: true
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for name, content := range map[string]string{
		"plain":           plain,
		"byte-order mark": "\ufeff" + plain,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":          utf16,
		"document marks":  "---\n" + plain + "---\n",
		"decomposed":      strings.ReplaceAll(plain, "é", "e\u0301"),
		"no brackets":     strings.Replace(plain, "[k]", "k", 1),
		"selection":       strings.Replace(plain, "[k]", "[k: ALL]", 1),
		"merged":          strings.Replace(plain, "by: [k]", "<<: {by: [k], empty: false}", 1),
		"blank leaves":    strings.Replace(plain, `[NO, 01, ~, "é/😀"]`, `{NO: , 01: [], ~: {}, "é/😀": }`, 1),
		"JSON": "\t{\n\t\"facts\":\"f.csv\", \"measures\": {\"v\": \"sum(v)\"}," +
			`"dimensions": {"k": {"hierarchy": {"tree": {"All": {"NO": null, "01": null, "~": null, "\u00e9\/\ud83d\ude00": null}}}}},` +
			`"tables": {"t": {"by": ["k"], "empty": true, "where": {"k": ["NO", "~", "é/😀"]}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "job.yaml", content, "f.csv", "k,v\nNO,1\n01,2\né/😀,4\n")
			expectPrinted(t, "k,v\nAll,5\nNO,1\n01,\n~,\né/😀,4\n")
		})
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(withDimension("{hierarchy: {tree: &t {a: [b, {c: d}]}}}"))
	f.Add(withTable("{<<: [{by: {k: {under: a}}}], where: {k: {not: {min: 1}}}}"))
	f.Add(`{"facts": [{"path": "\ud83d\ude00", "unpivot": {"from": 1}}]}`)
	path := filepath.Join(f.TempDir(), "job.yaml")
	f.Fuzz(func(t *testing.T, content string) {
		must(t, os.WriteFile(path, []byte(content), 0o666))
		_, err := Load(path)
		for _, problem := range split(err) {
			if _, ok := errors.AsType[*source.Error](problem); !ok {
				t.Errorf("the problem has no place: %v", problem)
			}
		}
	})
}
