//go:build !amd64 || purego || race

package lexicon

import "github.com/marrow-olap/marrow/internal/kernel/dictionary"

// The race detector gets these too. It cannot see the assembly read a slot, and so
// would miss that a key was written before another worker found its id.

func hashKeys(data []byte, spans []dictionary.Span, hashes []uint64, _ []uint32) {
	hashPortable(data, spans, hashes)
}

func locate(hashes []uint64, ids, slots []uint32, _ []page) { locatePortable(hashes, ids, slots) }

func compare(data []byte, spans []dictionary.Span, ids []uint32, pages []page) (differ bool) {
	return comparePortable(data, spans, ids, pages)
}
