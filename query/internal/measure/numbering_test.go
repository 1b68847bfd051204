package measure

import (
	"fmt"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

func TestWorkersAgreeOnNumbers(t *testing.T) {
	for _, count := range []int{0, 5, 3 * earlyIDs} {
		var n numbering
		keyOf := func(i int) string { return fmt.Sprintf("%0*d", i%30, i) }
		numbers := [2][]uint32{make([]uint32, count), make([]uint32, count)}
		var workers sync.WaitGroup
		for _, own := range numbers {
			workers.Go(func() {
				var list dictionary.List
				for i := range count {
					list.Append(keyOf(i))
				}
				n.addAll(list.Take(), own, 0)
			})
		}
		workers.Wait()
		for i, number := range numbers[0] {
			if number != numbers[1][i] || int(number) >= n.size() || n.key(number) != keyOf(i) {
				t.Fatalf("key %d of %d has the numbers %d and %d", i, count, number, numbers[1][i])
			}
		}
		visited := 0
		n.keys.Each(func(string) { visited++ })
		if visited != count || count < 10 && n.size() != count {
			t.Errorf("of %d keys, %d were visited, and the size is %d", count, visited, n.size())
		}
	}
}
