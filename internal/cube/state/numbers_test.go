package state_test

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// A kind stores a random number in a row, and returns its true value.
type kind func(r *rand.Rand, v *decimal.Vector, row int) *big.Rat

func floats(draw func(*rand.Rand) float64) kind {
	return func(r *rand.Rand, v *decimal.Vector, row int) *big.Rat {
		value := draw(r) * float64(1-2*r.IntN(2))
		v.SetFloat(row, value)
		return new(big.Rat).SetFloat64(value)
	}
}

func decimals(texts ...string) kind {
	return func(r *rand.Rand, v *decimal.Vector, row int) *big.Rat {
		value, _ := decimal.Parse(texts[r.IntN(len(texts))])
		if r.IntN(2) == 0 {
			value = value.Neg()
		}
		v.Set(row, value)
		return value.Rat()
	}
}

var (
	prices  = floats(func(r *rand.Rand) float64 { return float64(r.IntN(1e7)) / 100 })
	residue = decimals("600000.00", "5.551115123125783e-17", "0.1", "7")
	kinds   = map[string]kind{
		"prices":   prices,
		"spread":   floats(func(r *rand.Rand) float64 { return math.Ldexp(r.Float64(), r.IntN(160)-80) }),
		"ties":     floats(func(r *rand.Rand) float64 { return math.Ldexp(1, 53*r.IntN(4)) }),
		"huge":     floats(func(r *rand.Rand) float64 { return math.MaxFloat64 / float64(1+r.IntN(3)) }),
		"tiny":     floats(func(r *rand.Rand) float64 { return math.Float64frombits(r.Uint64N(1 << r.IntN(56))) }),
		"residue":  residue,
		"38 digit": decimals("9e37", "1", "4611686018427387904"),
		"mixed": func(r *rand.Rand, v *decimal.Vector, row int) *big.Rat {
			if r.IntN(20) == 0 {
				return prices(r, v, row)
			}
			return residue(r, v, row)
		},
	}
	weights = []decimal.Decimal{decimal.New(1, 0), decimal.New(-1, 0), decimal.New(75, 2), decimal.New(3, 1), decimal.New(7, 0), decimal.New(1<<60+1, 0)}
)

// A modelled state has the true sum of each cell beside it, or nil.
type modelled struct {
	*state.Numbers
	sums []*big.Rat
}

func newModelled(cells int) modelled {
	m := modelled{&state.Numbers{}, make([]*big.Rat, cells)}
	m.Resize(cells)
	return m
}

func (m modelled) mergeAtRandom(r *rand.Rand, other modelled) {
	var into, from []uint32
	var by []decimal.Decimal
	choices := r.IntN(2) * (1 + r.IntN(len(weights)))
	for range r.IntN(2 * len(other.sums)) {
		cell, row := r.IntN(len(m.sums)), r.IntN(len(other.sums))
		into, from = append(into, uint32(cell)), append(from, uint32(row))
		sum := big.NewRat(1, 1)
		if choices > 0 {
			by = append(by, weights[r.IntN(choices)])
			sum = by[len(by)-1].Rat()
		}
		if other.sums[row] == nil {
			continue
		}
		sum.Mul(sum, other.sums[row])
		if m.sums[cell] != nil {
			sum.Add(sum, m.sums[cell])
		}
		m.sums[cell] = sum
	}
	m.Merge(into, other.Numbers, from, by)
}

func (m modelled) check(t *testing.T) {
	t.Helper()
	for cell, sum := range m.sums {
		got := m.Vector().Float64(cell)
		if sum == nil {
			if !math.IsNaN(got) {
				t.Fatalf("an empty cell has %v", got)
			}
			continue
		}
		if want, _ := sum.Float64(); math.Float64bits(got) != math.Float64bits(want+0) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if m.Values.Form != decimal.Float {
			m.checkExact(t, cell)
		}
	}
}

func (m modelled) checkExact(t *testing.T, cell int) {
	t.Helper()
	sum := m.sums[cell]
	places, _ := sum.FloatPrec()
	_, wantErr := decimal.Parse(sum.FloatString(places))
	if got, err := m.Decimal(cell); !errors.Is(err, wantErr) || err == nil && got.Rat().Cmp(sum) != 0 {
		t.Fatalf("got %v, %v; want %s", got, err, sum.FloatString(places))
	}
	if want, _ := new(big.Rat).Quo(sum, big.NewRat(7, 1)).Float64(); m.Mean(cell, 7) != want {
		t.Fatalf("got the mean %v, want %v", m.Mean(cell, 7), want)
	}
}

func TestSumsAreRoundedOnce(t *testing.T) {
	for name, draw := range kinds {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(150) {
				r := rand.New(rand.NewPCG(seed, 1))
				total := newModelled(3)
				for range 3 {
					facts, part := newModelled(1+r.IntN(60)), newModelled(6)
					for row := range facts.sums {
						if r.IntN(8) > 0 {
							facts.sums[row] = draw(r, &facts.Values, row)
						}
					}
					part.mergeAtRandom(r, facts)
					part.check(t)
					part.mergeAtRandom(r, part)
					part.check(t)
					total.mergeAtRandom(r, modelled{storeAndLoad(t, part.Numbers), part.sums})
					total.check(t)
				}
			}
		})
	}
}

func storeAndLoad(t *testing.T, n *state.Numbers) *state.Numbers {
	loaded := &state.Numbers{Op: n.Op}
	if rest := loaded.Load(slices.Grow(n.Store(nil), packed.Padding), n.Values.Len()); len(rest) > 0 {
		t.Fatalf("%d stored bytes were not loaded", len(rest))
	}
	return loaded
}

func TestExtremesIgnoreTheSignOfZero(t *testing.T) {
	facts := &state.Numbers{Values: decimal.Vector{Form: decimal.Float, Floats: []float64{math.Copysign(0, -1), math.NaN(), 0, -3, 5}}}
	for op, want := range map[state.Op]float64{state.Min: -3, state.Max: 5} {
		kept := &state.Numbers{Op: op}
		kept.Resize(2)
		kept.Merge([]uint32{0, 0, 0, 1, 1}, facts, cube.Sequence(5), nil)
		if got := storeAndLoad(t, kept).Vector().Floats; math.Float64bits(got[0]) != 0 || got[1] != want {
			t.Errorf("op %d: got %v, want 0 and %v", op, got, want)
		}
	}
}

func BenchmarkSums(b *testing.B) {
	const cells = 80_000
	r := rand.New(rand.NewPCG(1, 1))
	into := make([]uint32, 1<<18)
	for i := range into {
		into[i] = r.Uint32N(cells)
	}
	for name, draw := range map[string]kind{"floats": prices, "narrow": decimals("12.50", "7.25"), "wide": decimals("14285.510206997043", "0.00014285510206997")} {
		facts := &state.Numbers{}
		facts.Resize(4096)
		for row := range 4096 {
			draw(r, &facts.Values, row)
		}
		b.Run(name, func(b *testing.B) {
			sums := &state.Numbers{}
			sums.Resize(cells)
			pass := func() {
				for first := 0; first < len(into); first += 4096 {
					sums.Merge(into[first:first+4096], facts, cube.Sequence(4096), nil)
				}
			}
			pass() // fills the cells
			for b.Loop() {
				pass()
			}
		})
	}
}
