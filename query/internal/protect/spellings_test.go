package protect

import (
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure"
)

func FuzzAppendPlainID(f *testing.F) {
	for _, seed := range []string{"", "0", "000", "007", "00Ab0", "@AZ[`az{", "0ÉtÉ", "A00", "0\u212aa"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if got, want := string(appendPlainID([]byte("0"), id)), "0"+disclosure.PlainID(id); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if plainHash(id) != plainHash(disclosure.PlainID(id)) {
			t.Errorf("%q and its plain form have two hashes", id)
		}
	})
}

func TestHasRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{1, 2, 5, 100, 5000} {
		hashes := make([]uint64, count)
		for i := range hashes {
			hashes[i] = random.Uint64()
		}
		repeated := append([]uint64{hashes[count/2]}, hashes...)
		if hasRepeats(hashes) || !hasRepeats(repeated) {
			t.Errorf("wrong for %d hashes", count)
		}
	}
}
