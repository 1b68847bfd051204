package measure

import (
	"sync"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
)

// A numbering gives keys their numbers, for all workers at once. A lexicon's ids have gaps
// of thousands, which would keep a count of five values from folding into a small array. So
// its early ids are numbered anew from 0, and the later ones stay. The zero value is empty.
type numbering struct {
	keys lexicon.Table
	// numberOf has, by early id, its number plus 1.
	numberOf [earlyIDs]atomic.Uint32

	lock sync.Mutex
	idOf []uint32 // by early number
}

// earlyIDs are few enough that their numbers stay in the cache.
const earlyIDs = 1 << 14

// addAll writes the number of each key, plus an offset.
func (n *numbering) addAll(keys dictionary.Keys, numbers []uint32, offset uint32) {
	n.keys.AddAll(keys, numbers)
	for i, id := range numbers {
		if id < earlyIDs {
			id = n.early(id)
		}
		numbers[i] = id + offset
	}
}

func (n *numbering) early(id uint32) uint32 {
	if known := n.numberOf[id].Load(); known > 0 {
		return known - 1
	}
	n.lock.Lock()
	defer n.lock.Unlock()
	if n.numberOf[id].Load() == 0 {
		n.idOf = append(n.idOf, id)
		n.numberOf[id].Store(uint32(len(n.idOf)))
	}
	return n.numberOf[id].Load() - 1
}

// size is above every number. Like key, it follows the last addition.
func (n *numbering) size() int {
	if n.keys.Limit() <= earlyIDs {
		return len(n.idOf)
	}
	return n.keys.Limit()
}

func (n *numbering) key(number uint32) string {
	if number < earlyIDs {
		return n.keys.Text(n.idOf[number])
	}
	return n.keys.Text(number)
}
