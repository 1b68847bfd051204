package dictionary

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
)

func randomKey(random *rand.Rand, distinct int) []byte {
	n := random.IntN(distinct)
	const lengths = 71
	key := make([]byte, n%lengths) // zeros, so that only the length tells many keys apart
	if n >= lengths {
		key = slices.Insert(key, n%11*len(key)/10, strconv.AppendInt(nil, int64(n/lengths), 36)...)
	}
	return key
}

func TestTableAgreesWithAMap(t *testing.T) {
	for _, distinct := range []int{4, 1000, 400_000} {
		random := rand.New(rand.NewPCG(1, uint64(distinct)))
		var one, all Table
		model := map[string]uint32{}
		for range 40 {
			var data []byte
			var spans []Span
			for range random.IntN(5000) {
				start := len(data)
				data = append(data, randomKey(random, distinct)...)
				spans = append(spans, Span{uint32(start), uint32(len(data))})
			}
			ids := make([]uint32, len(spans))
			checkFindAll(t, &all, data, spans)
			all.AddAll(data, spans, ids)
			checkTwins(t, &all, data, spans)
			for i, span := range spans {
				key := data[span.Start:span.End]
				want, known := model[string(key)]
				if !known {
					want = uint32(len(model))
					model[string(key)] = want
				}
				if id, found := one.Find(key); found != known || found && id != want {
					t.Fatalf("Find(%q) = %d, %v; want %d, %v", key, id, found, want, known)
				}
				if id, isNew := one.Add(key); id != want || isNew == known || ids[i] != want {
					t.Fatalf("%q: Add gave %d, %v and AddAll %d; want %d", key, id, isNew, ids[i], want)
				}
				if got := all.AppendKey(nil, want); string(got) != string(key) {
					t.Fatalf("key %d is %q, want %q", want, got, key)
				}
			}
		}
		if all.Len() != len(model) {
			t.Errorf("Len = %d, want %d", all.Len(), len(model))
		}
	}
}

func checkFindAll(t *testing.T, table *Table, data []byte, spans []Span) {
	t.Helper()
	ids := make([]uint32, len(spans))
	absent := table.FindAll(data, spans, ids)
	for i, span := range spans {
		want, found := table.Find(data[span.Start:span.End])
		if !found {
			want, absent = Absent, absent-1
		}
		if ids[i] != want {
			t.Fatalf("FindAll gave key %d the id %d, want %d", i, ids[i], want)
		}
	}
	if absent != 0 {
		t.Fatalf("FindAll counted %d absent keys too many", absent)
	}
}

func checkTwins(t *testing.T, table *Table, data []byte, spans []Span) {
	t.Helper()
	got, want := make([]uint32, len(spans)), make([]uint32, len(spans))
	findFirst(table, data, spans, got)
	findFirstPortable(table, data, spans, want)
	for i, span := range spans {
		if id, found := table.Find(data[span.Start:span.End]); found && want[i] >= missed && got[i] == id {
			continue // it lies past its first slot
		}
		if min(got[i], missed) != min(want[i], missed) {
			t.Fatalf("key %d has id %d, but %d by the portable code", i, got[i], want[i])
		}
	}
}

func BenchmarkAddAll(b *testing.B) {
	for _, format := range []string{"k%d", "a rather long key %d"} {
		for _, distinct := range []int{4, 1000, 100_000, 5_000_000} {
			b.Run(fmt.Sprintf(format, distinct), func(b *testing.B) {
				var data []byte
				spans := make([]Span, max(1<<16, 2*distinct))
				for i := range spans {
					start := len(data)
					data = fmt.Appendf(data, format, rand.IntN(distinct))
					spans[i] = Span{uint32(start), uint32(len(data))}
				}
				var table Table
				ids := make([]uint32, len(spans))
				for b.Loop() {
					table.AddAll(data, spans, ids)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(spans)), "ns/key")
			})
		}
	}
}

func TestSharedGivesAKeyOneID(t *testing.T) {
	var table Shared
	var workers sync.WaitGroup
	for worker := range uint64(4) {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(2, worker))
			var list List
			ids := make([]uint32, 500)
			for range 100 {
				for range ids {
					list.Append(string(randomKey(random, 20_000)))
				}
				keys := list.Take()
				table.AddAll(keys, ids)
				for i, id := range ids {
					if got := table.AppendKey(nil, id); string(got) != keys.At(i) {
						t.Errorf("key %d is %q, want %q", id, got, keys.At(i))
					}
				}
			}
		})
	}
	workers.Wait()
	seen := map[string]bool{}
	for id := range uint32(table.Len()) {
		seen[string(table.AppendKey(nil, id))] = true
	}
	if len(seen) != table.Len() {
		t.Errorf("%d ids stand for %d keys", table.Len(), len(seen))
	}
}
