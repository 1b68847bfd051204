package formula

import (
	"math"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// rounding gives exact decimals, halves away from zero. A float is rounded as it
// prints: 2.675 is a half, although the nearest float lies just under it.
type rounding struct {
	numberStep
	node   *Node
	places int

	out    decimal.Vector
	misses []int
	own    []source.Fault
	faults faultList
}

func (r *rounding) numbers(s *scope) source.Numbers {
	in := r.numberStep.numbers(s)
	r.out.Shape(decimal.Narrow, max(r.places, 0), s.count)
	r.misses, r.own = r.misses[:0], r.own[:0]
	switch excess := in.Scale - r.places; {
	case in.Form != decimal.Float && r.places >= 0 && excess <= 0:
		return source.Numbers{Vector: recast(&r.out, in.Vector, in.Form, r.places), Faults: in.Faults}
	case in.Form == decimal.Float && !in.IsMixed() && r.places >= 0 && r.places <= maxExactPower:
		r.misses = roundFloats(r.out.Ints, in.Floats, math.Pow10(r.places), r.misses)
	case in.Form == decimal.Narrow && excess <= 18:
		r.misses = roundInts(r.out.Ints, in.Ints, int64(math.Pow10(excess)), int64(math.Pow10(max(-r.places, 0))), r.misses)
	default:
		r.misses = allRows(r.misses, s.count)
	}
	for _, row := range r.misses {
		if r.out.SetEmpty(row); in.IsEmpty(row) {
			continue
		}
		if rounded, err := roundSlowly(in.Vector, row, r.places); err == nil {
			r.out.Set(row, rounded)
		} else {
			r.own = append(r.own, source.Fault{Row: row, Err: overflow(r.node)})
		}
	}
	return source.Numbers{Vector: &r.out, Faults: r.faults.of(in.Faults, r.own)}
}

// roundFloats compares each value with the float nearest to the half above its
// lower neighbour. Halves of up to 15 digits are the shortest text of their float.
func roundFloats(out []int64, in []float64, power float64, misses []int) []int {
	in = in[:len(out)]
	for row, value := range in {
		size := math.Abs(value)
		shifted := size * power
		if !(shifted < 1e14) {
			misses = append(misses, row)
			continue
		}
		digits := int64(shifted)
		if size >= (float64(digits)+0.5)/power {
			digits++
		}
		sign := int64(math.Float64bits(value)) >> 63
		out[row] = digits ^ sign - sign
	}
	return misses
}

// roundInts divides by one power of ten, and multiplies by another that is no larger.
func roundInts(out, in []int64, divisor, factor int64, misses []int) []int {
	in = in[:len(out)]
	for row, n := range in {
		if uint64(n+1<<62) >= 1<<63 {
			misses = append(misses, row)
			continue
		}
		sign := n >> 63
		out[row] = (n + (divisor/2 ^ sign - sign)) / divisor * factor
	}
	return misses
}

func roundSlowly(in *decimal.Vector, row, places int) (decimal.Decimal, error) {
	if value, ok := in.Exact(row); ok {
		if value.Scale() <= places { // the vector adds the zeros, if it has room
			return value, nil
		}
		return value.Round(places)
	}
	printed, err := decimal.Parse(strconv.FormatFloat(in.Floats[row], 'e', -1, 64))
	if err != nil {
		return printed, err
	}
	return printed.Round(places)
}
