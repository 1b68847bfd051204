package routes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	stdcsv "encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
	"github.com/marrow-olap/marrow/source/parquet"
	"github.com/marrow-olap/marrow/source/records"
	"github.com/marrow-olap/marrow/source/xlsx"
)

var must = enginetest.Must

// An input is facts as the library takes them, and as a job file names them.
type input struct {
	name   string
	source source.Source
	// keys are nil if no job can say this. Joins are the job's.
	keys  any
	joins object
	// isJoined is set if a run needs memory for joined tables.
	isJoined bool
}

// A store saves tables in the formats.
type store struct {
	dice
	t *testing.T
	// database and server are nil without PostgreSQL.
	database *enginetest.Database
	server   *engine.Server
	tables   int
}

type format func(table) input

func (s *store) formats() []format {
	all := []format{s.csv, s.parquet, s.workbook, s.memory}
	if s.server != nil {
		all = append(all, s.postgres)
	}
	return all
}

func (s *store) anyFormat(t table) input { return pick(s.dice, s.formats()...)(t.shuffled(s.dice)) }

var spellings = []source.Spelling{
	{Decimal: ".", Date: "mdy"},
	{Decimal: ",", Date: "dmy"},
	{Decimal: ",", Date: "mdy", Missing: []string{":"}},
	{Decimal: ".", Date: "dmy", Missing: []string{"n/a"}},
}

// spelled writes the columns of some kinds in a notation.
func (t table) spelled(spelling source.Spelling, kinds ...kind) table {
	t = t.without()
	for at, c := range t.columns {
		for _, row := range t.rows {
			switch {
			case !slices.Contains(kinds, c.kind):
			case c.kind == numberText && row[at] == "" && spelling.Missing != nil:
				row[at] = spelling.Missing[0]
			case c.kind != date && c.kind != dateText:
				row[at] = strings.Replace(row[at], ".", spelling.Decimal, 1)
			case row[at] != "":
				row[at] = asDay(row[at]).Format(map[string]string{"dmy": "02/01/2006", "mdy": "01/02/2006"}[spelling.Date])
			}
		}
	}
	return t
}

func spelledInput(format string, spelling source.Spelling, src source.Source, keys object) input {
	maps.Copy(keys, object{"decimal": spelling.Decimal, "date": spelling.Date})
	if spelling.Missing != nil {
		keys["missing"] = spelling.Missing
	}
	return input{name: fmt.Sprint(format, spelling), source: src, keys: keys}
}

// asDay, asFloat and asDigits give the library's empty value for the empty text.
func asDay(value string) time.Time {
	day, _ := time.Parse(time.DateOnly, value)
	return day
}

func asFloat(value string) float64 {
	number, _ := strconv.ParseFloat(cmp.Or(value, "NaN"), 64)
	return number
}

func asDigits(value string) int64 {
	digits, err := strconv.ParseInt(strings.Replace(value, ".", "", 1), 10, 64)
	if err != nil {
		return decimal.EmptyInt
	}
	return digits
}

func save(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func delimited(t *testing.T, rows [][]string, delimiter rune) []byte {
	var out bytes.Buffer
	w := stdcsv.NewWriter(&out)
	w.Comma = delimiter
	must(t, w.WriteAll(rows))
	return out.Bytes()
}

func (t table) withHeader() [][]string { return append([][]string{t.names()}, t.rows...) }

// withFloats is for the formats that have none. Dividing by 1 makes them.
func (s *store) withFloats(in input, t table) input {
	for _, c := range t.columns {
		if c.kind == float {
			in = s.derive(in, c.name, c.name+" / 1")
		}
	}
	return in
}

func (s *store) csv(t table) input {
	spelling := pick(s.dice, spellings...)
	rows := t.spelled(spelling, cents, float, date, numberText, dateText).withHeader()
	path := save(s.t, "table.csv", delimited(s.t, rows, pick(s.dice, ',', ';', '\t')))
	src := csv.New(path, csv.Options{Spelling: spelling, ChunkSize: pick(s.dice, 0, 512)})
	return s.withFloats(spelledInput("csv", spelling, src, object{"path": path}), t)
}

func (s *store) workbook(t table) input {
	spelling := pick(s.dice, spellings...)
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range t.spelled(spelling, numberText, dateText).withHeader() {
		cells := make([]any, len(row))
		for at, value := range row {
			switch kind := t.columns[at].kind; {
			case value == "":
			case i > 0 && kind == date:
				cells[at] = asDay(value)
			case i > 0 && (kind == integer || kind == cents || kind == float):
				cells[at] = asFloat(value)
			default:
				cells[at] = value
			}
		}
		must(s.t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells))
	}
	path := filepath.Join(s.t.TempDir(), "table.xlsx")
	must(s.t, book.SaveAs(path))
	src := xlsx.New(path, xlsx.Options{Spelling: spelling})
	return s.withFloats(spelledInput("workbook", spelling, src, object{"path": path}), t)
}

