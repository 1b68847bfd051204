package ability

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/source"
)

// A Speller is a batch that can give a column's texts row by row. A reader that has
// a table of its own for them is then spared a dictionary for each worker, which
// for millions of values would take most of the time.
type Speller interface {
	// Spell gives the same texts as Texts would. They are valid until the batch is next
	// asked for that need in any way. It declines where one has a fault or a notation
	// of its own, and wherever the dictionary is quicker.
	Spell(need int, rows source.Rows) (dictionary.Keys, bool)
}

// ManyTexts is the size from which a dictionary has left the cache, and a [Speller] does without it.
const ManyTexts = 1 << 15

// Spell is [Speller.Spell] for any batch.
func Spell(batch source.Batch, need int, rows source.Rows) (dictionary.Keys, bool) {
	if speller, ok := batch.(Speller); ok {
		return speller.Spell(need, rows)
	}
	return dictionary.Keys{}, false
}

// A Worder is a batch that can give ids which are too long for [source.Batch.Integers], as hashes are.
type Worder interface {
	// Words gives the integers that Texts would print, and decimal.EmptyInt for an empty text.
	// If they are unsigned, a negative one stands for 2⁶⁴ more. They are valid as those of Spell are.
	Words(need int, rows source.Rows) (words []int64, unsigned, ok bool)
}

// Words is [Worder.Words] for any batch.
func Words(batch source.Batch, need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	if worder, ok := batch.(Worder); ok {
		return worder.Words(need, rows)
	}
	return nil, false, false
}

// An Identifier is a batch that has told a column's values apart already, as a join
// has those of its keys.
type Identifier interface {
	// Identify gives ids below size that are equal just where the texts are, in all the
	// batches of a scan. An id from size on is that of an empty text, or of a row in [source.RowFaults].
	// For one need it declines in every batch or in none.
	Identify(need int, rows source.Rows) (ids []uint32, size uint32, ok bool)
}

// Identify is [Identifier.Identify] for any batch.
func Identify(batch source.Batch, need int, rows source.Rows) (ids []uint32, size uint32, ok bool) {
	if identifier, ok := batch.(Identifier); ok {
		return identifier.Identify(need, rows)
	}
	return nil, 0, false
}
