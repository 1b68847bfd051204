package lexicon

import (
	"fmt"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

func TestOneKeyAtATimeAgreesWithMany(t *testing.T) {
	var table Table
	var keys dictionary.List
	var added []uint32
	for i := range 20_000 {
		key := fmt.Sprintf("%0*d", i%200, i)
		if table.Find(key) != Absent {
			t.Fatalf("%s is found before it is added", key)
		}
		added = append(added, table.Add(key))
		keys.Append(key)
	}
	all, found := keys.Take(), make([]uint32, len(added))
	table.FindAll(all, found)
	for i, id := range added {
		table.Prefetch(added[i : i+1])
		if found[i] != id || table.Add(all.At(i)) != id || table.Key(id) != all.At(i) || int(id) >= table.Limit() {
			t.Fatalf("%s was given %d, and is found as %d", all.At(i), id, found[i])
		}
	}
}
