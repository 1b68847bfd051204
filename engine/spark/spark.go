// Package spark reads tables, queries and files on an Apache Spark cluster,
// through Spark Connect.
package spark

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/marrow-olap/marrow/engine"
)

// Open returns the cluster at a URL such as sc://host:15002/;token=…. It takes
// the settings use_ssl, token, user_id, user_agent and session_id, and sends any
// others as headers.
func Open(url string) (*engine.Server, error) {
	address, err := parse(url)
	if err != nil {
		return nil, err
	}
	return engine.NewServer(&driver{session: session{address: address}}, &dialect), nil
}

var dialect = engine.Dialect{
	Name:      "Spark",
	NameQuote: "`",
	Literal:   literal,
	Decimal:   func(digits, scale int) string { return fmt.Sprintf("decimal(%d, %d)", digits, scale) },
	Float:     "double",
	Text:      "string",
	Matches:   "(%s RLIKE %s)",
	InZone:    "from_utc_timestamp(%s, %s)",
	Month:     "trunc(%s, 'month')",
	MaxDigits: 38,
}

func literal(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

// settings keep a session from rounding, dropping or rewriting anything silently,
// whatever the cluster's defaults are.
var settings = map[string]string{
	"spark.sql.ansi.enabled":                     "true",
	"spark.sql.csv.parser.columnPruning.enabled": "false", // or short rows would pass
	"spark.sql.csv.filterPushdown.enabled":       "false",
	"spark.sql.files.ignoreCorruptFiles":         "false",
	"spark.sql.files.ignoreMissingFiles":         "false",
	"spark.sql.legacy.charVarcharAsString":       "false",
	"spark.sql.parser.escapedStringLiterals":     "false",
	"spark.sql.parser.quotedRegexColumnNames":    "false",
	"spark.sql.session.timeZone":                 "UTC",
	"spark.sql.variable.substitute":              "false",

	"spark.sql.sources.partitionColumnTypeInference.enabled": "false", // month=01 is not 1
}

type driver struct{ session }

func (d *driver) Query(ctx context.Context, statement string, row func(fields [][]byte) error) error {
	return d.execute(ctx, object{"root": object{"sql": object{"query": statement}}}, func(stream []byte) error {
		return readArrow(stream, row)
	})
}

func readArrow(stream []byte, row func(fields [][]byte) error) error {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return err
	}
	defer reader.Release()
	fields := make([][]byte, reader.Schema().NumFields())
	for reader.Next() {
		record := reader.Record()
		for i := range int(record.NumRows()) {
			for at, column := range record.Columns() {
				texts, ok := column.(array.StringLike)
				if !ok {
					return fmt.Errorf("a result came as %s, not as text", column.DataType())
				}
				if fields[at] = fields[at][:0]; texts.IsValid(i) {
					fields[at] = append(fields[at], texts.Value(i)...)
				}
			}
			if err := row(fields); err != nil {
				return err
			}
		}
	}
	return reader.Err()
}

func (d *driver) Describe(ctx context.Context, statement string) (columns []engine.Column, err error) {
	err = d.Query(ctx, "DESCRIBE QUERY "+statement, func(fields [][]byte) error {
		column, known := types[string(fields[1])]
		if !known {
			if _, err := fmt.Sscanf(string(fields[1]), "decimal(%d,%d)", &column.Digits, &column.Scale); err == nil {
				column.Type = engine.Decimal
			}
		}
		column.Name = string(fields[0])
		columns = append(columns, column)
		return nil
	})
	return columns, err
}

var types = map[string]engine.Column{
	"boolean":       {Type: engine.Boolean},
	"tinyint":       {Type: engine.Integer, Digits: 3},
	"smallint":      {Type: engine.Integer, Digits: 5},
	"int":           {Type: engine.Integer, Digits: 10},
	"bigint":        {Type: engine.Integer, Digits: 20},
	"float":         {Type: engine.Float32},
	"double":        {Type: engine.Float64},
	"date":          {Type: engine.Date},
	"timestamp":     {Type: engine.Timestamp, Instant: true},
	"timestamp_ntz": {Type: engine.Timestamp},
}
