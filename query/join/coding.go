package join

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// A coding gives a column's values codes that are as narrow as they can be.
// After those of the values come one for the empty text, one for the lost row,
// and one for each fault.
type coding struct {
	// codes are by row, and keys by code.
	codes []uint32
	keys  []int64
	// integers says that all values are. If they are also consecutive, the value
	// of a code is the first key plus the code.
	integers, consecutive bool
	limit                 uint32
	// values has only the codes of values, and all has every code.
	values, all func() *source.Dict
}

func (c *column) coding() *coding {
	// Batches ask for codings, and can neither fail nor be cancelled.
	coded, _ := c.coded.get(func() (*coding, error) {
		x, err := c.index(context.Background(), 1)
		return newCoding(c, x), err
	})
	return coded
}

func newCoding(c *column, x *index) *coding {
	k := &coding{codes: x.groups, integers: x.high < firstText}
	values := x.size
	// Ids with few gaps keep them: adding to a code is faster than looking it up.
	k.consecutive = x.hash == nil && k.integers && 2*x.distinct > int(x.size)
	if !k.consecutive && x.distinct < int(x.size) {
		k.codes, values = layOut(ranks(x.present), x.groups), uint32(x.distinct)
	}
	// A gap reads as a value that is there, so that the dictionary invents none.
	k.keys = slices.Repeat([]int64{x.low}, int(values))
	for row, code := range k.codes {
		if code < values {
			k.keys[code] = c.keys[row]
		}
	}
	k.limit = values + spareRows
	if len(c.faults) > 0 {
		k.codes = slices.Clone(k.codes)
		for _, fault := range c.faults {
			k.codes[fault.Row] = k.limit
			k.limit++
		}
	}
	k.values = sync.OnceValue(func() *source.Dict { return newDict(c.lexicon, k.keys) })
	k.all = sync.OnceValue(func() *source.Dict {
		dict := newDict(c.lexicon, k.keys)
		dict.Add("")
		dict.AddFault("", errUnmatched)
		for _, fault := range c.faults {
			dict.AddFault("", fault.Err)
		}
		return dict
	})
	return k
}

// ranks numbers the groups that are present, and then the two spare ones.
func ranks(present []bool) []uint32 {
	ranks := make([]uint32, len(present), len(present)+spareRows)
	var next uint32
	for group, is := range present {
		ranks[group] = next
		if is {
			next++
		}
	}
	return append(ranks, next, next+1)
}

func newDict(l *lexicon, keys []int64) *source.Dict {
	dict := &source.Dict{}
	for _, key := range keys {
		dict.Add(l.text(key))
	}
	return dict
}

// texts keeps to the dictionary of values until a reader meets another code, so
// that clean data pays for neither a blank member nor checks for faults.
func (k *coding) texts(codes []uint32, highest uint32, reader *buffers) source.Texts {
	if reader.metOthers = reader.metOthers || int(highest) >= len(k.keys); reader.metOthers {
		return source.Texts{Codes: codes, Dict: k.all()}
	}
	return source.Texts{Codes: codes, Dict: k.values()}
}
