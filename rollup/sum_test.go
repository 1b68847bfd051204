package rollup_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

func TestFloatsAreRoundedOnce(t *testing.T) {
	type stake struct {
		firm  string
		value float64
	}
	links := []factory.Link{
		{ID: "a", Parent: "group", Weight: new(decimal.New(3, 1))},
		{ID: "b", Parent: "group", Weight: new(decimal.New(-1, 0))},
	}
	space := must(skeleton.NewSpace(frameOf("firm", links)))
	r := rand.New(rand.NewPCG(1, 1))
	var stakes []stake
	exact := new(big.Rat)
	for i := range 9000 {
		link, value := links[i%2], math.Ldexp(r.NormFloat64(), r.IntN(120))
		stakes = append(stakes, stake{link.ID, value})
		term := new(big.Rat).SetFloat64(value)
		exact.Add(exact, term.Mul(term, link.Weight.Rat()))
	}
	want, _ := exact.Float64()
	for threads, strategy := range []rollup.Strategy{rollup.Prune, rollup.Sweep, rollup.Push} {
		r.Shuffle(len(stakes), func(a, b int) { stakes[a], stakes[b] = stakes[b], stakes[a] })
		facts := factory.Facts(space, stakes, func(s stake) ([]string, float64) { return []string{s.firm}, s.value })
		live := must(rollup.NewLive(space, rollup.Sum[float64]()))
		for fact, err := range facts {
			if err := live.Add(must(fact, err).Key, fact.Value); err != nil {
				t.Fatal(err)
			}
		}
		for key, got := range must(rollup.Run(t.Context(), facts, rollup.Sum[float64](), rollup.Options{Strategy: strategy, Threads: 1 + threads})).All() {
			if key.At(0).String() == "group" && got != want {
				t.Errorf("%s gives %v, want %v", strategy, got, want)
			}
			if other := must(live.Get(key)); other != got {
				t.Errorf("%v is %v by %s, and %v in a live cube", key, got, strategy, other)
			}
		}
	}
}
