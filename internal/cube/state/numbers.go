package state

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

var one = decimal.New(1, 0)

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

// Numbers is the [cube.State] of the built-in aggregates. It is exact for as long as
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

// Blank implements [cube.State]. It keeps the form and scale, which are costly to change later.
func (n *Numbers) Blank() cube.State {
	return &Numbers{Op: n.Op, Values: decimal.Vector{Form: n.Values.Form, Scale: n.Values.Scale}}
}

// Width implements [cube.State].
func (n *Numbers) Width() int {
	return [...]int{decimal.Narrow: 8, decimal.Wide: 24, decimal.Float: 16}[n.Values.Form]
}

// Resize implements [cube.State].
func (n *Numbers) Resize(cells int) {
	values := &n.Values
	switch values.Form {
	case decimal.Narrow:
		values.Ints = mem.Reserve(values.Ints, cells)
	case decimal.Wide:
		values.Decimals = mem.Reserve(values.Decimals, cells)
	case decimal.Float:
		values.Floats = mem.Reserve(values.Floats, cells)
	}
	if had := values.Len(); n.Op == Count && cells > had {
		values.Ints = values.Ints[:cells]
		clear(values.Ints[had:])
	}
	values.Resize(cells)
	n.lost = n.lost[:min(cells, len(n.lost))]
}

// Merge implements [cube.State].
func (n *Numbers) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	source := other.(*Numbers)
	values := &n.Values
	for len(into) > 0 && max(values.Len(), source.Values.Len())*n.Width() > mem.CacheBytes {
		count := min(len(into), mem.Stretch)
		mem.Prefetch(values.Ints, into[:count], 1) // those of the other forms are empty
		mem.Prefetch(values.Decimals, into[:count], 1)
		mem.Prefetch(values.Floats, into[:count], 1)
		mem.Prefetch(n.lost, into[:count], 1)
		mem.Prefetch(source.Values.Ints, from[:count], 1)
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
	n.Values.Widen(source.Values.Form)
	n.Values.Rescale(source.Values.Scale)
	for len(into) > 0 {
		done := 0
		switch form, isSum := n.Values.Form, n.Op == Sum || n.Op == PlainSum; {
		case form == decimal.Narrow && source.Values.Form == decimal.Narrow:
			done = n.mergeNarrow(into, &source.Values, from, weights)
		case form == decimal.Wide && source.Values.Form != decimal.Float && isSum && weights == nil:
			done = n.addWide(into, &source.Values, from)
		case form == decimal.Float && source.Values.Form == decimal.Float && weights == nil:
			done = n.mergeFloats(into, source, from)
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
	if n.Op == Min || n.Op == Max {
		n.keepFloat(cell, value)
		return
	}
	losses := n.losses()
	n.Values.Floats[cell], losses[cell] = addFloat(n.Values.Floats[cell], losses[cell]+lost, value)
}

// Store implements [cube.Storable].
func (n *Numbers) Store(w io.Writer) error {
	values := n.Vector()
	header := [2]int32{int32(values.Form), int32(values.Scale)}
	err := binary.Write(w, binary.NativeEndian, header[:])
	_, bodyErr := w.Write(n.memory())
	return errors.Join(err, bodyErr)
}

// Load implements [cube.Storable].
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
		return mem.Bytes(n.Values.Ints)
	case decimal.Wide:
		return mem.Bytes(n.Values.Decimals)
	}
	return mem.Bytes(n.Values.Floats)
}
