package cube

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/huge"
)

// Op is how two numbers merge.
type Op uint8

// The built-in aggregates.
const (
	Sum      Op = iota
	PlainSum    // ignores weights
	Count       // a plain sum of whole numbers that is 0, never empty
	Min
	Max
)

// Numbers is the [State] of the built-in aggregates. It is exact for as long as
// its values are and a sum stays within 38 digits. After that it holds floats,
// so a reader that expects exact values must look at the form.
type Numbers struct {
	Op Op
	// Values is for facts to come in by. Read results with [Numbers.Vector].
	Values decimal.Vector
	// lost is what rounding has taken from each float sum. It may be too short.
	lost []float64
}

// Vector returns the values, which stay the state's own.
func (n *Numbers) Vector() *decimal.Vector {
	for cell, lost := range n.lost {
		n.Values.Floats[cell] += lost
	}
	n.lost = n.lost[:0]
	return &n.Values
}

// Blank implements [State].
func (n *Numbers) Blank() State { return &Numbers{Op: n.Op} }

// Width implements [State].
func (n *Numbers) Width() int {
	return [...]int{decimal.Narrow: 8, decimal.Wide: 24, decimal.Float: 16}[n.Values.Form]
}

// Resize implements [State].
func (n *Numbers) Resize(cells int) {
	values := &n.Values
	if values.Form == decimal.Narrow {
		values.Ints = huge.Reserve(values.Ints, cells)
	}
	if had := values.Len(); n.Op == Count && cells > had {
		values.Ints = values.Ints[:cells]
		clear(values.Ints[had:])
	}
	values.Resize(cells)
	n.lost = n.lost[:min(cells, len(n.lost))]
}

// Merge implements [State].
func (n *Numbers) Merge(into []uint32, other State, from []uint32, weights []decimal.Decimal) {
	source := other.(*Numbers)
	for len(into) > 0 && huge.Uncached(n.Values.Ints) {
		count := min(len(into), huge.Stretch)
		huge.Prefetch(n.Values.Ints, into[:count], 1)
		n.merge(into[:count], source, from, weights)
		into, from, weights = into[count:], from[count:], weights[min(count, len(weights)):]
	}
	n.merge(into, source, from, weights)
}

func (n *Numbers) merge(into []uint32, source *Numbers, from []uint32, weights []decimal.Decimal) {
	if n.Op == Count {
		addCounts(n.Values.Ints, into, source.Values.Ints, from)
		return
	}
	if n.Op != Sum {
		weights = nil
	}
	n.Values.Rescale(source.Values.Scale)
	for len(into) > 0 {
		done := 0
		if n.Values.Form == decimal.Narrow && source.Values.Form == decimal.Narrow {
			done = n.mergeNarrow(into, &source.Values, from, weights)
		}
		if done < len(into) {
			weight := one
			if weights != nil {
				weight, weights = weights[done], weights[done+1:]
			}
			n.mergeOne(int(into[done]), source, int(from[done]), weight)
			done++
		}
		into, from = into[done:], from[done:]
	}
}

// mergeNarrow merges for as long as 64 bits do, and returns how far it got.
func (n *Numbers) mergeNarrow(into []uint32, source *decimal.Vector, from []uint32, weights []decimal.Decimal) int {
	cells, values := n.Values.Ints, source.Ints
	switch {
	case weights != nil || source.Scale != n.Values.Scale:
		return n.mergeScaled(into, source, from, weights)
	case n.Op == Min:
		keepLeast(cells, into, values, from)
	case n.Op == Max:
		keepGreatest(cells, into, values, from)
	default:
		return addSums(cells, into, values, from)
	}
	return len(into)
}

func addCounts(cells []int64, into []uint32, values []int64, from []uint32) {
	from = from[:len(into)]
	for i, cell := range into {
		cells[cell] += values[from[i]]
	}
}

func addSums(cells []int64, into []uint32, values []int64, from []uint32) int {
	from = from[:len(into)]
	for i, cell := range into {
		value := values[from[i]]
		if value == decimal.EmptyInt {
			continue
		}
		sum, ok := add(cells[cell], value)
		if !ok {
			return i
		}
		cells[cell] = sum
	}
	return len(into)
}

// add adds to a sum that may be empty, and says whether the result fits. It has
// no branch, because a cell that is not in the cache would stall on one.
func add(sum, value int64) (int64, bool) {
	nonEmpty, _ := bits.Sub64(0, 0, min(uint64(sum)^1<<63, 1))
	sum &= int64(nonEmpty)
	total := sum + value
	return total, (sum^total)&(value^total) >= 0 && total != decimal.EmptyInt
}

func keepGreatest(cells []int64, into []uint32, values []int64, from []uint32) {
	from = from[:len(into)]
	for i, cell := range into {
		cells[cell] = max(cells[cell], values[from[i]]) // empty is the least int64
	}
}

