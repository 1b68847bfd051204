package sourcekit

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
)

func TestIntegerTextsPrintsEachValueOnce(t *testing.T) {
	for _, start := range []int64{0, -5_000_000, 1 << 40, decimal.EmptyInt} {
		random := rand.New(rand.NewPCG(1, uint64(start)))
		var printer IntegerTexts
		distinct := map[int64]bool{}
		for range 20 {
			values := []int64{start}
			for range 2000 {
				values = append(values, start+random.Int64N(500_000)-1000, random.Int64N(9), random.Int64()>>random.IntN(64))
			}
			texts := printer.Texts(values)
			for i, value := range values {
				want := strconv.FormatInt(value, 10)
				if distinct[value] = true; value == decimal.EmptyInt {
					want = ""
				}
				if got := texts.Dict.Text(texts.Codes[i]); got != want {
					t.Fatalf("%d prints as %q", value, got)
				}
			}
			if texts.Dict.Len() != len(distinct) {
				t.Fatalf("%d entries for %d values", texts.Dict.Len(), len(distinct))
			}
		}
	}
}
