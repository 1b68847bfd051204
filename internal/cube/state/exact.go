package state

import (
	"math/bits"

	"github.com/marrow-olap/marrow/decimal"
)

// mergeNarrow merges for as long as 64 bits do, and returns how far it got.
func (n *Numbers) mergeNarrow(into []uint32, source *decimal.Vector, from []uint32, weights []decimal.Decimal) int {
	if weights != nil || source.Scale != n.Values.Scale {
		return n.mergeScaled(into, source, from, weights)
	}
	return mergeInts(n.Op, n.Values.Ints, into, source.Ints, from)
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
		value *= factor
		if divisor != 1 {
			if value%divisor != 0 {
				return i
			}
			value /= divisor
		}
		switch n.Op {
		case Min:
			cells[cell] = least(cells[cell], value)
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

// addWide adds for as long as 38 digits do, and returns how far it got.
func (n *Numbers) addWide(into []uint32, source *decimal.Vector, from []uint32) int {
	cells := n.Values.Decimals
	for i, cell := range into {
		if source.IsEmpty(int(from[i])) {
			continue
		}
		sum, err := source.Decimal(int(from[i])), error(nil)
		if !n.Values.IsEmpty(int(cell)) {
			if sum, err = cells[cell].Add(sum); err != nil {
				return i
			}
		}
		cells[cell] = sum
	}
	return len(into)
}

// mergeExact fails, and changes nothing, if the weighted value passes 38 digits.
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
		case n.isSum():
			if sum, err := held.Add(value); err == nil {
				value = sum
			} else { // starting afresh keeps the next values in the tight loop
				n.addRest(cell, n.term().setDecimal(held))
			}
		}
	}
	n.Values.Set(cell, value)
	return nil
}
