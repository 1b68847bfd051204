package implied

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

// mayDifferInCase reports whether letter case may be all that tells a node from another, or from the root.
func (f *forest) mayDifferInCase() bool {
	root, letters := text.Caseless(f.Root()), f.alphabet()
	if letters.hasBothCases() {
		return f.haveEqualHashes(root)
	}
	return f.has(letters.spell(root))
}

// An alphabet marks the bytes that some texts have.
type alphabet [256]bool

// alphabet may stop once it has both cases of a letter.
func (f *forest) alphabet() *alphabet {
	var all alphabet
	var lock sync.Mutex
	var hasBoth atomic.Bool
	f.inPieces(len(f.nodes), func(s *sorter, from, to int) {
		if hasBoth.Load() {
			return
		}
		var own alphabet
		s.each(f.nodes[from:to], func(_ int, id string) bool {
			for i := range len(id) {
				own[id[i]] = true
			}
			return true
		})
		lock.Lock()
		defer lock.Unlock()
		for b, occurs := range own {
			all[b] = all[b] || occurs
		}
		hasBoth.Store(all.hasBothCases())
	})
	return &all
}

// hasBothCases is false for codes such as SKU-7 or shop7, of which no two can differ only in letter case.
func (a *alphabet) hasBothCases() bool {
	for letter := 'a'; letter <= 'z'; letter++ {
		if a[letter] && a[letter-'a'+'A'] {
			return true
		}
	}
	return slices.Contains(a[utf8.RuneSelf:], true)
}

// spell returns the one way to write a word in lower case, where each letter has one case.
func (a *alphabet) spell(word string) string {
	spelled := []byte(word)
	for i, letter := range spelled {
		if 'a' <= letter && letter <= 'z' && !a[letter] {
			spelled[i] -= 'a' - 'A'
		}
	}
	return string(spelled)
}

var seed = maphash.MakeSeed()

// haveEqualHashes hashes the ids without their letter case. It compares them with each other and with a word.
func (f *forest) haveEqualHashes(word string) bool {
	f.sortKeys = mem.Sized(f.sortKeys, len(f.nodes))
	hashes := f.sortKeys
	f.inPieces(len(hashes), func(s *sorter, from, to int) {
		var buffer []byte
		s.each(f.nodes[from:to], func(i int, id string) bool {
			buffer = text.AppendCaseless(buffer[:0], id)
			hashes[from+i] = maphash.Bytes(seed, buffer)
			return true
		})
	})
	var repeats atomic.Bool
	f.inRanges(hashes, mem.Make[uint32](len(hashes)), func(s *sorter, hashes []uint64, unused []uint32) {
		s.radix.SortThen(hashes, unused, func([]uint64, []uint32) { repeats.Store(true) })
	})
	_, hasWord := slices.BinarySearch(hashes, maphash.String(seed, word))
	return repeats.Load() || hasWord
}
