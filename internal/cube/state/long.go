package state

import (
	"math"
	"math/big"
	"math/bits"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
)

// A long is digits × 2^twos / 10^tens, which holds any sum of floats and decimals
// times decimal weights. Unlike a [big.Rat] it never looks for common factors, and
// it reuses its memory.
type long struct {
	digits     big.Int
	twos, tens int
	spare      big.Int // a product cannot be made in the memory of its factor
}

func (l *long) setFloat(value float64) *long {
	fraction, exponent := math.Frexp(value)
	digits := int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(digits))
	l.digits.SetInt64(digits >> zeros)
	l.twos, l.tens = exponent-53+zeros, 0
	return l
}

func (l *long) setDecimal(value decimal.Decimal) *long {
	high, low := value.Words()
	if high == int64(low)>>63 {
		l.digits.SetInt64(int64(low))
	} else {
		l.digits.Lsh(l.digits.SetInt64(high), 64)
		l.digits.Add(&l.digits, l.spare.SetUint64(low))
	}
	l.twos, l.tens = 0, value.Scale()
	return l
}

func (l *long) set(other *long) *long {
	l.digits.Set(&other.digits)
	l.twos, l.tens = other.twos, other.tens
	return l
}

// add changes how other is written, though not its value.
func (l *long) add(other *long) {
	switch {
	case other.digits.Sign() == 0:
	case l.digits.Sign() == 0:
		l.set(other)
	default:
		l.refine(other)
		other.refine(l)
		l.digits.Add(&l.digits, &other.digits)
	}
}

// refine writes l in units that are no larger than those of other.
func (l *long) refine(other *long) {
	if l.twos > other.twos {
		l.digits.Lsh(&l.digits, uint(l.twos-other.twos))
		l.twos = other.twos
	}
	if l.tens < other.tens {
		l.multiplyDigits(powerOfTen(other.tens - l.tens))
		l.tens = other.tens
	}
}

func (l *long) multiply(other *long) {
	l.multiplyDigits(&other.digits)
	l.twos += other.twos
	l.tens += other.tens
}

func (l *long) multiplyDigits(by *big.Int) { l.digits.Set(l.spare.Mul(&l.digits, by)) }

// over returns the float nearest to l / divisor, and spoils l. The divisor is positive.
func (l *long) over(divisor *big.Int) float64 {
	if l.digits.Sign() == 0 {
		return 0
	}
	sign := float64(l.digits.Sign())
	// A quotient of 62 or 63 bits, the last of which is set if anything is left over,
	// rounds as the true one does.
	shift := 62 + divisor.BitLen() - l.digits.BitLen()
	if shift < 0 {
		divisor = new(big.Int).Lsh(divisor, uint(-shift))
	}
	l.digits.Lsh(l.digits.Abs(&l.digits), uint(max(0, shift)))
	l.digits.QuoRem(&l.digits, divisor, &l.spare)
	quotient, exponent := l.digits.Int64()|int64(l.spare.Sign()), l.twos-shift
	if exponent > -1022-61 {
		return sign * math.Ldexp(float64(quotient), exponent)
	}
	// So small a float has fewer bits, and Ldexp would round a second time.
	tiny := new(big.Float).SetInt64(quotient)
	nearest, _ := tiny.SetMantExp(tiny, exponent).Float64()
	return sign*nearest + 0
}

// float64 returns the nearest float, and spoils l.
func (l *long) float64() float64 { return l.over(powerOfTen(l.tens)) }

// decimal is for a long that was made of decimals. It drops zeros at the end if it must.
func (l *long) decimal() (decimal.Decimal, error) {
	for l.tens > 0 && l.digits.CmpAbs(powerOfTen(decimal.MaxDigits)) >= 0 {
		l.digits.QuoRem(&l.digits, powerOfTen(1), &l.spare)
		if l.spare.Sign() != 0 {
			return decimal.Decimal{}, decimal.ErrOverflow
		}
		l.tens--
	}
	return decimal.FromBig(&l.digits, l.tens)
}

var smallPowers = sync.OnceValue(func() (powers []*big.Int) {
	for exponent := range 4 * decimal.MaxDigits {
		powers = append(powers, newPowerOfTen(exponent))
	}
	return powers
})

// powerOfTen returns a number that must not be changed.
func powerOfTen(exponent int) *big.Int {
	if powers := smallPowers(); exponent < len(powers) {
		return powers[exponent]
	}
	return newPowerOfTen(exponent)
}

func newPowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}
