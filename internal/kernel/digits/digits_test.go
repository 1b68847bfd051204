package digits_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/digits"
)

func TestScaledDigitsAgreeWithDecimal(t *testing.T) {
	numbers := []int64{math.MaxInt64}
	for power := int64(1); power < 1e18; power *= 10 {
		numbers = append(numbers, power-1, power, power*10-1, power*10)
	}
	for n := range int64(10_000) {
		numbers = append(numbers, n*10_001)
	}
	for i, n := range numbers {
		for scale := range digits.PerWord {
			if (i+scale)%2 == 0 {
				n = -n
			}
			var room digits.Room
			if got, want := string(room[:digits.Shared().PutScaled(&room, n, scale)]), decimal.New(n, scale).String(); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func TestAppendKeepsWhatCameBefore(t *testing.T) {
	for _, n := range []int64{0, -7, 1e8, 1e16, math.MaxInt64, math.MinInt64} {
		if got := string(digits.Shared().Append([]byte("id "), n)); got != "id "+strconv.FormatInt(n, 10) {
			t.Errorf("%d is printed as %q", n, got)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	text, table := make([]byte, 0, 64), digits.Shared()
	b.Run("digits", func(b *testing.B) {
		for n := rand.Int64(); b.Loop(); n += 12345678 {
			table.Append(text, n)
		}
	})
	b.Run("strconv", func(b *testing.B) {
		for n := rand.Int64(); b.Loop(); n += 12345678 {
			strconv.AppendInt(text, n, 10)
		}
	})
}
