package decimal_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
)

func Example() {
	price, _ := decimal.Parse("19.99")
	total, _ := price.Mul(decimal.New(3, 0))
	rounded, _ := total.Round(1)
	fmt.Println(total, rounded)
	// Output: 59.97 60.0
}

func random(r *rand.Rand) decimal.Decimal {
	digits := make([]byte, 1+r.IntN(decimal.MaxDigits))
	for i := range digits {
		digits[i] = "0123456789009999"[r.IntN(16)]
	}
	d, err := decimal.Parse(fmt.Sprintf("%s%se-%d", "-+"[r.IntN(2):][:1], digits, r.IntN(4)*r.IntN(15)))
	if err != nil {
		panic(err)
	}
	return d
}

// expect checks a result against the true one, which must be at that scale or else too wide.
func expect(t *testing.T, what string, want *big.Rat, scale int, got decimal.Decimal, err error) {
	t.Helper()
	text := want.FloatString(scale)
	if digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(text), "0"); len(digits) > decimal.MaxDigits {
		if !errors.Is(err, decimal.ErrOverflow) {
			t.Fatalf("%s: got %s, %v; want an overflow", what, got, err)
		}
	} else if digits == "" && err == nil && got.Sign() == 0 && got.Scale() == scale {
		return // a Rat prints -0
	} else if err != nil || got.String() != text {
		t.Fatalf("%s: got %s, %v; want %s", what, got, err, text)
	}
}

func TestExactRowsOutliveAFloatBesideThem(t *testing.T) {
	tenth := decimal.New(1, 1)
	var v, taken, joined decimal.Vector
	v.Reset(3)
	v.Set(0, tenth)
	v.SetFloat(1, 0.1)
	taken.Take(&v, []uint32{0, 1, 2})
	sliced := v.Slice(0, 3)
	joined.Concat(&v)
	for name, copied := range map[string]*decimal.Vector{"set": &v, "taken": &taken, "sliced": &sliced, "joined": &joined} {
		for row, want := range []bool{true, false, false} {
			if value, exact := copied.Exact(row); exact != want || exact && value != tenth {
				t.Errorf("%s, row %d: got %v, %t", name, row, value, exact)
			}
		}
	}
	v.Floats[0] = 2
	joined.Widen(decimal.Float)
	for _, changed := range []*decimal.Vector{&v, &joined} {
		if value, exact := changed.Exact(0); exact {
			t.Errorf("a float is taken for %v", value)
		}
	}
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		a, b := random(r), random(r)
		sum, err := a.Sub(b)
		expect(t, fmt.Sprint(a, " - ", b), new(big.Rat).Sub(a.Rat(), b.Rat()), max(a.Scale(), b.Scale()), sum, err)
		product, err := a.Mul(b)
		expect(t, fmt.Sprint(a, " * ", b), new(big.Rat).Mul(a.Rat(), b.Rat()), a.Scale()+b.Scale(), product, err)
		places := r.IntN(30)
		rounded, err := a.Round(places)
		expect(t, fmt.Sprint("round ", a), a.Rat(), places, rounded, err)
		whole := new(big.Int).Quo(a.Abs().Rat().Num(), a.Rat().Denom())
		nearest, _ := a.Rat().Float64()
		if a.Cmp(b) != a.Rat().Cmp(b.Rat()) || a.Trim(0).Cmp(a) != 0 || a.Float64() != nearest || a.WholeDigits() != len(strings.TrimLeft(whole.String(), "0")) {
			t.Fatalf("%s and %s are compared, trimmed or measured wrongly", a, b)
		}
	}
}

func TestRoundToTens(t *testing.T) {
	if got, err := decimal.New(-12505, 1).Round(-2); err != nil || got.String() != "-1300" {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-1.50", "1e3", ".5", "+7.", "1e-40", "--1", "1e", strings.Repeat("9", 39)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := decimal.Parse(text)
		if err != nil {
			return
		}
		want, ok := new(big.Rat).SetString(text)
		if again, err := decimal.Parse(d.String()); !ok || want.Cmp(d.Rat()) != 0 || err != nil || again != d {
			t.Errorf("%q was read as %s", text, d)
		}
	})
}

func TestVectorKeepsItsValuesAsItWidens(t *testing.T) {
	var v decimal.Vector
	v.Reset(4)
	expect := func(form decimal.Form, places int, want string) {
		t.Helper()
		var got []byte
		for row := range v.Len() {
			got = append(v.Append(got, row, places), ';')
		}
		if v.Form != form || string(got) != want {
			t.Errorf("got %s in form %d, want %s in %d", got, v.Form, want, form)
		}
	}
	v.Set(0, decimal.New(math.MaxInt64/100, 0))
	v.Set(1, decimal.New(-25, 2))
	expect(decimal.Narrow, 1, "92233720368547758.0;-0.25;;;")
	v.Set(2, decimal.New(1, 3))
	expect(decimal.Wide, 0, "92233720368547758;-0.25;0.001;;")
	v.SetFloat(0, math.Copysign(0, -1))
	expect(decimal.Float, 2, "0;-0.25;0.001;;")
}

func TestJSONKeepsEveryDigit(t *testing.T) {
	const written = `["-12345678901234567890.10"]`
	var numbers []decimal.Decimal
	if err := json.Unmarshal([]byte(written), &numbers); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(numbers); string(again) != written {
		t.Errorf("got %s, %v", again, err)
	}
}

func TestNegativeScaleIsRefused(t *testing.T) {
	if d, err := decimal.FromBig(big.NewInt(125), -2); err == nil {
		t.Errorf("got %#v", d)
	}
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "cannot be negative") {
			t.Errorf("recovered %s", message)
		}
	}()
	decimal.New(125, -2)
}
