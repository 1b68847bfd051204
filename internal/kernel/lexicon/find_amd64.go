//go:build !purego && !race

package lexicon

import (
	"math/rand/v2"

	"golang.org/x/sys/cpu"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

var hasAES = cpu.X86.HasAES && cpu.X86.HasAVX

// From manySlots on, the keys are too many for any cache. They then pass it by, which leaves it to
// the slots, and makes a join on 2M UUIDs about 7% quicker.
const manySlots = 1 << 21 //nolint:unused // the assembly reads it

// seeds has a block for each of the three that a key is read in.
//
//nolint:unused // the assembly reads it
var seeds = [6]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}

func hashKeys(data []byte, spans []dictionary.Span, hashes []uint64, slots []uint32) {
	if hasAES {
		hashAES(data, spans, hashes, slots)
	} else {
		hashPortable(data, spans, hashes)
	}
}

func locate(hashes []uint64, ids, slots []uint32, pages []page) {
	if hasAES {
		locateAVX(hashes, ids, slots, pages)
	} else {
		locatePortable(hashes, ids, slots)
	}
}

func compare(data []byte, spans []dictionary.Span, ids []uint32, pages []page) (differ bool) {
	if hasAES {
		return compareAVX(data, spans, ids, pages)
	}
	return comparePortable(data, spans, ids, pages)
}

//go:noescape
func hashAES(data []byte, spans []dictionary.Span, hashes []uint64, slots []uint32)

//go:noescape
func locateAVX(hashes []uint64, ids, slots []uint32, pages []page)

//go:noescape
func compareAVX(data []byte, spans []dictionary.Span, ids []uint32, pages []page) (differ bool)
