package formula

import (
	"math"

	"github.com/marrow-olap/marrow/decimal"
)

// goesByRow reports whether two operands may both be exact in some rows, though one has
// floats in others. Each row must then come out as it would alone: 0.1 * 3 is exactly
// 0.3, whether or not a number of 50 digits shares its batch.
func goesByRow(a, b *decimal.Vector) bool {
	return a.IsMixed() && (b.IsMixed() || b.Form != decimal.Float) || b.IsMixed() && a.Form != decimal.Float
}

// bothExact returns a row's two values, if they are exact.
func bothExact(a, b *decimal.Vector, row int) (x, y decimal.Decimal, ok bool) {
	x, ok = a.Exact(row)
	if ok {
		y, ok = b.Exact(row)
	}
	return x, y, ok
}

// divideDecimals gives what divideInts does, in whatever form and scale the batch has them.
func divideDecimals(x, y decimal.Decimal) float64 {
	x, y = x.Trim(0), y.Trim(0)
	scale := max(x.Scale(), y.Scale())
	a, fitsA := x.Scaled(scale)
	b, fitsB := y.Scaled(scale)
	if fitsA && fitsB && isExactFloat(a) && isExactFloat(b) {
		return float64(a) / float64(b)
	}
	return x.Float64() / y.Float64()
}

func (c *signChange) byRow(in *decimal.Vector) {
	c.out.Reset(in.Len())
	c.out.Rescale(in.Scale)
	for row, nearest := range in.Floats {
		flips := c.negate || nearest < 0
		if flips {
			nearest = -nearest
		}
		switch value, isExact := in.Exact(row); {
		case isExact && flips:
			c.out.Set(row, value.Neg())
		case isExact:
			c.out.Set(row, value)
		case !math.IsNaN(nearest):
			c.out.SetTooLong(row, nearest)
		}
	}
}

func (c *numberChoice) byRow(first, second *decimal.Vector) {
	c.out.Reset(len(c.picks))
	c.out.Rescale(max(first.Scale, second.Scale))
	for row, pick := range c.picks {
		chosen := second
		if pick == yes {
			chosen = first
		}
		if value, ok := chosen.Exact(row); ok {
			c.out.Set(row, value)
		} else if !chosen.IsEmpty(row) && (pick != unknown || !c.strict) {
			c.out.SetTooLong(row, chosen.Floats[row])
		}
	}
}
