package lexicon

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

// randomKeys are of all lengths, and many differ in just one byte or by a trailing zero.
func randomKeys(r *rand.Rand, count int) (keys []string) {
	for range count {
		key := []byte(strings.Repeat("\x00", r.IntN(1+[]int{15, 50, 50, 600}[r.IntN(4)])))
		for range min(len(key), r.IntN(3)) {
			key[r.IntN(len(key))] = byte(r.IntN(20))
		}
		keys = append(keys, string(key))
	}
	return keys
}

// pack leaves no byte to spare after the last key.
func pack(keys []string) dictionary.Keys {
	var list dictionary.List
	for _, key := range keys {
		list.Append(key)
	}
	packed := list.Take()
	packed.Data = slices.Clip(packed.Data[:len(packed.Data)-dictionary.Slack])
	return packed
}

func TestWorkersAgreeWithAMap(t *testing.T) {
	for _, count := range []int{0, 1, 33, 2000, 60_000} {
		r := rand.New(rand.NewPCG(1, uint64(count)))
		keys := append(randomKeys(r, count), strings.Repeat("long", 50_000))
		var table Table
		var workers sync.WaitGroup
		ids := make([][]uint32, 3)
		for worker := range ids {
			ids[worker] = make([]uint32, len(keys))
			workers.Go(func() {
				for first := 0; first < len(keys); first += 700 {
					table.AddAll(pack(keys[first:min(first+700, len(keys))]), ids[worker][first:])
				}
			})
		}
		workers.Wait()

		model := map[string]uint32{}
		for i, key := range keys {
			id := ids[0][i]
			if known, seen := model[key]; seen && known != id || ids[1][i] != id || ids[2][i] != id || table.Text(id) != key {
				t.Fatalf("%q has the ids %d, %d and %d", key, id, ids[1][i], ids[2][i])
			}
			model[key] = id
		}
		checkFound(t, &table, model, keys)
		checkFound(t, &table, model, randomKeys(r, count))
	}
}

func checkFound(t *testing.T, table *Table, model map[string]uint32, keys []string) {
	t.Helper()
	ids := make([]uint32, len(keys))
	if all := table.FindAll(pack(keys), ids); all == slices.Contains(ids, Absent) {
		t.Fatalf("FindAll gave %v", all)
	}
	for i, key := range keys {
		if ids[i] != model[key] {
			t.Fatalf("found %q as %d, want %d", key, ids[i], model[key])
		}
	}
}

func TestAnEmptyTableHasNoKey(t *testing.T) {
	checkFound(t, &Table{}, nil, []string{"", "a"})
}

// Tags rarely collide, so this pairs each key with the ids of others.
func TestCompareTellsAllKeysApart(t *testing.T) {
	keys := randomKeys(rand.New(rand.NewPCG(2, 2)), 1500)
	keys = append(keys, strings.Repeat("\x00", 20), strings.Repeat("\x00", 20+256))
	var table Table
	packed, ids := pack(keys), make([]uint32, len(keys))
	table.AddAll(packed, ids)
	data := withSlack(packed.Data)
	for _, kernel := range []func([]byte, []dictionary.Span, []uint32, []page) bool{compare, comparePortable} {
		for _, id := range ids {
			got := slices.Repeat([]uint32{id}, len(keys))
			kernel(data, packed.Spans, got, table.pages)
			for i := range got {
				if (got[i] == id) != (ids[i] == id) {
					t.Fatalf("%q is confused with %q", keys[i], table.Text(id))
				}
			}
		}
	}
}

func TestHashesSpreadOverSlotsAndTags(t *testing.T) {
	const count = 1 << 16
	for _, pattern := range []string{"%d", "till-%d", "%036d", "%d/a/path/whose/end/stays/the/same", "%060d/in/the/middle/of/a/key/that/is/longer/than/three/blocks/of/sixteen/bytes"} {
		var keys []string
		for i := range count {
			keys = append(keys, fmt.Sprintf(pattern, i))
		}
		packed, hashes := pack(keys), make([]uint64, count)
		hashKeys(withSlack(packed.Data), packed.Spans, hashes, make([]uint32, groupSlots))
		for _, shift := range []int{2, 48} {
			seen := map[uint16]bool{}
			for _, hash := range hashes {
				seen[uint16(hash>>shift)] = true
			}
			if len(seen) < count*6/10 { // chance gives 63%
				t.Errorf("%s has %d values in the bits from %d", pattern, len(seen), shift)
			}
		}
	}
}

func BenchmarkFindAll(b *testing.B) {
	const count, batch = 2_000_000, 8192
	var list dictionary.List
	for i := range count {
		list.Close(fmt.Appendf(list.Open(), "%036x", i))
	}
	keys, ids := list.Take(), make([]uint32, count)
	var table Table
	var shared dictionary.Shared
	table.AddAll(keys, ids)
	shared.AddAll(keys, ids)
	var sought dictionary.List
	for _, i := range rand.Perm(count) {
		sought.Append(keys.At(i))
	}
	keys = sought.Take()
	for name, find := range map[string]func(dictionary.Keys){
		"lexicon":    func(some dictionary.Keys) { table.FindAll(some, ids) },
		"dictionary": func(some dictionary.Keys) { shared.FindAll(some, ids) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for spans := range slices.Chunk(keys.Spans, batch) {
					find(dictionary.Keys{Data: keys.Data, Spans: spans})
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/key")
		})
	}
}
