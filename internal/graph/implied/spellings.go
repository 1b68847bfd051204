package implied

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/text"
)

// A survey is what some texts have in common.
type survey struct {
	// prefix starts them all, if there are any.
	prefix string
	any    bool
	// bytes marks those that occur.
	bytes [256]bool
}

func (s *survey) add(value string) {
	if !s.any {
		s.prefix = value
		s.any = true
	}
	agreed := 0
	for agreed < len(s.prefix) && agreed < len(value) && s.prefix[agreed] == value[agreed] {
		agreed++
	}
	s.prefix = s.prefix[:agreed]
	for i := range len(value) {
		s.bytes[value[i]] = true
	}
}

// hasBothCases is false for codes such as SKU-7 or shop7, of which no two can differ only in letter case.
func (s *survey) hasBothCases() bool {
	for letter := 'a'; letter <= 'z'; letter++ {
		if s.bytes[letter] && s.bytes[letter-'a'+'A'] {
			return true
		}
	}
	return slices.Contains(s.bytes[utf8.RuneSelf:], true)
}

func (c *crew) survey() (all survey) {
	var lock sync.Mutex
	c.inPieces(func(s *sorter, _ []uint64, members []uint32) {
		var own survey
		s.each(members, func(_ int, value string) bool {
			own.add(value)
			return true
		})
		lock.Lock()
		defer lock.Unlock()
		all.add(own.prefix)
		for b, occurs := range own.bytes {
			all.bytes[b] = all.bytes[b] || occurs
		}
	})
	return all
}

var seed = maphash.MakeSeed()

// mayDifferInCase reports whether letter case may be all that tells a member from another,
// from the root or from the blank.
func (c *crew) mayDifferInCase(all *survey, root string) bool {
	reserved := []string{text.Caseless(root), Blank}
	if all.hasBothCases() {
		return c.haveEqualHashes(reserved)
	}
	// Each letter has one case here, so a reserved word has one spelling.
	return slices.ContainsFunc(reserved, func(word string) bool {
		_, found := c.table.Find(all.spell(word))
		return found && string(all.spell(word)) != Blank
	})
}

// spell returns a word in lower case with its letters in the case that they have in the texts.
func (s *survey) spell(word string) []byte {
	spelled := []byte(word)
	for i, letter := range spelled {
		if 'a' <= letter && letter <= 'z' && !s.bytes[letter] {
			spelled[i] -= 'a' - 'A'
		}
	}
	return spelled
}

// haveEqualHashes hashes the members without their letter case. It compares them with each other and with some words.
func (c *crew) haveEqualHashes(words []string) bool {
	c.inPieces(func(s *sorter, keys []uint64, members []uint32) {
		var buffer []byte
		s.each(members, func(i int, value string) bool {
			buffer = text.AppendCaseless(buffer[:0], value)
			keys[i] = maphash.Bytes(seed, buffer)
			return true
		})
	})
	var repeats atomic.Bool
	c.inRanges(func(s *sorter, keys []uint64, members []uint32) {
		s.radix.SortThen(keys, members, func([]uint64, []uint32) { repeats.Store(true) })
	})
	return repeats.Load() || slices.ContainsFunc(words, func(word string) bool {
		_, found := slices.BinarySearch(c.keys, maphash.String(seed, word))
		return found
	})
}
