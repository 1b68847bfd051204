package parquet

import (
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

func TestWhoseBoundsCount(t *testing.T) {
	types := []struct {
		name string
		valueType
	}{
		{"integer", valueType{stored: format.Int64, width: 8, meaning: isSigned}},
		{"date", valueType{stored: format.Int32, width: 4, meaning: isDate}},
		{"decimal", valueType{stored: format.Int64, width: 8, meaning: isSigned, scale: 2}},
		{"text", valueType{stored: format.ByteArray, meaning: isText}},
		{"unsigned", valueType{stored: format.Int64, width: 8, meaning: isUnsigned}},
		{"float", valueType{stored: format.Double, width: 8, meaning: isFloat}},
		{"wide", valueType{stored: format.FixedLenByteArray, width: 16, meaning: isBigEndian}},
		{"varying", valueType{stored: format.ByteArray, meaning: isBigEndian}},
		{"int96", valueType{stored: format.Int96, width: 12, meaning: isTimestamp}},
	}
	const plain, all = "integer date", "integer date decimal text unsigned float wide"
	for createdBy, want := range map[string]string{
		"":                                       plain,
		"hyparquet":                              plain,
		"parquet-mr":                             plain,
		"parquet-mr version 1.8.1 (build 4aba4)": plain,
		"parquet-cpp version 1.5.1-SNAPSHOT":     plain,
		"parquet-mr version 1.10.0 (build 031a6)":      all,
		"parquet-cpp-arrow version 17.0.0":             all,
		"DuckDB version v1.5.1 (build 7dbb2e6)":        all,
		"marrow":                                       all,
		"parquet-cpp-arrow version 5.0.0":              "integer date decimal unsigned float wide",
		"parquet-rs version 53.0.0":                    "integer date decimal text unsigned float",
		"Polars":                                       "integer date decimal text",
		"Arrow2 - Native Rust implementation of Arrow": "",
	} {
		var trusted []string
		for _, c := range types {
			if parseWriter(createdBy).hasRightBounds(&c.valueType) {
				trusted = append(trusted, c.name)
			}
		}
		if got := strings.Join(trusted, " "); got != want {
			t.Errorf("%q is trusted for %q, want %q", createdBy, got, want)
		}
	}
}
