package records_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/records"
)

// fields makes one of each type, named after it.
func fields(types string) (list []records.Field) {
	for name := range strings.FieldsSeq(types) {
		list = append(list, records.Field{Name: name, Type: name})
	}
	return list
}

func open(t testing.TB, o records.Options, extra string, values ...any) source.Source {
	t.Helper()
	order := map[string]binary.ByteOrder{"big": binary.BigEndian, "little": binary.LittleEndian}[o.ByteOrder]
	var content []byte
	for _, value := range values {
		var err error
		if content, err = binary.Append(content, order, value); err != nil {
			t.Fatal(err)
		}
	}
	src, err := records.New(sourcetest.File(t, "f.bin", string(content)+extra), o)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func TestEveryTypeInEitherOrder(t *testing.T) {
	const columns = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64"
	const want = "-128|255|-32768|65535|-2147483648|4294967295|-9223372036854775808|18446744073709551615|1.005|-0.1 1|2|3|4|5|6|7|8||"
	for _, order := range []string{"big", "little"} {
		for _, chunkSize := range []int{0, 1, 50} {
			src := open(t, records.Options{Fields: fields("pad3 " + columns), ByteOrder: order, ChunkSize: chunkSize}, "",
				[3]byte{}, int8(math.MinInt8), uint8(math.MaxUint8), int16(math.MinInt16), uint16(math.MaxUint16), int32(math.MinInt32),
				uint32(math.MaxUint32), int64(math.MinInt64), uint64(math.MaxUint64), float32(1.005), -0.1,
				[3]byte{}, int8(1), uint8(2), int16(3), uint16(4), int32(5), uint32(6), int64(7), uint64(8), float32(math.NaN()), math.NaN())
			sourcetest.Expect(t, src, columns, want)
			sourcetest.Expect(t, src, "#"+strings.ReplaceAll(columns, " ", " #"), want)
		}
	}
}

func TestFaultsAndErrors(t *testing.T) {
	o := records.Options{Fields: fields("int32 float32"), ByteOrder: "big"}
	sourcetest.Expect(t, open(t, o, "", int32(20240331), float32(1)), "@int32 x? #y?", "2024-03-31||")
	sourcetest.Expect(t, open(t, o, "", int32(1), float32(math.Inf(1))), "#float32", "!is not a finite number")
	sourcetest.Expect(t, open(t, o, "abc", int32(1), float32(1)), "int32", "!f.bin:2: the last record has 3 of its 8 bytes")
	sourcetest.Expect(t, open(t, o, ""), "int32", "")
	sourcetest.Expect(t, open(t, o, ""), "int23", `!did you mean "int32"`)
	for types, want := range map[string]string{"": "`fields`", "int": "unknown type", "pad0": "unknown type", "int16": "`byte_order`", "int8 pad20000000": "16 MiB"} {
		if _, err := records.New("f.bin", records.Options{Fields: fields(types)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", types, err, want)
		}
	}
}

func TestFloatsAreToldAlsoWhenUnpivoted(t *testing.T) {
	src := open(t, records.Options{Fields: fields("float32 int8 float64"), ByteOrder: "big"}, "")
	floats, err := ability.Floats(t.Context(), combine.Unpivot(src, combine.Unpivoting{From: "int8"}))
	if got, want := fmt.Sprint(floats), "map[float32:32 value:64]"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestIntegersOfPickedRows(t *testing.T) {
	src := open(t, records.Options{Fields: fields("int64"), ByteOrder: "little"}, "", []int64{-1, 1e18, 3})
	var got string
	err := src.Scan(t.Context(), sourcetest.Request(1, "int64"), func(_ int, batch source.Batch) error {
		got = fmt.Sprint(batch.Integers(0, source.Rows{0, 2, 2})) + fmt.Sprint(batch.Integers(0, nil))
		return nil
	})
	if want := "[-1 3 3] true[] false"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func BenchmarkScan(b *testing.B) {
	type invoice struct {
		Contract    int32
		Time        int8
		Amount      float32
		Consumption int16
		_           [5]byte
	}
	invoices := make([]invoice, 1<<20)
	for i := range invoices {
		invoices[i] = invoice{Contract: int32(i), Time: int8(i % 36), Amount: float32(i*7919%100_000) / 100, Consumption: int16(i)}
	}
	src := open(b, records.Options{Fields: fields("int32 int8 float32 int16 pad5"), ByteOrder: "big"}, "", invoices)
	for b.Loop() {
		err := src.Scan(b.Context(), sourcetest.Request(1, "int32", "int8", "#float32", "#int16"), func(_ int, batch source.Batch) error {
			batch.Integers(0, nil)
			batch.Texts(1, nil)
			batch.Numbers(2, nil)
			batch.Numbers(3, nil)
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(invoices)), "ns/row")
}
