// Package decimal holds the exact numbers that marrow adds up: [Decimal] for
// one, and [Vector] for a column of them.
package decimal

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// MaxDigits is how many digits a [Decimal] holds.
const MaxDigits = 38

// ErrOverflow reports a result that needs more than [MaxDigits] digits.
var ErrOverflow = errors.New("the number outgrows 38 digits")

var errNegativeScale = errors.New("a decimal's scale counts its places, and cannot be negative")

// A Decimal is an integer of up to 38 digits, divided by ten to the power of
// its scale. The zero value is 0. 1.5 and 1.50 print differently and differ
// under ==, so compare with [Decimal.Cmp].
type Decimal struct {
	digits int128
	scale  int32
}

// New returns digits / 10^scale, so New(125, 2) is 1.25. It panics if the scale is negative.
func New(digits int64, scale int) Decimal {
	if scale < 0 {
		panic(errNegativeScale)
	}
	return Decimal{widen(digits), int32(scale)}
}

// FromWords is [New] for digits in 128-bit two's complement.
func FromWords(high int64, low uint64, scale int) (Decimal, error) {
	return given(int128{high, low}, scale, true)
}

// FromBig is [New] for digits of any size.
func FromBig(digits *big.Int, scale int) (Decimal, error) {
	n, ok := fromBig(digits)
	return given(n, scale, ok)
}

// given is checked for a scale that the caller chose.
func given(digits int128, scale int, ok bool) (Decimal, error) {
	if scale < 0 {
		return Decimal{}, errNegativeScale
	}
	return checked(digits, int32(scale), ok)
}

func checked(digits int128, scale int32, ok bool) (Decimal, error) {
	if !ok || !digits.fits() {
		return Decimal{}, ErrOverflow
	}
	return Decimal{digits, scale}, nil
}

// Parse reads a number as programs write it: a sign, digits with a point, and
// an exponent. It keeps the scale as written.
func Parse(text string) (Decimal, error) {
	mantissa, exponent := text, int64(0)
	if at := max(strings.IndexByte(text, 'e'), strings.IndexByte(text, 'E')); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(text[at+1:], 10, 11); err != nil {
			return Decimal{}, fmt.Errorf("%q is not a number", text)
		}
		mantissa = text[:at]
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	if !negative {
		mantissa = strings.TrimPrefix(mantissa, "+")
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return Decimal{}, fmt.Errorf("%q is not a number", text)
	}
	digits, ok := int128{}.appendDigits(whole)
	if ok {
		digits, ok = digits.appendDigits(fraction)
	}
	scale := len(fraction) - int(exponent)
	if ok && scale < 0 {
		digits, ok = digits.shift(-scale)
	}
	if negative {
		digits = digits.neg()
	}
	return checked(digits, int32(max(scale, 0)), ok)
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

// Scale is the number of places after the point.
func (d Decimal) Scale() int { return int(d.scale) }

// Words returns the digits in 128-bit two's complement.
func (d Decimal) Words() (high int64, low uint64) { return d.digits.high, d.digits.low }

// Scaled returns d × 10^scale if that is a whole number within 64 bits.
func (d Decimal) Scaled(scale int) (int64, bool) {
	d = d.Trim(scale)
	if d.Scale() > scale {
		return 0, false
	}
	digits, ok := d.digits.shift(scale - d.Scale())
	narrow, fits := digits.narrow()
	return narrow, ok && fits
}

// WholeDigits counts the digits before the point: none for 0.5.
func (d Decimal) WholeDigits() int { return max(0, d.digits.length()-d.Scale()) }

// Sign is -1, 0 or 1.
func (d Decimal) Sign() int { return d.digits.cmp(int128{}) }

// Neg returns -d.
func (d Decimal) Neg() Decimal { return Decimal{d.digits.neg(), d.scale} }

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal { return Decimal{d.digits.abs(), d.scale} }

// Add returns d + e at the larger of their scales.
func (d Decimal) Add(e Decimal) (Decimal, error) {
	if d.scale < e.scale {
		d, e = e, d
	}
	aligned, ok := e.digits.shift(int(d.scale - e.scale))
	sum, fits := d.digits.add(aligned)
	return checked(sum, d.scale, ok && fits)
}

// Sub returns d - e at the larger of their scales.
func (d Decimal) Sub(e Decimal) (Decimal, error) { return d.Add(e.Neg()) }

// Mul returns d × e at the sum of their scales.
func (d Decimal) Mul(e Decimal) (Decimal, error) {
	product, ok := d.digits.mul(e.digits)
	return checked(product, d.scale+e.scale, ok)
}

// Cmp is -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Decimal) Cmp(e Decimal) int {
	if d.scale < e.scale {
		return -e.Cmp(d)
	}
	aligned, ok := e.digits.shift(int(d.scale - e.scale))
	if !ok {
		return -e.Sign()
	}
	return d.digits.cmp(aligned)
}

// Round returns d with exactly that many places, halves away from zero.
// Negative places round to tens, hundreds and so on.
func (d Decimal) Round(places int) (Decimal, error) {
	digits, scale := d.digits.abs(), max(places, 0)
	if excess := d.Scale() - places; excess > 0 {
		var last uint64
		digits, last = digits.unshift(excess - 1).divide(10)
		if last >= 5 {
			digits, _ = digits.add(widen(1))
		}
	}
	digits, ok := digits.shift(scale - min(places, d.Scale()))
	if d.Sign() < 0 {
		digits = digits.neg()
	}
	return checked(digits, int32(scale), ok)
}

// Trim drops trailing zeros after the point, but keeps the first places.
func (d Decimal) Trim(places int) Decimal {
	for d.Scale() > places {
		tenth, last := d.digits.abs().divide(10)
		if last != 0 {
			break
		}
		if d.digits.high < 0 {
			tenth = tenth.neg()
		}
		d = Decimal{tenth, d.scale - 1}
	}
	return d
}

// Rat returns d as a fraction.
func (d Decimal) Rat() *big.Rat {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.scale)), nil)
	return new(big.Rat).SetFrac(d.digits.big(), power)
}

// Float64 returns the float nearest to d.
func (d Decimal) Float64() float64 {
	// One division rounds correctly when both sides are exact as floats. A whole number is rounded only once anyway.
	if n, ok := d.digits.narrow(); ok && (d.scale == 0 || -1<<53 < n && n < 1<<53 && d.scale <= 22) {
		return float64(n) / math.Pow10(d.Scale())
	}
	var buffer [48]byte
	nearest, _ := strconv.ParseFloat(string(d.Append(buffer[:0])), 64)
	return nearest
}

// String prints d at its scale, without an exponent.
func (d Decimal) String() string { return string(d.Append(nil)) }

// MarshalText is [Decimal.String]. In JSON a decimal is thus a string, which no reader rounds.
func (d Decimal) MarshalText() ([]byte, error) { return d.Append(nil), nil }

// UnmarshalText is [Parse].
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// Append adds the text of [Decimal.String] to dst.
func (d Decimal) Append(dst []byte) []byte {
	if d.digits.high < 0 {
		dst = append(dst, '-')
	}
	var buffer [MaxDigits + 2]byte
	digits := d.digits.abs().appendText(buffer[:0])
	whole := len(digits) - d.Scale()
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if d.scale > 0 {
		dst = append(dst, '.')
	}
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
