package parquet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
)

func testFile(name string) source.Source {
	return New(filepath.Join("testdata", name+".parquet"), Options{})
}

func TestFilesOfOtherPrograms(t *testing.T) {
	for _, name := range []string{"duckdb", "duckdb-v2", "polars", "polars-enum", "spark", "spark-legacy-v2"} {
		t.Run(name, func(t *testing.T) {
			for columns, want := range map[string]string{
				"name":            "Zoë  01",
				"small #small":    "-128|-128 | 127|127",
				"big #big":        "-9223372036854775808|-9223372036854775808 | 42|42",
				"price #price":    "-0.05|-0.05 | 1234567.89|1234567.89",
				"total #total":    "123456789012345.678|123456789012345.678 | -1.000|-1",
				"huge #huge":      "-1234567890123456789012345678901234.5678|-1234567890123456789012345678901234.5678 | 2.5000|2.5",
				"single #single":  "0.1|0.1 | -2|-2",
				"double #double":  "0.0000001|0.0000001 | 1.5|1.5",
				"flag #flag":      "true|1 | false|0",
				"day @day":        "1969-12-31|1969-12-31 | 2024-02-29|2024-02-29",
				"moment @moment":  "1969-12-31 23:59:59.5|1969-12-31 | 2024-02-29 00:00:00|2024-02-29",
				"#nested.x NAME?": "7|Zoë | |01",
				"absent? #other?": "| | |",
				"#day":            `!column "day": "1969-12-31" is not a number`,
				"@small":          `!column "small": "-128" is not a date`,
				"nam":             `!there is no column "nam"; did you mean "name"?`,
			} {
				sourcetest.Expect(t, testFile(name), columns, want)
			}
		})
	}
}

func TestRarerTypes(t *testing.T) {
	for columns, want := range map[string]string{
		"unsigned #unsigned":     "4294967295|4294967295 | 1|1",
		"unsigned64 #unsigned64": "18446744073709551615|18446744073709551615 | 2|2",
		"clock id":               "09:30:00|00112233-4455-6677-8899-aabbccddeeff | 23:59:59.25|",
		"bytes":                  "!is not text in UTF-8",
		"span":                   `!column "span" cannot be read: it holds intervals`,
		"list.list.element":      "!it is part of a list or a map",
	} {
		sourcetest.Expect(t, testFile("duckdb"), columns, want)
	}
	sourcetest.Expect(t, testFile("polars-enum"), "#half", "0.099975586  -2")
}

func TestFoldersAreColumns(t *testing.T) {
	data, err := os.ReadFile("testdata/duckdb.parquet")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "year=1999", "year=2024", "plain", "town=A%2FB", "gap=__HIVE_DEFAULT_PARTITION__", "small=9", "part.parquet")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	sourcetest.Expect(t, New(path, Options{}), "#year town gap small", "2024|A/B||-128 2024|A/B|| 2024|A/B||127")
}

func TestANameThatEndsInGz(t *testing.T) {
	data, err := os.ReadFile("testdata/duckdb.parquet")
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, errWrite := writer.Write(data)
	if err := errors.Join(err, errWrite, writer.Close()); err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{string(data): "-128  127", packed.String(): "-128  127", packed.String()[:500]: "!a.parquet.gz: "} {
		sourcetest.Expect(t, New(sourcetest.File(t, "a.parquet.gz", content), Options{}), "small", want)
	}
}

func TestWhatIsNoParquetFileSaysSo(t *testing.T) {
	for path, want := range map[string]string{
		sourcetest.File(t, "empty", ""):                 "empty: this is not a Parquet file",
		sourcetest.File(t, "text", "a,b\n1,2\n"):        "text: this is not a Parquet file",
		sourcetest.File(t, "cut", "PAR1 and so on"):     "cut: the file has no footer",
		sourcetest.File(t, "secret", "PARE and so on."): "secret: the file is encrypted",
		"testdata": "testdata: only an ordinary file",
	} {
		sourcetest.Expect(t, New(path, Options{}), "a", "!"+want)
	}
}
