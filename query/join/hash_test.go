package join

import "testing"

func TestAPartitionGrowsWithItsKeys(t *testing.T) {
	const keys = 3 * partitionRows
	entries := make([]entry, 2*keys)
	for i := range entries {
		entries[i].key = int64(i%keys) << 40
	}
	var p partition
	if count := p.fill(entries); count != keys {
		t.Fatalf("found %d keys", count)
	}
	for i, e := range entries {
		if want := uint32(i%keys + 1); e.number != want || p.seek(e.key, hash(e.key)).number != want {
			t.Fatalf("entry %d has number %d", i, e.number)
		}
	}
}
