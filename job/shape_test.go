package job

import (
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
