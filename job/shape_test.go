package job

import (
	"os"
	"strings"
	"testing"
)

// sumOf is a job that adds up v by some dimensions.
func sumOf(facts, by string) string {
	return "facts: " + facts + "\nmeasures: {v: sum(v)}\ntables: {t: {by: " + by + "}}\n"
}

func TestWhereLeavesRowsOutAndCountsThem(t *testing.T) {
	inFolder(t, "job.yaml", sumOf("{path: f.csv, columns: {kind: 'left(code, 1)'}, where: \"kind <> 'S' and not contains(k, ' memo')\"}", "[k]"),
		"f.csv", "code,k,v\nS1,sum,oops\nL1,a,1\nL2,a memo,90\nL3,memo,2\nL4,,4\n")
	printed, summary, err := runJob(t, "")
	must(t, err)
	if !strings.HasPrefix(printed, "k,v\nTotal,7\n") || summary.Facts != 3 || len(summary.LeftOut) != 1 || summary.LeftOut[0].Rows != 2 {
		t.Errorf("got %s and %+v", printed, summary)
	}
}

func TestWhereTakesTheRootForItsOwnRows(t *testing.T) {
	for where, want := range map[string]string{"k <> 'All'": "7", "k <> 'All' and k <> 'West'": "4", "k <> 'Sum' and k <> 'All'": "7"} {
		inFolder(t, "f.csv", "k,v\na,1\nb,2\nc,4\nAll,7\n", "job.yaml",
			sumOf(`{path: f.csv, where: "`+where+`"}`, "{k: all}")+"dimensions: {k: {hierarchy: {tree: {All: [{West: [a, b]}, c]}}}}\n")
		if printed, _, err := runJob(t, ""); err != nil || !strings.HasPrefix(printed, "k,v\nAll,"+want+"\n") {
			t.Errorf("%s gives %s, %v", where, printed, err)
		}
	}
}

func TestMistakesInWhere(t *testing.T) {
	for where, want := range map[string]string{
		"level = '050'": `"50"`,
		"k = 1":         `f.csv:2: column "k": "a" is not a number`,
		"v + 1":         "job.yaml:1: the source's where: \"v + 1\" is a number, where a condition is needed",
		"sheet() = 'a'": "f.csv:2: sheet() is for workbooks",
	} {
		inFolder(t, "job.yaml", sumOf(`{path: f.csv, where: "`+where+`"}`, "[]"), "f.csv", "level,k,v\n50,a,1\n")
		expectFailure(t, want)
	}
}

func TestFileNamesTheRowsFile(t *testing.T) {
	inFolder(t, "job.yaml", sumOf("{path: '*.csv', columns: {day: file()}, where: \"file() <> 'old'\"}", "{day: leaves}"),
		"31.12.2025.csv", "v\n1\n", "a [1].csv", "v\n2\n", "old.csv", "v\n4\n")
	expectPrinted(t, "day,v\n31.12.2025,1\na [1],2\n")
	inFolder(t, "job.yaml", "facts: f.csv\nmeasures: {n: distinct(file())}\ntables: {t: {by: []}}\n", "f.csv", "v\n1\n")
	expectFailure(t, "only in a source's columns and where")
}

func TestUnique(t *testing.T) {
	const rows = "parent,k,v\nA,x,30\nB,x,30.0\nA,y,12\n"
	inFolder(t, "job.yaml", sumOf("{path: '*.csv', unique: [k]}", "[]"), "a.csv", rows, "b.csv", "parent,k,v\nC,y,12\n")
	expectPrinted(t, "v\n42.0\n")
	inFolder(t, "job.yaml", sumOf("{path: f.csv, unique: [k]}", "[parent]"), "f.csv", rows)
	expectFailure(t, `f.csv:3: column "parent" is "B" here, but "A" at f.csv:2`)
}

func TestFilesThatWouldCountTwice(t *testing.T) {
	const rows = "k,v\na,1\n"
	for facts, want := range map[string]string{
		"'tb/*.csv'": "tb/a (1).csv and tb/a.csv have the same bytes",
		"[tb/b*.csv, {path: tb/b.csv, decimal: ','}]":            `tb/b.csv is found both by "tb/b*.csv" and by "tb/b.csv"`,
		"{path: [tb/a.csv, old/a.csv], columns: {name: file()}}": "the same bytes",
	} {
		inFolder(t, "job.yaml", sumOf(facts, "[]"), "tb/a.csv", rows, "tb/a (1).csv", rows, "old/a.csv", rows, "tb/b.csv", "k,v\nb,2\n")
		expectFailure(t, want)
	}
	for _, facts := range []string{
		"'*/a.csv'", "[y=1/a.csv, y=2/a.csv]", "['y=1/*.csv', y=2/a.csv]",
		"[{path: 'y=?/a.csv', where: v > 0}, {path: 'y=?/a.csv', where: v < 0}]",
	} {
		inFolder(t, "job.yaml", sumOf(facts, "[]"), "y=1/a.csv", rows, "y=2/a.csv", rows, "y=1/none.csv", "k,v\n", "y=1/nothing.csv", "k,v\n")
		expectPrinted(t, "v\n2\n")
	}
}

