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
	bottom int64    // the denominator less 1; the fraction need not be in lowest terms
	large  *big.Rat // if set, it replaces both
}

// Int returns n as a Number.
func Int(n int64) Number {
	if n == math.MinInt64 {
		return Number{large: big.NewRat(n, 1)}
	}
	return Number{top: n}
}

// Decimal returns d as a Number.
func Decimal(d decimal.Decimal) Number {
	if digits, ok := d.Scaled(d.Scale()); ok && d.Scale() <= 18 {
		return Number{top: digits, bottom: int64(math.Pow10(d.Scale())) - 1}
	}
	return Rat(d.Rat())
}

// Rat returns r as a Number. The caller must not change r afterwards.
func Rat(r *big.Rat) Number {
	if r.Num().BitLen() < 64 && r.Denom().BitLen() < 64 {
		return Number{top: r.Num().Int64(), bottom: r.Denom().Int64() - 1}
	}
	return Number{large: r}
}

// Rat returns a as a fraction, which the caller must not change.
func (a Number) Rat() *big.Rat {
	if a.large != nil {
		return a.large
	}
	return big.NewRat(a.top, a.bottom+1)
}

// Float64 returns a float close to a.
func (a Number) Float64() float64 {
	if a.large != nil {
		nearest, _ := a.large.Float64()
		return nearest
	}
	return float64(a.top) / float64(a.bottom+1)
}

// Sign is -1, 0 or 1.
func (a Number) Sign() int {
	if a.large != nil {
		return a.large.Sign()
	}
	return cmp.Compare(a.top, 0)
}

// Cmp is -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Number) Cmp(b Number) int { return a.Sub(b).Sign() }

// Neg returns -a.
func (a Number) Neg() Number {
	if a.large != nil {
		return Number{large: new(big.Rat).Neg(a.large)}
	}
	return Number{top: -a.top, bottom: a.bottom}
}

// Abs returns a without its sign.
func (a Number) Abs() Number {
	if a.Sign() < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	if a.large == nil && b.large == nil {
		left, right, bottom, ok := a.top, b.top, a.bottom+1, true
		if a.bottom != b.bottom {
			common := gcd(a.bottom+1, b.bottom+1)
			left, ok = multiply(left, (b.bottom+1)/common, ok)
			right, ok = multiply(right, (a.bottom+1)/common, ok)
			bottom, ok = multiply(bottom, (b.bottom+1)/common, ok)
		}
		if sum := left + right; ok && (left^sum)&(right^sum) >= 0 && sum != math.MinInt64 {
			return Number{top: sum, bottom: bottom - 1}
		}
	}
	return Rat(new(big.Rat).Add(a.Rat(), b.Rat()))
}

// Sub returns a - b.
func (a Number) Sub(b Number) Number { return a.Add(b.Neg()) }

// Mul returns a × b.
func (a Number) Mul(b Number) Number {
	if a.large == nil && b.large == nil {
		top, ok := multiply(a.top, b.top, true)
		if bottom, ok := multiply(a.bottom+1, b.bottom+1, ok); ok {
			return Number{top: top, bottom: bottom - 1}
		}
	}
	return Rat(new(big.Rat).Mul(a.Rat(), b.Rat()))
}

// Div returns a / b, in lowest terms. b must not be 0.
func (a Number) Div(b Number) Number {
	if b.large != nil {
		return Rat(new(big.Rat).Quo(a.Rat(), b.large))
	}
	quotient := a.Mul(Number{top: int64(b.Sign()) * (b.bottom + 1), bottom: abs(b.top) - 1})
	if quotient.bottom == 0 {
		return quotient
	}
	common := gcd(abs(quotient.top), quotient.bottom+1)
	return Number{top: quotient.top / common, bottom: (quotient.bottom+1)/common - 1}
}

// multiply returns a × b, and passes ok on unless that overflows.
func multiply(a, b int64, ok bool) (int64, bool) {
	high, low := bits.Mul64(uint64(abs(a)), uint64(abs(b)))
	return a * b, ok && high == 0 && low <= math.MaxInt64
}

func abs(n int64) int64 { return max(n, -n) }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
