package join

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// records hold the codes of all of a position's text columns, packed side by side.
// Facts reach positions at random, so the fewer cache lines these take, the faster.
type records struct {
	bytes []byte
	size  int
	// A record is read in words of 64 bits, which start at these bytes of it.
	words []int
}

// A field is where a record holds a column's code.
type field struct {
	*coding
	word  int
	shift uint
	mask  uint32
}

// pack makes the records of a step's positions, and returns the field of each column.
func pack(ctx context.Context, workers, positions int, columns []ref) (records, []field, error) {
	fields := make([]field, len(columns))
	err := parallel.Each(ctx, workers, len(columns), func(_, i int) error {
		fields[i].coding = columns[i].column().coding()
		return nil
	})
	if err != nil || len(columns) == 0 {
		return records{}, nil, err
	}
	r := assignFields(fields)
	r.bytes = mem.Make[byte](positions*r.size + 8)

	const blockRows = 1 << 12
	buffers := make([][blockRows]uint64, workers)
	return r, fields, parallel.Each(ctx, workers, (positions+blockRows-1)/blockRows, func(worker, block int) error {
		from, to := block*blockRows, min((block+1)*blockRows, positions)
		for word := range r.words {
			words := buffers[worker][:to-from]
			clear(words)
			for n, f := range fields {
				if f.word == word {
					f.put(words, columns[n].relation.rows[from:to])
				}
			}
			r.store(word, from, words)
		}
		return nil
	})
}

// put adds the codes of some rows to their words.
func (f *field) put(words []uint64, rows []uint32) {
	codes, shift := f.codes, f.shift&63
	words = words[:len(rows)]
	for i, row := range rows {
		words[i] |= uint64(codes[row]) << shift
	}
}

func assignFields(fields []field) records {
	r := records{words: []int{0}}
	used := 0
	for i := range fields {
		width := bits.Len32(fields[i].limit - 1)
		if used+width > 64 {
			r.words, used = append(r.words, r.size), 0
		}
		word := len(r.words) - 1
		fields[i].word, fields[i].shift, fields[i].mask = word, uint(used), uint32(1<<width-1)
		used += width
		r.size = r.words[word] + (used+7)/8
	}
	return r
}

// store writes one word of consecutive records, and no byte beyond it.
func (r *records) store(word, position int, values []uint64) {
	start, end := r.words[word], r.size
	if word+1 < len(r.words) {
		end = r.words[word+1]
	}
	var bytes [8]byte
	own := r.bytes[position*r.size:][:len(values)*r.size]
	for i, value := range values {
		at := i*r.size + start
		if len(r.words) == 1 && at+8 <= len(own) { // the next record overwrites what is too much
			binary.LittleEndian.PutUint64(own[at:], value)
			continue
		}
		binary.LittleEndian.PutUint64(bytes[:], value)
		copy(own[at:], bytes[:end-start])
	}
}

// fetch reads one word of each position's record.
func (r *records) fetch(buffer []uint64, word int, positions []uint32) []uint64 {
	buffer = mem.Sized(buffer, len(positions))
	bytes, size, words := r.bytes[r.words[word]:], r.size, buffer[:len(positions)]
	for i, position := range positions { // so short a loop overlaps its cache misses without a hint
		at := int(position) * size
		words[i] = binary.LittleEndian.Uint64(bytes[at : at+8])
	}
	return buffer
}

func (f *field) unpack(buffer []uint32, words []uint64) (codes []uint32, highest uint32) {
	codes = mem.Sized(buffer, len(words))[:len(words)]
	done, highest := f.unpackLeading(codes, words)
	shift, mask := f.shift&63, f.mask
	for i := done; i < len(words); i++ {
		code := uint32(words[i]>>shift) & mask
		codes[i], highest = code, max(highest, code)
	}
	return codes, highest
}

// unpackIntegers fails where a value is empty or a fault.
func (f *field) unpackIntegers(buffer []int64, words []uint64) ([]int64, bool) {
	buffer = mem.Sized(buffer, len(words))[:len(words)]
	shift, mask, low, count := f.shift&63, uint64(f.mask), f.low, uint64(f.count)
	for i, word := range words {
		code := word >> shift & mask
		if code >= count {
			return buffer, false
		}
		buffer[i] = low + int64(code)
	}
	if f.keys != nil {
		for i, code := range buffer {
			buffer[i] = f.keys[code]
		}
	}
	return buffer, true
}