func TestACopyReadsLikeItsOriginal(t *testing.T) {
	const reading, shaping = "header: [1, 2], missing: [':'], flags: true", "fill: [k], unpivot: {from: Jan in, name: [month, side], value: v}"
	for _, c := range [][2]string{{reading, shaping}, {reading + ", " + shaping + ", unique: [k, month, side]", "has_totals: false"}} {
		inFolder(t, "f.csv", ";;Jan;\nk;remark;in;out\na;x;1,5 p;: c\n;y;;2\n\nSource: ours\n",
			"job.yaml", sumOf("{path: f.csv, "+c[0]+"}", "[]"))
		j, err := Load("job.yaml")
		must(t, err)
		j.Measures = nil
		must(t, j.Convert(t.Context(), "f.parquet", Options{}))
		must(t, os.WriteFile("job.yaml", []byte(sumOf("{path: f.parquet, "+c[1]+"}", "{k: leaves, month: leaves, side: leaves}")), 0o666))
		expectPrinted(t, "k,month,side,v\na,Jan,in,1.5\na,Jan,out,2.0\n")
	}
}

func TestACopyLacksAColumnInWhichRepeatsDiffer(t *testing.T) {
	inFolder(t, "f.csv", "parent,k,v\nA,x,30\nB,x,30\n", "job.yaml", sumOf("{path: f.csv, unique: [k]}", "[k]"))
	j, err := Load("job.yaml")
	must(t, err)
	must(t, j.Convert(t.Context(), "f.parquet", Options{}))
	must(t, os.WriteFile("job.yaml", []byte(sumOf("f.parquet", "[]")), 0o666))
	expectPrinted(t, "v\n30\n")
	must(t, os.WriteFile("job.yaml", []byte(sumOf("f.parquet", "[parent]")), 0o666))
	expectFailure(t, `no column "parent"`)
}

func TestNotesAreForFactsAlone(t *testing.T) {
	inFolder(t, "f.csv", "k,v\na,1\nb,2\n\nSource: ours\n", "t.csv", "id,rate\na,10\n\nb,\n", "job.yaml",
		sumOf("f.csv", "[]")+"joins: {t: {path: t.csv, on: facts.k = t.id, where: 'coalesce(rate, 1) > 0'}}\n")
	expectPrinted(t, "v\n3\n")
}

func TestACityNamedLikeAState(t *testing.T) {
	for _, c := range []struct{ keys, levels, want string }{
		{"", "NY,NY\nNY,b\nNY,NY\n", "Total,3\nNY,3\nNY > NY,1\nb,2\n"},
		{"", "NY,NY\nb,b\n", "Total,3\nNY,1\nb,2\n"},
		{"", "DC,NY\nNY,b\nDC,NY\n", "Total,3\nDC,1\nDC > NY,1\nNY,2\nb,2\n"},
		{"", "NY,b\nDC,NY\n", "Total,3\nNY,2\nb,2\nDC,1\nDC > NY,1\n"},
		{", inner: drop", "NY,NY\nNY,b\n", "Total,2\nNY,2\nb,2\n"},
		{"", "A,NY\nB,NY\nB,b\n", `!g.csv:3: "NY" is under "B" here, and under "A" at g.csv:2`},
		{"", "NY,b\nA,NY\nB,NY\n", `!g.csv:4: "NY" is under "B" here, and under "A" at g.csv:3`},
		{", inner: add", "NY,b\nDC,NY\n", `!g.csv:3: "NY" is under "DC" here`},
	} {
		inFolder(t, "f.csv", "k,v\nNY,1\nb,2\n", "g.csv", "state,city\n"+c.levels,
			"job.yaml", sumOf("f.csv", "[k]")+"dimensions: {k: {hierarchy: {path: g.csv, levels: [state, city]}"+c.keys+"}}\n")
		if message, fails := strings.CutPrefix(c.want, "!"); fails {
			expectFailure(t, message)
		} else {
			expectPrinted(t, "k,v\n"+c.want)
		}
	}
}
