package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// The decoders here know how many values to expect, and report whether the data
// holds just that. Their data must have spare capacity: see [padded].

// padded returns a buffer of that size, past whose end whole words can be loaded.
func padded(buffer []byte, size int) []byte {
	room := size + 2*bitpack.PaddingInt64
	if room > cap(buffer) {
		buffer = mem.Make[byte](room + room/8) // the next page may be a little larger
	}
	return buffer[:size]
}

func sized[T any](buffer []T, size int) []T { return slices.Grow(buffer[:0], size)[:size] }

// values is a list of values in the form that they have in the PLAIN encoding.
type values struct {
	count int
	// width is the bytes in each value. Where that is 0, spans says where they are.
	width int
	data  []byte
	spans []dictionary.Span
	// own holds the data, unless the page did so already.
	own []byte
}

// span says where a value is in the data. A null has no bytes.
func (v *values) span(i uint32) dictionary.Span {
	switch width := uint32(v.width); {
	case int(i) >= v.count:
		return dictionary.Span{}
	case width > 0:
		return dictionary.Span{Start: i * width, End: (i + 1) * width}
	}
	return v.spans[i]
}

func (v *values) at(i uint32) []byte {
	span := v.span(i)
	return v.data[span.Start:span.End]
}

func (v *values) decodePlain(data []byte) bool {
	if v.data = data; v.width > 0 {
		return len(data) >= v.count*v.width // some writers pad their pages
	}
	if len(data) < 4*v.count {
		return false
	}
	v.spans = sized(v.spans, v.count)
	spans, end := v.spans, 0
	for i := 0; i < len(spans); {
		if end+4 > len(data) {
			return false
		}
		// While the length stays the same, as in ids, the next value's place does not wait for a load.
		length := binary.LittleEndian.Uint32(data[end:])
		for same := true; same; i++ {
			start := end + 4
			end = start + int(length)
			spans[i] = dictionary.Span{Start: uint32(start), End: uint32(end)}
			same = i+1 < len(spans) && end+4 <= len(data) && binary.LittleEndian.Uint32(data[end:end+4]) == length
		}
	}
	return end <= len(data)
}

func (v *values) decodeSplitStreams(data []byte) bool {
	if len(data) != v.count*v.width {
		return false
	}
	var err error
	v.own, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(v.own, data, v.width)
	v.data = v.own
	return err == nil
}

// setIntegers stores integers at a width of 4 or 8.
func (v *values) setIntegers(integers []int64) {
	v.own = padded(v.own, v.width*len(integers)+8)
	for i, n := range integers {
		binary.LittleEndian.PutUint64(v.own[i*v.width:], uint64(n))
	}
	v.data = v.own
}

// setLengths cuts the data into values.
func (v *values) setLengths(data []byte, lengths []int64) bool {
	v.data, v.spans = data, sized(v.spans, len(lengths))
	end := 0
	for i, length := range lengths {
		start := end
		if end += int(uint32(length)); end > len(data) || v.width > 0 && end-start != v.width {
			return false
		}
		v.spans[i] = dictionary.Span{Start: uint32(start), End: uint32(end)}
	}
	return true
}

// setSuffixes builds values that each start with a part of the one before.
func (v *values) setSuffixes(data []byte, shared, lengths []int64) bool {
	v.own = v.own[:0]
	last := 0
	for i := range lengths {
		prefix, suffix, start := int(uint32(shared[i])), int(uint32(lengths[i])), len(v.own)
		if prefix > start-last || suffix > len(data) || start+prefix+suffix > math.MaxInt32 {
			return false
		}
		v.own = append(append(v.own, v.own[last:last+prefix]...), data[:suffix]...)
		last, data, lengths[i] = start, data[suffix:], int64(prefix+suffix)
	}
	return v.setLengths(v.own, lengths)
}

// varints reads the integers that describe runs and blocks.
type varints struct {
	data []byte
	bad  bool
}

func (r *varints) unsigned() uint64 {
	n, size := binary.Uvarint(r.data)
	r.data, r.bad = r.data[max(size, 0):], r.bad || size <= 0
	return n
}

func (r *varints) signed() int64 {
	n := r.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// take returns nil if there are not that many bytes.
func (r *varints) take(size int) (taken []byte) {
	if r.bad = r.bad || size > len(r.data); !r.bad {
		taken, r.data = r.data[:size], r.data[size:]
	}
	return taken
}

// decodeRuns reads the hybrid of repeated and packed runs. The codes stay packed.
func decodeRuns(into *packed.Codes, data []byte, width, count int) bool {
	if width > packed.MaxWidth {
		return false
	}
	into.Reset(width, count)
	for r := (varints{data: data}); into.Len() < count; {
		header, left := r.unsigned(), count-into.Len()
		length := int(min(header>>1, uint64(left)))
		if header&1 == 1 {
			length = min(8*length, left)
			run := r.take((length*width + 7) / 8)
			if r.bad {
				return false
			}
			into.AppendPacked(run, length)
			continue
		}
		var code [8]byte
		copy(code[:], r.take((width+7)/8))
		if r.bad || binary.LittleEndian.Uint64(code[:])>>width != 0 {
			return false
		}
		into.AppendRun(binary.LittleEndian.Uint32(code[:]), length)
	}
	return true
}

// decodeDeltas reads DELTA_BINARY_PACKED, and returns what follows it. The
// library's decoder believes the count in the data, and fills up a cut block.
func decodeDeltas(into []int64, data []byte) (rest []byte, ok bool) {
	r := varints{data: data}
	block, parts, count, last := r.unsigned(), r.unsigned(), r.unsigned(), r.signed()
	if r.bad || count != uint64(len(into)) || block > math.MaxInt32 || parts == 0 || parts > block || block%(8*parts) != 0 {
		return nil, false
	}
	partSize := int(block / parts)
	for into = into[copy(into, []int64{last}):]; len(into) > 0 && !r.bad; {
		least := r.signed()
		for _, width := range r.take(int(parts)) {
			part := into[:min(partSize, len(into))]
			if len(part) == 0 {
				break
			}
			// The last part should be padded, but need not be where nothing follows.
			bits := r.take(max((len(part)*int(width)+7)/8, min(partSize/8*int(width), len(r.data))))
			if r.bad || width > 64 {
				return nil, false
			}
			if clear(part); width > 0 {
				bitpack.Unpack(part, bits, uint(width))
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			into = into[len(part):]
		}
	}
	return r.data, !r.bad
}
