// Package exact is rational arithmetic that never rounds or overflows, and that
// does not allocate while numerator and denominator fit 64 bits.
package exact

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"

	"github.com/marrow-olap/marrow/decimal"
)

// A Number is an immutable fraction. The zero value is 0.
type Number struct {
	top    int64
	bottom int64    // the denominator less 1, or -1 where large is set
	large  *big.Rat // the number, if it does not fit the words above
}

// Int returns n as a Number.
func Int(n int64) Number {
	if n == math.MinInt64 {
		return Rat(big.NewRat(n, 1))
	}
	return Number{top: n}
}

// Decimal returns d as a Number.
func Decimal(d decimal.Decimal) Number {
	if digits, ok := d.Scaled(d.Scale()); ok && d.Scale() <= 18 {
		return reduced(digits, int64(math.Pow10(d.Scale())))
	}
	return Rat(d.Rat())
}

// Rat returns r as a Number. The caller must not change r afterwards.
func Rat(r *big.Rat) Number {
	if r.Num().BitLen() < 64 && r.Denom().BitLen() < 64 {
		return Number{top: r.Num().Int64(), bottom: r.Denom().Int64() - 1}
	}
	return Number{top: int64(r.Sign()), bottom: -1, large: r}
}

// reduced finds the common factor by shifting and subtracting, as dividing is slow.
func reduced(top, bottom int64) Number {
	if top == 0 {
		return Number{}
	}
	twos := bits.TrailingZeros64(uint64(top | bottom))
	top, bottom = top>>twos, bottom>>twos
	common := bottom >> bits.TrailingZeros64(uint64(bottom))
	for rest := abs(top); rest != 0 && common != 1; {
		rest >>= bits.TrailingZeros64(uint64(rest))
		common, rest = min(common, rest), abs(common-rest)
	}
	if common == 1 {
		return Number{top: top, bottom: bottom - 1}
	}
	return Number{top: top / common, bottom: bottom/common - 1}
}

// Rat returns a as a fraction, which the caller must not change.
func (a Number) Rat() *big.Rat {
	if a.large != nil {
		return a.large
	}
	return big.NewRat(a.top, a.bottom+1)
}

// Fraction returns the numerator and the denominator, if they fit.
func (a Number) Fraction() (top, bottom int64, ok bool) { return a.top, a.bottom + 1, a.large == nil }

// Float64 returns a float close to a.
func (a Number) Float64() float64 {
	if a.large != nil {
		nearest, _ := a.large.Float64()
		return nearest
	}
	if a.bottom == 0 {
		return float64(a.top)
	}
	return float64(a.top) / float64(a.bottom+1)
}

// Sign is -1, 0 or 1.
func (a Number) Sign() int { return cmp.Compare(a.top, 0) }

// IsZero reports whether a is 0.
func (a Number) IsZero() bool { return a.top == 0 }

// IsUnit reports whether a is 1 or -1.
func (a Number) IsUnit() bool { return a.bottom == 0 && abs(a.top) == 1 }

// IsShort reports whether numerator and denominator are so small that a product of two such still fits.
func (a Number) IsShort() bool { return uint64(abs(a.top)|a.bottom) < 1<<31 }

// Effort is about how many times slower it is to calculate with a than with a small number.
func (a Number) Effort() int {
	bytes := bits.Len64(uint64(abs(a.top)|a.bottom)) / 8
	return 1 + 4*bytes*bytes
}

// Cmp is -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Number) Cmp(b Number) int {
	if left, right, _, ok := align(a, b); ok {
		return cmp.Compare(left, right)
	}
	return a.Rat().Cmp(b.Rat())
}

// align puts two numbers over one denominator, if that fits.
func align(a, b Number) (left, right, bottom int64, ok bool) {
	if ok = a.bottom|b.bottom >= 0; a.bottom == b.bottom {
		return a.top, b.top, a.bottom + 1, ok
	}
	left, ok = multiply(a.top, b.bottom+1, ok)
	right, ok = multiply(b.top, a.bottom+1, ok)
	bottom, ok = multiply(a.bottom+1, b.bottom+1, ok)
	return left, right, bottom, ok
}

// Neg returns -a.
func (a Number) Neg() Number {
	if a.top = -a.top; a.large != nil {
		a.large = new(big.Rat).Neg(a.large)
	}
	return a
}

// Abs returns a without its sign.
func (a Number) Abs() Number {
	if a.top < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	if a.bottom|b.bottom == 0 && abs(a.top)|abs(b.top) < 1<<62 {
		return Number{top: a.top + b.top}
	}
	if left, right, bottom, ok := align(a, b); ok && abs(left)|abs(right) < 1<<62 {
		return reduced(left+right, bottom)
	}
	return Rat(new(big.Rat).Add(a.Rat(), b.Rat()))
}

// Sub returns a - b.
func (a Number) Sub(b Number) Number { return a.Add(b.Neg()) }

// Mul returns a × b.
func (a Number) Mul(b Number) Number {
	top, ok := multiply(a.top, b.top, a.bottom|b.bottom >= 0)
	if ok && (a.bottom|b.bottom == 0 || a.IsUnit() || b.IsUnit()) {
		return Number{top: top, bottom: a.bottom | b.bottom}
	}
	if bottom, ok := multiply(a.bottom+1, b.bottom+1, ok); ok {
		return reduced(top, bottom)
	}
	return Rat(new(big.Rat).Mul(a.Rat(), b.Rat()))
}

// Div returns a / b. b must not be 0.
func (a Number) Div(b Number) Number {
	if b.large != nil {
		return Rat(new(big.Rat).Quo(a.Rat(), b.large))
	}
	return a.Mul(Number{top: int64(b.Sign()) * (b.bottom + 1), bottom: abs(b.top) - 1})
}

// Min returns the lesser of a and b.
func Min(a, b Number) Number {
	if b.Cmp(a) < 0 {
		return b
	}
	return a
}

// multiply returns a × b, and passes ok on unless that overflows.
func multiply(a, b int64, ok bool) (int64, bool) {
	high, low := bits.Mul64(uint64(abs(a)), uint64(abs(b)))
	return a * b, ok && high == 0 && low <= math.MaxInt64
}

func abs(n int64) int64 { return max(n, -n) }
