package job

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestTablesWithALogAreRefused(t *testing.T) {
	for _, c := range []struct{ facts, data, log, want string }{
		{"t/**/*.parquet", "t/year=2024/a.parquet", "t/_delta_log/0.json", "a Delta table"},
		{"t/year=2024/a.parquet", "t/year=2024/a.parquet", "t/_delta_log/0.json", "a Delta table"},
		{"t/**", "t/a.parquet", "t/_delta_log/0.json", "a Delta table"},
		{"t", "t/a.parquet", "t/_delta_log/0.json", "a Delta table"},
		{"t/2024/03/*.parquet", "t/2024/03/a.parquet", "t/.hoodie/hoodie.properties", "a Hudi table"},
		{"t/**/*.parquet", "t/data/x/a.parquet", "t/metadata/v1.metadata.json", "an Iceberg table"},
		// These are opened.
		{"t/**/*.parquet", "t/data/a.parquet", "t/metadata/notes.json", "not a Parquet file"},
		{"export/*.parquet", "export/a.parquet", "t/_delta_log/0.json", "not a Parquet file"},
		{"t/a.csv", "t/a.csv", "t/_delta_log/0.json", "t/a.csv: the file is empty"},
	} {
		inFolder(t, "job.yaml", withFacts(c.facts), c.data, "", c.log, "{}")
		expectFailure(t, c.want)
	}
}

func TestPathsThatAreOneFileElsewhereAreRefused(t *testing.T) {
	for _, outputs := range []string{
		"[out.csv, OUT.csv]", "[a/x.xlsx, A/x.xlsx]", "[caf\u00e9.csv, cafe\u0301.csv]", "[\u00c9.csv, e\u0301.csv]",
	} {
		inFolder(t, "job.yaml", withTable("{by: [k], output: "+outputs+"}"), "f.csv", twoFacts)
		expectFailure(t, "on macOS or Windows they are one file")
	}
	// Where the two are one file, the message says so.
	inFolder(t, "job.yaml", withTable("{by: [k], output: F.csv}"), "f.csv", twoFacts)
	expectFailure(t, " input")
}

// onRead is an empty reader that does something when it is read.
type onRead func()

func (do onRead) Read([]byte) (int, error) {
	do()
	return 0, io.EOF
}

func TestAFileThatIsReplacedBetweenPassesIsAnError(t *testing.T) {
	const tables = "tables: {a: {by: [k], output: a.csv}, b: {facts: '-', by: [k], output: b.csv}}\n"
	inFolder(t, "job.yaml", someFacts+someMeasures+tables, "f.csv", twoFacts, "new.csv", twoFacts)
	j, err := Load("job.yaml")
	must(t, err)
	replace := onRead(func() { must(t, os.Rename("new.csv", "f.csv")) })
	_, err = j.Run(t.Context(), Options{Stdin: io.MultiReader(replace, strings.NewReader(twoFacts))})
	expectError(t, err, "f.csv: the file changed")
	if exists("a.csv") {
		t.Error("an output was written")
	}
}
