package job

import (
	"context"
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func runJob(t *testing.T, stdin string) (printed string, summary *Summary, err error) {
	t.Helper()
	j, err := Load("job.yaml")
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	summary, err = j.Run(t.Context(), Options{Stdin: strings.NewReader(stdin), Stdout: &out})
	return out.String(), summary, err
}

func expectPrinted(t *testing.T, want string) {
	t.Helper()
	printed, _, err := runJob(t, "")
	must(t, err)
	if printed != want {
		t.Errorf("printed\n%swant\n%s", printed, want)
	}
}

func expectFailure(t *testing.T, want string) {
	t.Helper()
	_, _, err := runJob(t, "")
	expectError(t, err, want)
}

const twoFacts = "k,v\na,1\nb,2\n"

func TestHierarchies(t *testing.T) {
	for name, c := range map[string]struct{ keys, file, content, want string }{
		"weights as a spreadsheet writes them": {"{hierarchy: g.csv}", "g.csv", "ID;Parent;Weight\nT;;\na;T;0,5\nb;T;−\n", "T,-1.5\na,1.0\nb,2.0\n"},
		"an .hrc file with a lead of its own":  {"{hierarchy: {path: g.hrc, lead: ' '}}", "g.hrc", "A\n a\n b\n", "Total,3\nA,3\na,1\nb,2\n"},
		"two parts":                            {"{hierarchy: [{tree: {T: [a, U]}}, g.csv]}", "g.csv", "id,parent\nb,U\n", "T,3\na,1\nU,2\nb,2\n"},
		"levels that return to a parent":       {"{hierarchy: {path: g.csv, levels: [x, y]}}", "g.csv", "x,y\nA,a\nB,B\nA,b\nA,b\n", "Total,3\nA,3\na,1\nb,2\n"},
		"a level for the total":                {"{hierarchy: {path: g.csv, levels: [x, y]}, total: All}", "g.csv", "x,y\nAll,b\nAll,a\n", "All,3\nb,2\na,1\n"},
		"hrc":                                  {"{hierarchy: g.HRC, total: All}", "g.HRC", "\ufeffA\r\n@B\r\n@@ a\r\rb", "All,3\nA,1\nB,1\na,1\nb,2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "job.yaml", withDimension(c.keys), "f.csv", twoFacts, c.file, c.content)
			printed, _, err := runJob(t, "")
			must(t, err)
			if want := "k,v\n" + c.want; strings.ReplaceAll(printed, ".0\n", "\n") != strings.ReplaceAll(want, ".0\n", "\n") {
				t.Errorf("printed\n%swant\n%s", printed, want)
			}
		})
	}
}

func TestMistakesInHierarchies(t *testing.T) {
	for _, c := range []struct{ hierarchy, file, content, want string }{
		{"g.csv", "g.csv", "id,parent,weight\nT,,\na,T,half\n", `g.csv:3: column "weight": "half"`},
		{"g.csv", "g.csv", "code,parent\nT,\n", "keys id and parent choose its columns"},
		{"{path: g.csv, label: name}", "g.csv", "id,parent\nT,\n", `no column "name"`},
		{"{path: g.csv, levels: [x, y]}", "g.csv", "x,y\nA,a\nB,a\n", `g.csv:3: "a" is under "B" here, and under "A" at g.csv:2`},
		{"{path: g.csv, levels: [x, y]}", "g.csv", "x,y\nA,a\nA,Total\n", `g.csv:3: "Total" is the name of the root`},
		{"g.hrc", "g.hrc", "\n", "g.hrc: the file is empty"},
		{"g.hrc", "g.hrc", "A\n@@a\n", `g.hrc:2: "@@a" has no parent above it`},
		{"g.hrc", "g.hrc", "A\n@Z\xfcrich\n", "g.hrc:2: \"@Z\\xfcrich\" holds invalid bytes"},
		{"{tree: {a: {b: a}}}", "g.csv", "", "job.yaml:2: "},
		{"geo.csv", "goe.csv", "", `job.yaml:2: cannot read geo.csv: `},
	} {
		inFolder(t, "job.yaml", withDimension("{hierarchy: "+c.hierarchy+"}"), "f.csv", twoFacts, c.file, c.content)
		expectFailure(t, c.want)
	}
}

