package join

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestAnIndexAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	kinds := []func(n int64) int64{
		func(n int64) int64 { return n - 5 },
		func(n int64) int64 { return n << 40 },
		func(n int64) int64 { return math.MaxInt64 - n*0x1234_5678_9abc },
		func(n int64) int64 { return noKey + 1024 + n },
		func(n int64) int64 { return noKey + 1024 + n<<12 },
		func(n int64) int64 { return noKey + n%2 },
	}
	for range 300 {
		mix := []int{r.IntN(len(kinds)), r.IntN(len(kinds)), r.IntN(len(kinds))}[:1+r.IntN(3)]
		distinct := 1 + r.Int64N(1<<r.IntN(16))
		some := func(count int) []int64 {
			keys := make([]int64, count)
			for i := range keys {
				keys[i] = kinds[mix[r.IntN(len(mix))]](r.Int64N(distinct))
			}
			return keys
		}
		keys := some(r.IntN(1 << r.IntN(16)))
		var runs []keyRun
		for part := range slices.Chunk(keys, 1000) {
			runs = append(runs, new(runPacker).pack(part))
		}
		x, err := newIndex(t.Context(), 3, runs)
		if err != nil {
			t.Fatal(err)
		}
		checkIndex(t, x, keys, slices.Concat(some(500), keys[:len(keys)/8], []int64{noKey, lostKey, 0, math.MaxInt64}))
	}
}

func checkIndex(t *testing.T, x *index, keys, sought []int64) {
	t.Helper()
	model := map[int64]uint32{noKey: x.size, lostKey: x.size + 1}
	for row, key := range keys {
		group := x.groups[row]
		if known, seen := model[key]; seen && known != group || x.key(group) != key {
			t.Fatalf("key %d is in group %d", key, group)
		}
		model[key] = group
	}
	if x.distinct != len(model)-spareRows {
		t.Fatalf("counted %d keys, want %d", x.distinct, len(model)-spareRows)
	}
	groups := make([]uint32, len(sought))
	x.find(sought, groups)
	for i, key := range sought {
		want, has := model[key]
		if got := groups[i]; has && got != want || !has && got != x.size && x.present[got] {
			t.Fatalf("key %d is found in group %d", key, got)
		}
	}
	if x.hash != nil {
		portable := make([]uint32, len(sought))
		if x.hash.find(sought, groups) != x.hash.findPortable(sought, portable) || !slices.Equal(groups, portable) {
			t.Fatal("the portable search differs")
		}
	}
}

func FuzzOwnKey(f *testing.F) {
	for _, text := range []string{
		"", "0", "-0", "07", "+7", "-", "-7", "12345678", "1234567:9", "/2345678", "1234567\xfa", "1e18", "1234567890123456789",
		"9223372036854775807", "9223372036854775808", "9999999999999999999", "18446744073709551617",
		"-9223372036854775808", "-9223372032559808512", "-9223372032559808513",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		isOwn := err == nil && strconv.FormatInt(want, 10) == text && want >= leastInteger
		if !isOwn {
			want = noKey
		}
		if got, ok := ownKey(text); got != want || ok != (isOwn || text == "") {
			t.Errorf("%q has the key %d, %v", text, got, ok)
		}
	})
}
