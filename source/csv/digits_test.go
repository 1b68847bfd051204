package csv

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

func joinFields(fields []string) (text []byte, spans []span) {
	for _, field := range fields {
		spans = append(spans, span{Start: uint32(len(text)), End: uint32(len(text) + len(field))})
		text = append(append(text, field...), ';')
	}
	return append(text, strings.Repeat("7", dictionary.Slack)...), spans
}

func randomFigure(dice *rand.Rand, scale int) string {
	digits := func(most int) (text string) {
		for range dice.IntN(most + 1) {
			text += fmt.Sprint(dice.IntN(10))
		}
		return text
	}
	field := []string{"", "-"}[dice.IntN(2)] + digits(max(1, 15-scale-dice.IntN(8)))
	if dice.IntN(4) > 0 {
		field += "." + digits(scale)
	}
	if dice.IntN(30) == 0 {
		at := dice.IntN(len(field) + 1)
		field = field[:at] + []string{".", "-", ",", " ", "/", ":", "e", "\xb0", "000", "99999"}[dice.IntN(10)] + field[at:]
	}
	return field
}

// Whatever readPlain takes must be a plain number, with the value that math/big gives it.
func TestPlainNumbersAgreeWithModel(t *testing.T) {
	plain := regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	dice, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 4000 {
		scale, mark := dice.IntN(18)>>dice.IntN(3), []byte{'.', '.', '.', ',', noMark}[dice.IntN(5)]
		fields := slices.Repeat([]string{""}, 12+dice.IntN(30))
		for i := 12; i < len(fields); i++ {
			fields[i] = strings.ReplaceAll(randomFigure(dice, scale), ",", "x")
		}
		text, spans := joinFields(fields)
		values := slices.Repeat([]int64{decimal.EmptyInt}, len(fields))
		for i, value := range values[:readPlain(values, text, spans, mark, scale)] {
			if fields[i] == "" && value == decimal.EmptyInt {
				continue
			}
			want, ok := new(big.Rat).SetString(fields[i])
			if !ok || !plain.MatchString(fields[i]) || mark != '.' && strings.Contains(fields[i], ".") || decimal.New(value, scale).Rat().Cmp(want) != 0 {
				t.Fatalf("%q with the mark %c is read as %d at scale %d", fields[i], mark, value, scale)
			}
			read++
		}
	}
	if read < 10_000 {
		t.Errorf("only %d numbers were read", read)
	}
}

func BenchmarkDigits(b *testing.B) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{1e5, 1e10} {
		fields := make([]string, largestBatch)
		for i := range fields {
			fields[i] = strconv.FormatFloat(float64(dice.IntN(limit)-limit/4)/100, 'f', -1, 64)
		}
		text, spans := joinFields(fields)
		values := make([]int64, len(fields))
		for name, read := range map[string]func([]int64, []byte, []span, byte, int) int{"all": readPlain, "one by one": readEach} {
			b.Run(fmt.Sprint(limit, "/", name), func(b *testing.B) {
				for b.Loop() {
					if read(values, text, spans, '.', 2) < len(spans) {
						b.Fatal("a number was not read")
					}
				}
			})
		}
	}
}