func TestAHierarchyOnStandardInputServesTwoDimensions(t *testing.T) {
	inFolder(t, "f.csv", "k,m,v\na,b,1\n", "job.yaml",
		"dimensions: {k: {hierarchy: '-'}, m: {hierarchy: '-'}}\n"+withTable("{by: {k: leaves, m: all}}"))
	printed, _, err := runJob(t, "id,parent\na,T\nb,T\n")
	must(t, err)
	if want := "k,m,v\na,T,1\na,b,1\n"; printed != want {
		t.Errorf("printed\n%swant\n%s", printed, want)
	}
}

func TestEqualDescriptionsAreOneSource(t *testing.T) {
	inFolder(t, "f.csv", twoFacts, "g.csv", twoFacts, "job.yaml", someMeasures+`
facts: {path: f.csv, columns: {w: v * 2}}
joins: {g: {path: g.csv, on: facts.k = g.k}}
tables:
  same: {facts: [{columns: {w: v * 2}, path: ./f.csv}]}
  other: {facts: {path: f.csv, columns: {w: v * 3}}}
  unjoined: {joins: {}}
`)
	j, err := Load("job.yaml")
	must(t, err)
	plan, err := j.Plan(t.Context(), Options{})
	must(t, err)
	for i, want := range []bool{true, false, false} {
		if table := plan.Tables[i]; table.Facts == nil || (table.Facts == plan.Facts) != want {
			t.Errorf("table %s has the facts %p, and the job %p", table.Name, table.Facts, plan.Facts)
		}
	}
}

func TestGlobs(t *testing.T) {
	const folder = "[2024] {a}/"
	for facts, want := range map[string]string{
		`"in/*"`:                          "3",
		`"in/**/*.csv"`:                   "7",
		`"in/{a,deep/c}.csv"`:             "5",
		`"in/b[1].csv"`:                   "2",
		`{path: [in/a.csv, "in/deep/*"]}`: "5",
	} {
		inFolder(t, folder+"job.yaml", "facts: "+facts+"\n"+someMeasures+"tables: {t: {by: []}}",
			folder+"in/a.csv", "v\n1\n", folder+"in/b[1].csv", "v\n2\n", folder+"in/deep/c.csv", "v\n4\n",
			folder+"in/.a.csv", "v\n8\n", folder+"in/~$a.csv", "v\n16\n", folder+"in/_SUCCESS", "")
		j, err := Load(folder + "job.yaml")
		must(t, err)
		var out strings.Builder
		if _, err := j.Run(t.Context(), Options{Stdout: &out}); err != nil || out.String() != "v\n"+want+"\n" {
			t.Errorf("%s gives %q and %v, want %s", facts, out.String(), err, want)
		}
	}
}

func TestMistakesInSourcesAndOutputs(t *testing.T) {
	const secret = "confidentiality: {contributor: k, min_contributors: 2}\n"
	for _, c := range [][2]string{
		{withFacts("g.csv"), `did you mean "f.csv"?`},
		{withFacts("in"), "in is a folder"},
		{withFacts("in/old.xls"), "in/old.xls has no known extension"},
		{withFacts(`[f.csv, "*.csv"]`), "f.csv is listed twice"},
		{withFacts("\n  path: f.csv\n  sheet: One"), "job.yaml:3: sheet is for xlsx, and this source is csv"},
		{withFacts("{path: f.csv, delimiter: ';;'}"), "delimiter takes one character"},
		{withFacts("{path: f.csv, encoding: klingon}"), "job.yaml:1: "},
		{withFacts("{decimal: .}"), "a source needs a path"},
		{withFacts(`{url: "postgres://${MARROW_UNSET}/x", table: t}`), "${MARROW_UNSET}, which is not set"},
		{withFacts(`{url: "mysql://x", table: t}`), "url must start with postgres:// or sc://"},
		{withFacts(`["-", {path: "-", decimal: .}]`), "standard input is named twice"},
		{"dimensions: {region: {column: k}}\n" + withTable("{by: regoin}"), `job.yaml:3: "regoin" is no declared dimension; did you mean "region"?`},
		{withTable("{output: o.pdf}"), "job.yaml:2: o.pdf must end in .csv, .tsv, .parquet, .xlsx or .html"},
		{withTable("{output: [o.xlsx, ./o.xlsx]}"), "o.xlsx is named twice"},
		{withTable("{output: o.csv}\n  u: {output: in/../o.csv}"), `job.yaml:3: o.csv is also the output of table "t"`},
		{withTable("{output: in/../f.csv}"), "the output f.csv is also an input"},
		{withTable("{output: f.csv/o.csv}"), "job.yaml:2: cannot write f.csv/o.csv"},
		{secret + withTable("{output: o.xlsx, review: o.xlsx}"), "cannot be both an output and a review"},
		{secret + withTable(`{review: "-"}`), "cannot go to standard output"},
	} {
		inFolder(t, "job.yaml", c[0], "f.csv", twoFacts, "in/old.xls", "")
		expectFailure(t, c[1])
	}
}

