package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// int128 is a signed integer in two's complement.
type int128 struct {
	high int64
	low  uint64
}

// wordDigits is how many decimal digits always fit one word.
const wordDigits = 19

var powers = func() (table [MaxDigits + 1]int128) {
	table[0] = widen(1)
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].mul(widen(10))
	}
	return table
}()

func widen(n int64) int128 { return int128{n >> 63, uint64(n)} }

// narrow refuses the least int64 too, which a Vector keeps for empty values.
func (a int128) narrow() (int64, bool) {
	n := int64(a.low)
	return n, a.high == n>>63 && n != math.MinInt64
}

func (a int128) fits() bool {
	return uint64(a.high+1<<61) < 1<<62 || a.fitsBarely()
}

func (a int128) fitsBarely() bool {
	size := a.abs()
	return size.high >= 0 && size.cmp(powers[MaxDigits]) < 0
}

func (a int128) cmp(b int128) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Compare(a.low, b.low)
}

func (a int128) neg() int128 {
	low, borrow := bits.Sub64(0, a.low, 0)
	return int128{-a.high - int64(borrow), low}
}

func (a int128) abs() int128 {
	if a.high < 0 {
		return a.neg()
	}
	return a
}

func (a int128) add(b int128) (int128, bool) {
	low, carry := bits.Add64(a.low, b.low, 0)
	high := a.high + b.high + int64(carry)
	return int128{high, low}, (a.high^high)&(b.high^high) >= 0
}

func (a int128) mul(b int128) (int128, bool) {
	negative := a.high^b.high < 0
	a, b = a.abs(), b.abs()
	if b.high != 0 {
		a, b = b, a
	}
	carried, low := bits.Mul64(a.low, b.low)
	excess, high := bits.Mul64(uint64(a.high), b.low)
	high, carry := bits.Add64(high, carried, 0)
	product := int128{int64(high), low}
	ok := b.high == 0 && excess|carry == 0 && product.high >= 0
	if negative {
		product = product.neg()
	}
	return product, ok
}

// shift multiplies by 10^places.
func (a int128) shift(places int) (int128, bool) {
	if n := int64(a.low); a.high == n>>63 && places < wordDigits { // most numbers, and no overflow
		factor := powers[places].low
		high, low := bits.Mul64(a.low, factor)
		return int128{int64(high) - a.high&int64(factor), low}, true
	}
	if places == 0 || a == (int128{}) {
		return a, true
	}
	if places > MaxDigits {
		return a, false
	}
	return a.mul(powers[places])
}

// divide and unshift are for numbers that are not negative.
func (a int128) divide(by uint64) (quotient int128, rest uint64) {
	high, rest := bits.Div64(0, uint64(a.high), by)
	low, rest := bits.Div64(rest, a.low, by)
	return int128{int64(high), low}, rest
}

func (a int128) unshift(places int) int128 {
	for ; places > 0 && a != (int128{}); places -= wordDigits {
		a, _ = a.divide(powers[min(places, wordDigits)].low)
	}
	return a
}

func (a int128) length() int {
	a = a.abs()
	width := bits.Len64(a.low)
	if a.high != 0 {
		width = 64 + bits.Len64(uint64(a.high))
	}
	digits := width * 1233 >> 12 // 1233/4096 is just under log10(2)
	if a.cmp(powers[digits]) >= 0 {
		digits++
	}
	return digits
}

// appendDigits writes more decimal digits at the right of a.
func (a int128) appendDigits(digits string) (int128, bool) {
	for digits != "" {
		count, word := min(len(digits), wordDigits), uint64(0)
		for i := range count {
			word = word*10 + uint64(digits[i]-'0')
		}
		shifted, ok := a.shift(count)
		sum, fits := shifted.add(int128{0, word})
		if !ok || !fits {
			return a, false
		}
		a, digits = sum, digits[count:]
	}
	return a, true
}

func (a int128) appendText(dst []byte) []byte {
	if a.high == 0 {
		return strconv.AppendUint(dst, a.low, 10)
	}
	upper, lower := a.divide(powers[wordDigits].low)
	dst = strconv.AppendUint(dst, upper.low, 10)
	for range wordDigits - max(1, int128{0, lower}.length()) {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, lower, 10)
}

func (a int128) big() *big.Int {
	n := big.NewInt(a.high)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.low))
}

func fromBig(n *big.Int) (int128, bool) {
	low := new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64))
	return int128{new(big.Int).Rsh(n, 64).Int64(), low.Uint64()}, n.BitLen() < 128
}
