package packed

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomCodes builds codes from runs and packed stretches, with a plain copy.
func randomCodes(random *rand.Rand, width, below int) (*Codes, []uint32) {
	const count = 1500
	var codes Codes
	var want []uint32
	codes.Reset(width, count)
	for i := range codes.data {
		codes.data[i] = 0xa5 // as in a buffer that is used again
	}
	for len(want) < count {
		length, isRun := min(random.IntN(70), count-len(want)), random.IntN(2) == 0
		code, data := uint32(random.IntN(below)), make([]byte, length*4)
		for i := range length {
			if !isRun {
				code = uint32(random.IntN(below))
			}
			want = append(want, code)
			for bit := range width {
				data[(i*width+bit)/8] |= byte(code>>bit&1) << ((i*width + bit) % 8)
			}
		}
		if isRun {
			codes.AppendRun(code, length)
		} else {
			codes.AppendPacked(data, length)
		}
	}
	return &codes, want
}

func TestCodesReadBackAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range MaxWidth + 1 {
		appended, want := randomCodes(random, width, 1<<width)
		var packed Codes
		packed.Pack(want)
		for _, codes := range []*Codes{appended, &packed} {
			for range 30 {
				from := random.IntN(len(want))
				count := 1 + random.IntN(len(want)-from)
				if got := codes.Read(nil, from, count, nil); !slices.Equal(got, want[from:from+count]) {
					t.Fatalf("width %d: %d codes from %d differ", width, count, from)
				}
				if got := codes.Read(nil, from, count, []uint32{0, uint32(count - 1)}); got[0] != want[from] || got[1] != want[from+count-1] {
					t.Fatalf("width %d: picked %v from %d", width, got, from)
				}
			}
		}
	}
}

func TestSiftAgreesWithALoop(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 600 {
		width := trial % 6
		below := 1 + random.IntN(1<<width)
		codes, plain := randomCodes(random, width, below)
		accepted := make([]bool, below-trial%7/6) // now and then too short
		for i := range accepted {
			accepted[i] = random.IntN(2) == 0
		}
		from := random.IntN(len(plain))
		count := random.IntN(len(plain) - from)
		mask := make([]uint64, (count+63)/64)
		for i := range mask {
			mask[i] = random.Uint64() | random.Uint64()
		}
		want, wantValid := slices.Clone(mask), true
		for i, code := range plain[from : from+count] {
			if int(code) >= len(accepted) {
				wantValid = false
			} else if !accepted[code] {
				want[i/64] &^= 1 << (i % 64)
			}
		}
		if valid := codes.Sift(from, count, accepted, mask); valid != wantValid || valid && !slices.Equal(mask, want) {
			t.Fatalf("width %d, %d codes from %d: got %v %x, want %v %x", width, count, from, valid, mask, wantValid, want)
		}
	}
}