func keepLeast(cells []int64, into []uint32, values []int64, from []uint32) {
	from = from[:len(into)]
	for i, cell := range into {
		cells[cell] = min(cells[cell]-1, values[from[i]]-1) + 1 // less 1, empty wraps to the greatest
	}
}

// mergeScaled is for values that need a whole factor first: a weight, or a power
// of ten that brings them to the state's scale.
func (n *Numbers) mergeScaled(into []uint32, source *decimal.Vector, from []uint32, weights []decimal.Decimal) int {
	cells, places := n.Values.Ints, n.Values.Scale-source.Scale
	weight, factor, divisor := decimal.Decimal{}, int64(0), int64(1)
	for i, cell := range into {
		next := one
		if weights != nil {
			next = weights[i]
		}
		if next != weight {
			var fits, divides bool
			weight = next
			factor, fits = weight.Scaled(max(places, weight.Scale()))
			divisor, divides = one.Scaled(max(0, weight.Scale()-places))
			if !fits || !divides {
				return i
			}
		}
		value := source.Ints[from[i]]
		if value == decimal.EmptyInt {
			continue
		}
		if bits.Len64(magnitude(value))+bits.Len64(magnitude(factor)) > 62 {
			return i
		}
		if value *= factor; divisor != 1 {
			if value%divisor != 0 {
				return i
			}
			value /= divisor
		}
		switch n.Op {
		case Min:
			cells[cell] = min(cells[cell]-1, value-1) + 1
		case Max:
			cells[cell] = max(cells[cell], value)
		default:
			sum, ok := add(cells[cell], value)
			if !ok {
				return i
			}
			cells[cell] = sum
		}
	}
	return len(into)
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// mergeOne merges one value of any form.
func (n *Numbers) mergeOne(cell int, source *Numbers, from int, weight decimal.Decimal) {
	if source.Values.IsEmpty(from) {
		return
	}
	if n.Values.Form != decimal.Float && source.Values.Form != decimal.Float {
		if err := n.mergeExact(cell, source.Values.Decimal(from), weight); err == nil {
			return
		}
	}
	n.Values.Widen(decimal.Float)
	value, lost := source.Values.Float64(from), 0.0
	if from < len(source.lost) {
		lost = source.lost[from]
	}
	if weight != one {
		factor := weight.Float64()
		value, lost = float64(value*factor), float64(lost*factor) // the conversions forbid fusing
	}
	n.mergeFloat(cell, value, lost)
}

func (n *Numbers) mergeExact(cell int, value, weight decimal.Decimal) (err error) {
	if weight != one {
		scale := value.Scale()
		if value, err = value.Trim(0).Mul(weight); err != nil {
			return err
		}
		value = value.Trim(scale)
	}
	if !n.Values.IsEmpty(cell) {
		switch held := n.Values.Decimal(cell); {
		case n.Op == Min && held.Cmp(value) <= 0, n.Op == Max && held.Cmp(value) >= 0:
			return nil
		case n.Op == Sum || n.Op == PlainSum:
			if value, err = held.Add(value); err != nil {
				return err
			}
		}
	}
	n.Values.Set(cell, value)
	return nil
}

func (n *Numbers) mergeFloat(cell int, value, lost float64) {
	floats := n.Values.Floats
	switch held := floats[cell]; {
	case math.IsNaN(held):
		floats[cell] = value
	case n.Op == Min:
		floats[cell] = min(held, value)
	case n.Op == Max:
		floats[cell] = max(held, value)
	case !math.IsInf(held, 0):
		sum := held + value
		if floats[cell] = sum; !math.IsInf(sum, 0) {
			added := sum - held
			lost += (held - (sum - added)) + (value - added)
		}
	}
	if lost != 0 {
		if cell >= len(n.lost) {
			n.lost = append(n.lost, make([]float64, len(floats)-len(n.lost))...)
		}
		n.lost[cell] += lost
	}
}

// Store implements [Storable].
func (n *Numbers) Store(w io.Writer) error {
	values := n.Vector()
	header := [2]int32{int32(values.Form), int32(values.Scale)}
	err := binary.Write(w, binary.NativeEndian, header[:])
	_, bodyErr := w.Write(n.memory())
	return errors.Join(err, bodyErr)
}

// Load implements [Storable].
func (n *Numbers) Load(r io.Reader, cells int) error {
	var header [2]int32
	if err := binary.Read(r, binary.NativeEndian, header[:]); err != nil {
		return err
	}
	n.Values.Shape(decimal.Form(header[0]), int(header[1]), cells)
	n.lost = n.lost[:0]
	_, err := io.ReadFull(r, n.memory())
	return err
}

func (n *Numbers) memory() []byte {
	switch n.Values.Form {
	case decimal.Narrow:
		return huge.Bytes(n.Values.Ints)
	case decimal.Wide:
		return huge.Bytes(n.Values.Decimals)
	}
	return huge.Bytes(n.Values.Floats)
}
