package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"golang.org/x/sys/cpu"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/ints"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/floats"
	"github.com/marrow-olap/marrow/source"
)

// A numberReader holds a need's numbers.
type numberReader struct {
	vector   decimal.Vector
	faults   []source.Fault
	integers []int64

	// Several formulas may ask for the same rows of a batch. These say which were read last.
	readAt source.Place
	rows   source.Rows
	hasAll bool

	// A column of another type is parsed once per batch, and then picked from.
	parser sourcekit.NumberReader
	parsed source.Numbers
	picker sourcekit.Picker
}

func (b *batch) Numbers(index int, rows source.Rows) source.Numbers {
	n := &b.needs[index]
	r := &n.numbers
	if !n.column.isNumber() {
		if at := b.Place(0); r.readAt != at {
			r.parsed, r.readAt = r.parser.Read(b, n.readTexts(nil)), at
		}
		return r.picker.Numbers(r.parsed, rows)
	}
	if at := b.Place(0); r.readAt != at || (rows == nil) != r.hasAll || !bytes.Equal(mem.Bytes(rows), mem.Bytes(r.rows)) {
		r.readAt, r.hasAll = at, rows == nil
		r.rows, r.faults = append(r.rows[:0], rows...), r.faults[:0]
		if p := n.pick(rows); len(n.stretch.numericMarks) > 0 || !n.readQuickly(p) {
			n.readEach(p)
		}
	}
	return source.Numbers{Vector: &r.vector, Faults: r.faults}
}

func (b *batch) Integers(index int, rows source.Rows) ([]int64, bool) {
	const limit = 1e18
	n := &b.needs[index]
	if c := n.column; !c.isInteger() || c.scale != 0 {
		return nil, false
	}
	p := n.pick(rows)
	n.numbers.integers = sized(n.numbers.integers, len(p.indices))
	integers := n.numbers.integers
	if !n.gather(integers, p, limit) {
		return nil, false
	}
	return integers, len(integers) == 0 || !n.page.hasNulls || !slices.Contains(integers, decimal.EmptyInt)
}

// readQuickly takes the usual types, unless it meets a value that needs care.
func (n *need) readQuickly(p pick) bool {
	v, c := &n.numbers.vector, n.column
	switch {
	case c.isInteger():
		v.Shape(decimal.Narrow, c.scale, len(p.indices))
		return n.gather(v.Ints, p, math.MaxInt64)
	case c.meaning == isBigEndian && c.width > 0 && c.width <= 16:
		v.Shape(decimal.Narrow, c.scale, len(p.indices))
		return n.gatherBigEndian(v.Ints, p)
	case c.meaning == isFloat && c.width >= 4:
		v.Shape(decimal.Float, 0, len(p.indices))
		return n.gatherFloats(v.Floats, p)
	}
	return false
}

// view returns the values that the pick's indices count from.
func view[T [4]byte | [8]byte](p pick) []T {
	if len(p.indices) == 0 {
		return nil
	}
	return unsafecast.Slice[T](p.data)[p.base:p.count]
}

// gather reads integers. It reports whether all of them are smaller than the
// limit, which is above 32 bits.
func (n *need) gather(into []int64, p pick, limit uint64) bool {
	var nulls bool
	switch unsigned := n.column.meaning == isUnsigned; {
	case n.column.width == 8:
		nulls = gather64(into, p, view[[8]byte](p))
		least, greatest := ints.Bounds(into[:len(p.indices)])
		if least < 0 && unsigned || uint64(max(greatest, ^least))+1 >= limit {
			return false
		}
	case unsigned:
		nulls = gather32(into, p, view[[4]byte](p), math.MaxUint32)
	default:
		nulls = gather32(into, p, view[[4]byte](p), -1)
	}
	if nulls {
		n.null()
		for i, index := range p.indices {
			if int(index) >= p.count-int(p.base) {
				into[i] = decimal.EmptyInt
			}
		}
	}
	return true
}

func gather32(into []int64, p pick, list [][4]byte, mask int64) (nulls bool) {
	indices := p.indices
	into = into[:len(indices)]
	if p.isWhole() {
		for i, value := range list[:len(into)] {
			into[i] = int64(int32(binary.LittleEndian.Uint32(value[:]))) & mask
		}
		return false
	}
	for i, index := range indices {
		if int(index) < len(list) {
			into[i] = int64(int32(binary.LittleEndian.Uint32(list[index][:]))) & mask
		} else {
			nulls = true
		}
	}
	return nulls
}

// gather64 gives 0 for a null, so that nulls do not count among the bounds of the values.
func gather64(into []int64, p pick, list [][8]byte) (nulls bool) {
	indices := p.indices
	into = into[:len(indices)]
	if p.isWhole() && !cpu.IsBigEndian {
		copy(unsafecast.Slice[[8]byte](into), list)
		return false
	}
	for i, index := range indices {
		if int(index) < len(list) {
			into[i] = int64(binary.LittleEndian.Uint64(list[index][:]))
		} else {
			into[i], nulls = 0, true
		}
	}
	return nulls
}

// gatherBigEndian reports whether all the values fit 64 bits.
func (n *need) gatherBigEndian(into []int64, p pick) bool {
	for i := range into {
		raw := n.raw(p, i)
		high, low := bigEndianWords(raw)
		if into[i] = int64(low); high != into[i]>>63 || into[i] == decimal.EmptyInt {
			return false
		}
		if len(raw) == 0 {
			into[i] = decimal.EmptyInt
		}
	}
	return true
}

// gatherFloats reports whether all the values are finite or empty.
func (n *need) gatherFloats(into []float64, p pick) bool {
	// The bits travel as integers, and become floats where they stand.
	words := unsafecast.Slice[int64](into)
	single, nulls := n.column.width == 4, false
	if single {
		nulls = gather32(words, p, view[[4]byte](p), -1)
	} else {
		nulls = gather64(words, p, view[[8]byte](p))
	}
	if nulls {
		n.null()
	}
	for i, value := range into {
		if nulls && int(p.indices[i]) >= p.count {
			value = math.NaN()
		} else if single {
			value = floats.Widen(math.Float32frombits(uint32(words[i])))
		}
		if into[i] = value; math.Abs(value) > math.MaxFloat64 {
			return false
		}
	}
	return true
}

// readEach takes any type of number, a value at a time.
func (n *need) readEach(p pick) {
	r, c, s := &n.numbers, n.column, n.stretch
	r.vector.Reset(len(p.indices))
	r.vector.Rescale(c.scale)
	store := r.vector.SetTooLong
	if c.meaning == isFloat {
		r.vector.Widen(decimal.Float)
		store = r.vector.SetFloat
	}
	for i := range p.indices {
		raw := n.raw(p, i)
		if len(raw) == 0 || s.isMissing(c, raw) {
			continue
		}
		if c.meaning != isFloat {
			if exact, err := c.exact(raw); err == nil {
				r.vector.Set(i, exact)
				continue
			}
		}
		if value := c.float(raw); !math.IsInf(value, 0) {
			store(i, value)
		} else if _, err := s.notation().ParseNumber(n.Column, c.print(raw)); err != nil {
			r.faults = append(r.faults, source.Fault{Row: i, Err: err})
		}
	}
}
