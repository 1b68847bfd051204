package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
)

// readAllWays reads each column that it can in every way, up to some thousand rows.
func readAllWays(ctx context.Context, data []byte) (cells [][]string, err error) {
	l, err := readLayout("", bytes.NewReader(data), int64(len(data)), source.Spelling{})
	if err != nil {
		return nil, err
	}
	request := source.Request{Workers: 1}
	for _, c := range l.columns {
		for kind := source.Text; kind <= source.Date && c.problem == nil; kind++ {
			request.Wanted = append(request.Wanted, []source.Condition{{Need: request.Need(c.name, kind), Min: "1"}})
		}
	}
	s, err := newScan(&file{}, bytes.NewReader(data), l, request)
	if err != nil {
		return nil, err
	}
	err = s.run(ctx, make([]ability.WorkerCache, max(1, s.request.Workers)), func(_ int, b source.Batch) error {
		for i := range request.Needs {
			b.(*batch).Sift(i, func(dict *source.Dict) []bool { return make([]bool, dict.Len()) }, make([]uint64, (b.Len()+63)/64))
			b.Integers(i, nil)
		}
		b.Lead(0)
		if cells = append(cells, sourcetest.Cells(b, request.Needs, nil)...); len(cells) > 5000 {
			return errEnough
		}
		return nil
	})
	return cells, err
}

func smallModel(t testing.TB, seed uint64) []byte {
	return newModel(t, rand.New(rand.NewPCG(seed, 1)), 12,
		library.Compression(codecs[seed%6]), library.DataPageVersion(1+int(seed%2))).data
}

func TestACutFileIsAnError(t *testing.T) {
	data := smallModel(t, 1)
	for size := range len(data) {
		if _, err := readAllWays(t.Context(), data[:size]); err == nil {
			t.Fatalf("no error at %d of %d bytes", size, len(data))
		}
	}
}

// The files of parquet-go have checksums, which leave only the headers unguarded.
func TestADamagedPageIsAnErrorOrHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(4) {
		data := smallModel(t, seed)
		want, err := readAllWays(t.Context(), data)
		if err != nil || len(want) == 0 {
			t.Fatalf("%d rows; %v", len(want), err)
		}
		footer := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
		for range 250 {
			at, damagedData := random.IntN(footer), slices.Clone(data)
			damagedData[at] ^= 1 << random.IntN(8)
			if got, err := readAllWays(t.Context(), damagedData); err == nil && !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("seed %d: changing byte %d changes the rows", seed, at)
			}
		}
	}
}

func TestDamageOutranksWhatTheReaderMakesOfIt(t *testing.T) {
	data := oneColumn(t, library.String(), []any{"unmistakable"}, library.DataPageStatistics(false))
	data[bytes.Index(data, []byte("unmistakable"))]++
	err := open(t, data).Scan(t.Context(), sourcetest.Request(1, "x"), func(_ int, b source.Batch) error {
		b.Texts(0, nil)
		return errors.New("the value is empty")
	})
	if want := `model.parquet: column "x", row group 1: the file is damaged: a page does not match its checksum`; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestFootersCannotClaimAllMemory(t *testing.T) {
	for name, footer := range map[string]string{
		"a list of 2 billion": "\x29\xfc\xff\xff\xff\xff\x07",
		"endless nesting":     strings.Repeat("\xfc", 16<<20),
	} {
		data := append(binary.LittleEndian.AppendUint32([]byte(magic+footer), uint32(len(footer))), magic...)
		if _, err := readAllWays(t.Context(), data); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := readAllWays(t.Context(), data)
		if again, errAgain := readAllWays(t.Context(), data); (err == nil) != (errAgain == nil) || !slices.EqualFunc(first, again, slices.Equal) {
			t.Errorf("two readings differ: %v, %v", err, errAgain)
		}
	})
}

// FuzzPage gets past the checksums and codecs, which stop most changes to a file.
func FuzzPage(f *testing.F) {
	for seed := range uint64(8) {
		data := newModel(f, rand.New(rand.NewPCG(seed, 1)), 40, library.DataPageVersion(1)).data
		l, err := readLayout("", bytes.NewReader(data), int64(len(data)), source.Spelling{})
		if err != nil {
			f.Fatal(err)
		}
		for i, c := range l.columns {
			in := chunk{meta: &l.RowGroups[0].Columns[i].Meta, rows: l.Rows}
			if err := in.list(&decoder{file: bytes.NewReader(data), size: l.size, thrift: newThriftDecoder()}); err != nil {
				f.Fatal(err)
			}
			h := in.pages[0]
			f.Add(data[h.offset:][:h.size], uint8(c.stored), uint8(h.encoding), uint8(c.level), uint8(h.rows))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, stored, encoding, level, rows uint8) {
		const entries = 50
		c := column{valueType: storedTypes[stored%8], level: int(level % 3)}
		if c.stored = format.Type(stored % 8); c.stored == format.FixedLenByteArray {
			c.width = 5
		}
		h := pageHeader{size: len(data), rows: 1 + int(rows-1), encoding: format.Encoding(encoding), levelEncoding: format.RLE}
		var p page
		if (&decoder{file: bytes.NewReader(data), size: int64(len(data))}).decodeData(&p, &h, &c, entries) != nil {
			return
		}
		if p.direct && p.values.count != h.rows || !p.direct && len(p.indices.Read(nil, 0, h.rows, nil)) != p.indices.Len() {
			t.Errorf("the page does not have its %d rows", h.rows)
		}
		for i := 0; i < p.values.count && !p.usesDictionary; i++ {
			c.print(p.values.at(uint32(i)))
		}
	})
}
