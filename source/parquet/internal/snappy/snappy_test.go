package snappy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// columns make the next value of a page.
var columns = []struct {
	name string
	add  func(page []byte, r *rand.Rand) []byte
}{
	{"amounts", func(page []byte, r *rand.Rand) []byte { return binary.LittleEndian.AppendUint64(page, r.Uint64N(1e5)) }},
	{"rising", func(page []byte, _ *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint64(page, uint64(len(page)))
	}},
	{"uuids", func(page []byte, r *rand.Rand) []byte {
		return fmt.Appendf(page, "$\x00\x00\x00%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Uint64N(1<<48))
	}},
	{"paths", func(page []byte, r *rand.Rand) []byte {
		return fmt.Appendf(page, "/catalogue/department-%d/shelf-%d/%d.html", r.IntN(20), r.IntN(500), r.IntN(1e6))
	}},
	{"runs", func(page []byte, r *rand.Rand) []byte {
		return append(page, bytes.Repeat(noise(r, 1+r.IntN(40)), r.IntN(30))...)
	}},
	{"noise", func(page []byte, r *rand.Rand) []byte { return append(page, noise(r, r.IntN(400))...) }},
}

func noise(r *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	return data
}

// check holds Decode against the library, and sees that it writes nothing outside its buffer.
func check(t *testing.T, block []byte) {
	t.Helper()
	const fence = 512
	size, err := snappy.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return
	}
	want, err := snappy.DecodeStrict(nil, block)
	memory := make([]byte, fence+size+fence)
	got := memory[fence:][:size]
	ok := Decode(got, block)
	if err == nil && (!ok || !bytes.Equal(got, want)) {
		t.Fatalf("a sound block of %d bytes is misread", size)
	}
	if _, err := snappy.Decode(nil, block); ok && err != nil {
		t.Fatalf("a damaged block of %d bytes is accepted", size)
	}
	if !bytes.Equal(slices.Concat(memory[:fence], memory[fence+size:]), make([]byte, 2*fence)) {
		t.Fatal("bytes outside the buffer were written")
	}
}

func TestDecodeAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var page []byte
		kinds := 1 + r.IntN(len(columns)) // the first ones make pairs
		for size := r.IntN(1 << r.IntN(18)); len(page) < size; {
			column := columns[r.IntN(kinds)]
			for range r.IntN(200) {
				page = column.add(page, r)
			}
		}
		block := snappy.Encode(nil, page)
		check(t, block)
		if Decode(make([]byte, len(page)+1), block) {
			t.Fatal("a block of another length is accepted")
		}
		check(t, block[:r.IntN(len(block))])
		for range 5 {
			block[r.IntN(len(block))] = byte(r.Uint32())
			check(t, block)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, column := range columns {
		f.Add(snappy.Encode(nil, pageOf(column.add, 2000)))
	}
	f.Add([]byte("\x06\x04ab\x0f\x02\x00\x00\x00")) // an offset in four bytes
	f.Fuzz(check)
}

func pageOf(add func([]byte, *rand.Rand) []byte, size int) (page []byte) {
	for r := rand.New(rand.NewPCG(3, 4)); len(page) < size; {
		page = add(page, r)
	}
	return page
}

// encodeInParts copies only within each 64 KiB, as the encoders of C++, Java and Rust do.
func encodeInParts(page []byte) []byte {
	block := binary.AppendUvarint(nil, uint64(len(page)))
	for part := range slices.Chunk(page, 1<<16) {
		encoded := snappy.Encode(nil, part)
		_, header := binary.Uvarint(encoded)
		block = append(block, encoded[header:]...)
	}
	return block
}

func BenchmarkDecode(b *testing.B) {
	for _, column := range columns {
		page := pageOf(column.add, 1<<20)
		block := encodeInParts(page)
		b.Run(column.name+"/own", func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				Decode(page, block)
			}
		})
		b.Run(column.name+"/library", func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				_, _ = snappy.Decode(page, block)
			}
		})
	}
}
