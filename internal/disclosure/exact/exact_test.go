package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestArithmeticAgreesWithBigRat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	edges := []int64{1, 2, 3, 4, 10, 1 << 31, 1<<32 + 1, 1<<62 - 1, 1 << 62, math.MaxInt64}
	random := func() *big.Rat {
		n := big.NewRat(edges[r.IntN(len(edges))]*int64(r.IntN(3)-1), edges[r.IntN(1+r.IntN(len(edges)))])
		if r.IntN(8) == 0 {
			n.Mul(n, big.NewRat(math.MinInt64, 1))
		}
		return n
	}
	for range 20_000 {
		x, y := random(), random()
		a, b := Rat(x), Rat(y)
		check := func(name string, got Number, want *big.Rat) {
			if got.Rat().Cmp(want) != 0 || got.Sign() != want.Sign() || got.IsUnit() != (new(big.Rat).Abs(want).Cmp(big.NewRat(1, 1)) == 0) {
				t.Fatalf("%v %s %v is %+v, want %v", x, name, y, got, want)
			}
		}
		check("+", a.Add(b), new(big.Rat).Add(x, y))
		check("-", a.Sub(b), new(big.Rat).Sub(x, y))
		check("×", a.Mul(b), new(big.Rat).Mul(x, y))
		if y.Sign() != 0 {
			check("/", a.Div(b), new(big.Rat).Quo(x, y))
		}
		if a.Cmp(b) != x.Cmp(y) {
			t.Fatalf("%v and %v compare as %d", x, y, a.Cmp(b))
		}
	}
}
