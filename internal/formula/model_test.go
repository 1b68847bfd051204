package formula_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A model is a formula, with a plain way to work it out. Nil is the empty value.
type model struct {
	written string
	value   func(row []*big.Rat) *big.Rat
}

func randomNumber(random *rand.Rand, most int) string {
	digits := strconv.Itoa(1 + random.IntN(9))
	for range random.IntN(most) {
		digits += strconv.Itoa(random.IntN(10))
	}
	return fmt.Sprintf("%s%se-%d", []string{"", "-"}[random.IntN(2)], digits, random.IntN(4))
}

func rat(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(text)
	return value
}

func randomModel(random *rand.Rand, depth int) model {
	if depth == 0 {
		if column := random.IntN(4); column < 3 {
			return model{"abc"[column : column+1], func(row []*big.Rat) *big.Rat { return row[column] }}
		}
		number := randomNumber(random, 3)
		return model{number, func([]*big.Rat) *big.Rat { return rat(number) }}
	}
	x, y := randomModel(random, random.IntN(depth)), randomModel(random, random.IntN(depth))
	binary := func(format string, combine func(z, x, y *big.Rat) *big.Rat) model {
		return model{fmt.Sprintf(format, x.written, y.written), func(row []*big.Rat) *big.Rat {
			if x.value(row) == nil || y.value(row) == nil {
				return nil
			}
			return combine(new(big.Rat), x.value(row), y.value(row))
		}}
	}
	choice := func(format string, first func(x, y *big.Rat) bool) model {
		return model{fmt.Sprintf(format, x.written, y.written), func(row []*big.Rat) *big.Rat {
			if first(x.value(row), y.value(row)) {
				return x.value(row)
			}
			return y.value(row)
		}}
	}
	places := random.IntN(4)
	// Arithmetic is within coalesce, where half-empty rows are no fault.
	return []model{
		binary("coalesce(%s + %s, '')", (*big.Rat).Add),
		binary("coalesce(%s - %s, '')", (*big.Rat).Sub),
		binary("coalesce(%s * %s, '')", (*big.Rat).Mul),
		binary("coalesce(abs(%s) + -%s, '')", func(z, x, y *big.Rat) *big.Rat { return z.Sub(z.Abs(x), y) }),
		binary("coalesce(round(%s + %s, "+strconv.Itoa(places)+"), '')", func(z, x, y *big.Rat) *big.Rat { return rat(z.Add(x, y).FloatString(places)) }),
		choice("coalesce(%s, %s)", func(x, _ *big.Rat) bool { return x != nil }),
		choice("if(%s < 0 + %s, %[1]s, %[2]s)", func(x, y *big.Rat) bool { return x != nil && y != nil && x.Cmp(y) < 0 }),
	}[random.IntN(7)]
}

func TestArithmeticAgreesWithBigNumbers(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		m, text, rows := randomModel(random, 3), "k,a,b,c\n", [][]*big.Rat{}
		longest := []int{3, 10, 20}[random.IntN(3)]
		for range 20 {
			fields, row := []string{"k"}, make([]*big.Rat, 3)
			for i := range row {
				if fields = append(fields, ""); random.IntN(8) > 0 {
					fields[i+1] = randomNumber(random, longest)
					row[i] = rat(fields[i+1])
				}
			}
			text, rows = text+strings.Join(fields, ",")+"\n", append(rows, row)
		}
		eachBatch(t, table(text, 0), aggregate(t, "sum("+m.written+")"), func(reader *formula.Reader, batch source.Batch) {
			got := reader.Numbers(batch, nil)
			if longest > 3 && (got.Form == decimal.Float || len(got.Faults) > 0) {
				return // past 38 digits
			}
			compared++
			for i, value := range printed(got) {
				if want := m.value(rows[i]); (value == "") != (want == nil) || want != nil && rat(value).Cmp(want) != 0 {
					t.Fatalf("%s of %v is %q, want %v", m.written, rows[i], value, want)
				}
			}
		})
	}
	if compared < 350 {
		t.Errorf("only %d formulas were compared", compared)
	}
}

func TestRoundingFloatsAgreesWithBigNumbers(t *testing.T) {
	random, batch := rand.New(rand.NewPCG(3, 4)), &floats{Vector: decimal.Vector{Form: decimal.Float}}
	for range 3000 {
		value, _ := strconv.ParseFloat(fmt.Sprintf("%d5e-%d", random.Int64()>>random.IntN(63)-9, random.IntN(8)), 64)
		batch.Floats = append(batch.Floats, value, math.Nextafter(value, 0), -math.Nextafter(value, math.Inf(1)))
	}
	for places := range 7 {
		for i, got := range printed(readerOf(t, fmt.Sprintf("sum(round(v, %d))", places)).Numbers(batch, nil)) {
			if want := rat(strconv.FormatFloat(batch.Floats[i], 'f', -1, 64)).FloatString(places); rat(got).Cmp(rat(want)) != 0 {
				t.Fatalf("round(%v, %d) is %s, want %s", batch.Floats[i], places, got, want)
			}
		}
	}
}

// FuzzParse demands that what parses prints stably, and can be run or is refused.
func FuzzParse(f *testing.F) {
	for written := range canonical {
		f.Add(written)
	}
	f.Add("if(day < '2024-02', round(a / b, 1), coalesce(left(code, 1), huge * huge))")
	f.Fuzz(func(t *testing.T, written string) {
		_, _ = formula.NewMeasures([]formula.Definition{{Name: "m", Formula: written}})
		node, err := formula.Parse(written)
		if err != nil {
			return
		}
		again, err := formula.Parse(node.String())
		if len(written) < 200 && (err != nil || again.String() != node.String()) {
			t.Fatalf("%q prints as %q, which reads as %v, %v", written, node, again, err)
		}
		for _, kind := range []source.Kind{source.Text, source.Number, source.Date} {
			if derived, err := formula.Derive(table(facts, 0), []formula.Definition{{Name: "c", Formula: written}}); err == nil {
				if rows, err := column(t, derived, "c", kind); err == nil && len(rows) != 4 {
					t.Fatalf("%q gives %d rows of 4", written, len(rows))
				}
			}
		}
	})
}
