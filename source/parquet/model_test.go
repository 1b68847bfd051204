package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
)

// A modelType turns an integer into a value of some type, and the text it reads as.
type modelType struct {
	node      library.Node
	encodings []encoding.Encoding
	isNumber  bool
	value     func(n int64) (value any, text string)
}

var (
	forIntegers = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaBinaryPacked, &library.ByteStreamSplit}
	forFloats   = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.ByteStreamSplit}
	forFixed    = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaByteArray, &library.ByteStreamSplit}
	forText     = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaByteArray, &library.DeltaLengthByteArray}

	codecs = []compress.Codec{&library.Uncompressed, &library.Snappy, &library.Zstd, &library.Gzip, &library.Lz4Raw, &library.Brotli}
)

func digitsOf(n int64) string { return strconv.FormatInt(n, 10) }

var modelTypes = []modelType{
	{library.Int(32), forIntegers, true, func(n int64) (any, string) { return int32(n), digitsOf(n) }},
	{library.Int(64), forIntegers, true, func(n int64) (any, string) { return n << 44, digitsOf(n << 44) }},
	{library.Uint(32), forIntegers, true, func(n int64) (any, string) { return int32(n), fmt.Sprint(uint32(n)) }},
	{library.Uint(64), forIntegers, true, func(n int64) (any, string) { return n, fmt.Sprint(uint64(n)) }},
	{library.Decimal(2, 18, library.Int64Type), forIntegers, true, func(n int64) (any, string) { return n, decimal.New(n, 2).String() }},
	{library.Decimal(3, 10, library.FixedLenByteArrayType(5)), forFixed, true, func(n int64) (any, string) {
		return [5]byte(binary.BigEndian.AppendUint64(nil, uint64(n))[3:]), decimal.New(n, 3).String()
	}},
	{library.Decimal(1, 20, library.ByteArrayType), forText, true, func(n int64) (any, string) {
		return binary.BigEndian.AppendUint64(nil, uint64(n))[n&3:], decimal.New(n, 1).String()
	}},
	{library.Leaf(library.DoubleType), forFloats, true, func(n int64) (any, string) { return float64(n) / 4, decimal.New(25*n, 2).Trim(0).String() }},
	{library.Leaf(library.FloatType), forFloats, true, func(n int64) (any, string) { return float32(n) / 10, decimal.New(n, 1).Trim(0).String() }},
	{library.Leaf(library.BooleanType), []encoding.Encoding{&library.Plain, &library.RLE}, false, func(n int64) (any, string) {
		return n&1 == 1, strconv.FormatBool(n&1 == 1)
	}},
	{library.Date(), forIntegers, false, func(n int64) (any, string) {
		return int32(n), time.Date(1970, 1, 1+int(n), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}},
	{library.String(), forText, true, func(n int64) (any, string) { return " " + digitsOf(n), digitsOf(n) }},
	{library.String(), forText, false, func(n int64) (any, string) { return "a longer text: " + digitsOf(n), "a longer text: " + digitsOf(n) }},
}

// A model is a file written by parquet-go, and the texts that it holds by column.
type model struct {
	data  []byte
	texts [][]string
	needs []source.Need
}

func columnName(i int) string { return fmt.Sprintf("c%02d", i) }

func newModel(t testing.TB, random *rand.Rand, rows int, options ...library.WriterOption) model {
	t.Helper()
	m := model{texts: make([][]string, len(modelTypes))}
	group, table := library.Group{}, make([]library.Row, rows)
	for i, kind := range modelTypes {
		name, nulls := columnName(i), []float64{-1, 0, 0.3, 1}[random.IntN(4)]
		if group[name] = library.Encoded(kind.node, kind.encodings[random.IntN(len(kind.encodings))]); nulls >= 0 {
			group[name] = library.Optional(group[name])
		}
		if m.needs = append(m.needs, source.Need{Column: name}); kind.isNumber {
			m.needs = append(m.needs, source.Need{Column: name, Kind: source.Number})
		}
		spread, sticky, n := []int64{1, 2, 4, 50, 99999}[random.IntN(5)], random.IntN(2) == 0, int64(0)
		for row := range table {
			if !sticky || random.IntN(20) == 0 {
				n = random.Int64N(spread) - spread/3
			}
			value, text := kind.value(n)
			cell := library.ValueOf(value).Level(0, int(min(1, nulls+1)), i)
			if random.Float64() < nulls {
				cell, text = library.NullValue().Level(0, 0, i), ""
			}
			table[row], m.texts[i] = append(table[row], cell), append(m.texts[i], text)
		}
	}
	m.data = write(t, group, table, options...)
	return m
}

func write(t testing.TB, group library.Group, rows []library.Row, options ...library.WriterOption) []byte {
	t.Helper()
	var data bytes.Buffer
	writer := library.NewWriter(&data, append(options, library.NewSchema("model", group))...)
	if _, err := writer.WriteRows(rows); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func open(t testing.TB, data []byte) source.Source {
	return New(sourcetest.File(t, "model.parquet", string(data)), Options{})
}

func (m *model) text(need source.Need, row int64) string {
	column, _ := strconv.Atoi(need.Column[1:])
	text := m.texts[column][row]
	if number, err := decimal.Parse(text); err == nil && need.Kind == source.Number {
		return number.Trim(0).String()
	}
	return text
}

func pickSome(random *rand.Rand, rows int) source.Rows {
	share := []float64{0, 0.05, 0.6, 2}[random.IntN(4)]
	if share > 1 {
		return nil
	}
	picked := source.Rows{}
	for row := range rows {
		for random.Float64() < share {
			picked = append(picked, uint32(row))
		}
	}
	return picked
}

// check compares every way of reading a batch with the model.
func (m *model) check(random *rand.Rand, b source.Batch) error {
	first, rows := b.Place(0).Line-1, pickSome(random, b.Len())
	for i, need := range m.needs {
		if need.Kind == source.Text && random.IntN(2) == 0 {
			if err := m.checkSift(b, i); err != nil {
				return err
			}
		}
	}
	for at, cells := range sourcetest.Cells(b, m.needs, rows) {
		row := first + int64(at)
		if rows != nil {
			row = first + int64(rows[at])
		}
		for i, need := range m.needs {
			if want := m.text(need, row); cells[i] != want {
				return fmt.Errorf("row %d of %v is %q, want %q", row, need, cells[i], want)
			}
		}
	}
	for i, need := range m.needs {
		if integers, ok := b.Integers(i, nil); ok && need.Kind == source.Text {
			for at, n := range integers {
				if want := m.text(need, first+int64(at)); digitsOf(n) != want || n >= 1e18 || n <= -1e18 {
					return fmt.Errorf("row %d of %v is the integer %d, want %q", first+int64(at), need, n, want)
				}
			}
		}
	}
	return nil
}

func (m *model) checkSift(b source.Batch, need int) error {
	passes := func(text string) bool { return text == "" || text[len(text)-1]%2 == 1 }
	mask := slices.Repeat([]uint64{^uint64(0)}, (b.Len()+63)/64)
	sifted := b.(*batch).Sift(need, func(dict *source.Dict) []bool {
		return new(source.Memo[bool]).Table(dict, func(code uint32) bool { return passes(dict.Text(code)) })
	}, mask)
	for row := range b.Len() {
		text := m.text(m.needs[need], b.Place(row).Line-1)
		if got := mask[row/64]>>(row%64)&1 == 1; got != (passes(text) || !sifted) {
			return fmt.Errorf("sifting %v gives %v for %q", m.needs[need], got, text)
		}
	}
	return nil
}

func TestEveryEncodingReadsAsTheModel(t *testing.T) {
	for seed := range uint64(36) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows := []int{1, 70, 900, 2500}[random.IntN(4)]
		m := newModel(t, random, rows,
			library.Compression(codecs[seed%6]), library.DataPageVersion(1+int(seed/6%2)),
			library.PageBufferSize(300<<random.IntN(9)), library.MaxRowsPerRowGroup(200<<random.IntN(5)),
			library.DictionaryMaxBytes(1000<<random.IntN(9)))
		counts, randoms := make([]int, 3), []*rand.Rand{random, rand.New(rand.NewPCG(seed, 2)), rand.New(rand.NewPCG(seed, 3))}
		err := open(t, m.data).Scan(t.Context(), source.Request{Needs: m.needs, Workers: 3}, func(worker int, b source.Batch) error {
			counts[worker] += b.Len()
			return m.check(randoms[worker], b)
		})
		if got := counts[0] + counts[1] + counts[2]; err != nil || got != rows {
			t.Fatalf("seed %d: %d of %d rows: %v", seed, got, rows, err)
		}
	}
}