func TestAMisplacedURLIsNotShown(t *testing.T) {
	const url = "postgres://me:s3cret@127.0.0.1/shop"
	for written, want := range map[string]string{
		withFacts(url): "job.yaml:1: a url is not a path",
		withFacts("{path: " + url + ", table: t}"):                      "a url is not a path",
		withFacts("{url:" + url + ", table: t}"):                        "put a space after the colon",
		withFacts("{url: postgres://me:a,s3cret@host, table: t}"):       "quote the url",
		withTable("{targets: " + url + ", by: k}"):                      "a url is not a path",
		withTable("{output: " + url + "}"):                              "job.yaml:2: results are written to files",
		"dimensions: {k: {hierarchy: " + url + "}}\n" + withTable("{}"): "a url is not a path",
	} {
		inFolder(t, "job.yaml", written, "f.csv", twoFacts)
		j, err := Load("job.yaml")
		if err == nil {
			_, err = j.Run(t.Context(), Options{})
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v", written, err)
		}
	}
}

func TestAnInputIsKnownThroughALink(t *testing.T) {
	inFolder(t, "job.yaml", withTable("{output: o.csv}"), "f.csv", twoFacts)
	must(t, os.Link("f.csv", "o.csv"))
	expectFailure(t, "the output o.csv is also an input")
}

func TestSeveralTablesAreNamedOnStandardOutput(t *testing.T) {
	inFolder(t, "f.csv", twoFacts, "job.yaml", withTable("{by: {k: leaves}}\n  u: {output: ['-', out/u.tsv]}"))
	printed, summary, err := runJob(t, "")
	must(t, err)
	if want := "# t\nk,v\na,1\nb,2\n\n# u\nv\n3\n"; printed != want {
		t.Errorf("printed\n%swant\n%s", printed, want)
	}
	if summary.Facts != 2 || summary.Rows != 3 || len(summary.Files) != 1 {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestAConfidentialJobKeepsItsCounts(t *testing.T) {
	inFolder(t, "f.csv", twoFacts+"c,4\n", "job.yaml", `
confidentiality: {contributor: row(), min_contributors: 2}
dimensions: {k: {hierarchy: {tree: {T: [a, b]}}, unknown: drop}}
`+withTable("{by: [k], review: r.csv}"))
	printed, summary, err := runJob(t, "")
	must(t, err)
	if printed != "" || summary.Facts != 0 || len(summary.Dropped) != 1 || summary.Dropped[0].Facts != 0 {
		t.Errorf("printed %q, with the summary %+v", printed, summary)
	}
	info, err := os.Stat("r.csv")
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the review has the mode %v", info.Mode())
	}
}

func TestACancelledRunLeavesNothing(t *testing.T) {
	inFolder(t, "f.csv", twoFacts, "job.yaml", withTable("{output: out/o.csv}"))
	j, err := Load("job.yaml")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var options Options
	options.Progress = func(float64) { cancel() }
	if _, err := j.Run(ctx, options); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestUsingAJobDoesNotChangeIt(t *testing.T) {
	inFolder(t, "f.csv", twoFacts, "g.hrc", "a\nb\n", "job.yaml", withDimension("{hierarchy: g.hrc, total: All}"))
	used, err := Load("job.yaml")
	must(t, err)
	_, err = used.Check(t.Context(), Options{})
	must(t, err)
	_, err = used.Run(t.Context(), Options{Stdout: new(strings.Builder)})
	must(t, err)
	if fresh, _ := Load("job.yaml"); !reflect.DeepEqual(used, fresh) {
		t.Errorf("the job became %+v, from %+v", used, fresh)
	}
}

func TestAURLReadsTheEnvironment(t *testing.T) {
	t.Setenv("MARROW_USER", "${MARROW_USER}")
	t.Setenv("MARROW_HOST", "db")
	got, err := expandEnvironment("postgres://${MARROW_USER}:pa$s@${MARROW_HOST}/${")
	if want := "postgres://${MARROW_USER}:pa$s@db/${"; got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
