// Package floats turns binary floats back into the decimals that they stand for.
package floats

import (
	"math"
	"strconv"
)

// Widen returns the float64 nearest to the shortest decimal that gives f: 0.1 for
// float32(0.1), where a conversion gives 0.10000000149011612. So sums show no
// noise, and rounding goes as it would for the number that was meant.
func Widen(f float32) float64 {
	// Any decimal of six digits or fewer survives a float32, so there is at most one
	// such for f. The binary exponent tells the first digit's place to within one.
	exponent := int(math.Float32bits(f)>>23&0xff) - 127
	wide := float64(f)
	for places := uint(max(0, 4-exponent*1233>>12)); places < uint(len(powers)) && exponent < 24; places++ {
		// Adding and taking away 1.5 × 2^52 rounds to a whole number.
		if near := (float64(wide*powers[places]) + 0x3p51 - 0x3p51) / powers[places]; float32(near) == f {
			return near
		}
	}
	return widenByText(f)
}

// powers are those of ten that a float32 can be multiplied by without rounding.
var powers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

func widenByText(f float32) float64 {
	if wide := float64(f); f == 0 || math.IsNaN(wide) || math.IsInf(wide, 0) {
		return wide
	}
	var buffer [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(f), 'e', -1, 32)), 64)
	return wide
}