func (s *store) parquet(t table) input {
	spelling := pick(s.dice, spellings...)
	t = t.spelled(spelling, numberText, dateText)
	var fields orderedGroup
	for _, c := range t.columns {
		fields.add(c.name, parquetType(c.kind))
	}
	var out bytes.Buffer
	w := parquetgo.NewWriter(&out, parquetgo.NewSchema("table", fields), parquetgo.MaxRowsPerRowGroup(pick[int64](s.dice, 7, 1000)))
	for _, row := range t.rows {
		values := make(parquetgo.Row, len(row))
		for at, value := range row {
			values[at] = parquetgo.NullValue().Level(0, 0, at)
			if value != "" {
				values[at] = parquetValue(t.columns[at].kind, value).Level(0, 1, at)
			}
		}
		_, err := w.WriteRows([]parquetgo.Row{values})
		must(s.t, err)
	}
	must(s.t, w.Close())
	path := save(s.t, "table.parquet", out.Bytes())
	return spelledInput("parquet", spelling, parquet.New(path, parquet.Options{Spelling: spelling}), object{"path": path})
}

// An orderedGroup keeps its fields in order, where a Group would sort them.
type orderedGroup struct {
	parquetgo.Group
	fields []parquetgo.Field
}

func (g orderedGroup) Fields() []parquetgo.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquetgo.Node) {
	g.fields = append(g.fields, parquetgo.Group{name: parquetgo.Optional(node)}.Fields()...)
}

func parquetType(k kind) parquetgo.Node {
	switch k {
	case integer:
		return parquetgo.Int(64)
	case cents:
		return parquetgo.Decimal(2, 14, parquetgo.Int64Type)
	case float:
		return parquetgo.Leaf(parquetgo.DoubleType)
	case date:
		return parquetgo.Date()
	}
	return parquetgo.String()
}

func parquetValue(k kind, value string) parquetgo.Value {
	switch k {
	case integer, cents:
		return parquetgo.Int64Value(asDigits(value))
	case float:
		return parquetgo.DoubleValue(asFloat(value))
	case date:
		return parquetgo.Int32Value(int32(asDay(value).Unix() / (24 * 60 * 60)))
	}
	return parquetgo.ByteArrayValue([]byte(value))
}

func (s *store) memory(t table) input {
	var fields []memory.Field[[]string]
	for at, c := range t.columns {
		field := memory.Text(c.name, func(row []string) string { return row[at] })
		switch c.kind {
		case integer:
			field = memory.Decimal(c.name, 0, func(row []string) int64 { return asDigits(row[at]) })
		case cents:
			field = memory.Decimal(c.name, 2, func(row []string) int64 { return asDigits(row[at]) })
		case float:
			field = memory.Float(c.name, func(row []string) float64 { return asFloat(row[at]) })
		case date:
			field = memory.Date(c.name, func(row []string) time.Time { return asDay(row[at]) })
		}
		fields = append(fields, field)
	}
	return input{name: "memory", source: memory.New(slices.Values(t.rows), fields...)}
}

// records can hold floats, and integers that are never empty.
func (s *store) records(t table) input {
	var fields []records.Field
	var keys []string
	for _, c := range t.columns {
		field := records.Field{Name: c.name, Type: map[kind]string{integer: "int64", float: "float64"}[c.kind]}
		fields = append(fields, field)
		keys = append(keys, fmt.Sprintf("%q: %q", field.Name, field.Type))
	}
	var data []byte
	for _, row := range t.rows {
		for at, value := range row {
			bits := uint64(asDigits(value))
			if t.columns[at].kind == float {
				bits = math.Float64bits(asFloat(value))
			}
			data = binary.BigEndian.AppendUint64(data, bits)
		}
	}
	path := save(s.t, "table.bin", data)
	src, err := records.New(path, records.Options{Fields: fields, ByteOrder: "big"})
	must(s.t, err)
	inOrder := json.RawMessage("{" + strings.Join(keys, ", ") + "}")
	return input{name: "records", source: src, keys: object{"path": path, "format": "records", "byte_order": "big", "fields": inOrder}}
}

func (s *store) postgres(t table) input {
	spelling := pick(s.dice, spellings...)
	types := map[kind]string{integer: "bigint", cents: pick(s.dice, "numeric(14, 2)", "numeric", "money"), float: "float8", date: "date"}
	var columns []string
	for _, c := range t.columns {
		columns = append(columns, c.name+" "+cmp.Or(types[c.kind], "text"))
	}
	s.tables++
	name := fmt.Sprint("t", s.tables)
	rows := delimited(s.t, t.spelled(spelling, numberText, dateText).withHeader(), ',')
	s.database.Load(s.t, name, strings.Join(columns, ", "), bytes.NewReader(rows))
	src, err := s.server.Source(engine.Table{Name: name, Spelling: spelling})
	must(s.t, err)
	return spelledInput("postgres "+types[cents], spelling, src, object{"url": s.database.URL, "table": name})
}
