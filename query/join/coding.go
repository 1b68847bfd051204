package join

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A coding gives a column's values codes that are as narrow as they can be.
// After those of the values come one for the empty text, one for the lost row,
// and one for each fault.
type coding struct {
	// codes are by row. Those of values are below count, and all are below limit.
	codes        []uint32
	count, limit uint32
	// A code stands for keys[code], or where that is nil for low+code.
	keys []int64
	low  int64
	// notations go by code.
	notations notations
	// integers says that all values are.
	integers bool
	// values has only the codes of values, and all has every code.
	values, all func() *source.Dict
}

func (c *column) coding() *coding {
	coded, _ := c.coded.get(func() (*coding, error) { return newCoding(c, c.keys), nil })
	return coded
}

func newCoding(c *column, x *index) *coding {
	k := &coding{codes: x.groups, count: x.size, integers: x.high < x.low || isShort(x.low) && isShort(x.high)}
	// Ids with few gaps keep them: adding to a code is faster than looking it up.
	if x.hash == nil && k.integers && 2*x.distinct > int(x.size) {
		k.low = x.low
	} else {
		k.closeGaps(x)
	}
	if c.notations.areMixed() {
		k.splitByNotation(c)
	} else {
		k.notations = c.notations
	}
	k.limit = k.count + spareRows
	if len(c.faults) > 0 {
		k.codes = slices.Clone(k.codes)
		for _, fault := range c.faults {
			k.codes[fault.Row] = k.limit
			k.limit++
		}
	}
	k.values = sync.OnceValue(func() *source.Dict { return k.newDict(c, x) })
	k.all = sync.OnceValue(func() *source.Dict {
		dict := k.newDict(c, x)
		dict.Add("")
		dict.AddFault("", errUnmatched)
		for _, fault := range c.faults {
			dict.AddFault("", fault.Err)
		}
		return dict
	})
	return k
}

func (k *coding) closeGaps(x *index) {
	if k.count = uint32(x.distinct); k.count < x.size {
		k.codes = layOut(ranks(x.present), x.groups)
	}
	k.keys = mem.Make[int64](int(k.count))[:0]
	for group, is := range x.present {
		if is {
			k.keys = append(k.keys, x.key(uint32(group)))
		}
	}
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

func (k *coding) newDict(c *column, x *index) *source.Dict {
	dict := &source.Dict{}
	runs := k.notations
	for code := range k.count {
		key := k.low // a gap reads as a value that is there, so that the dictionary invents none
		if k.keys != nil {
			key = k.keys[code]
		} else if x.present[code] {
			key += int64(code)
		}
		if len(runs) > 0 && runs[0].from == int(code) {
			dict.SetNotation(runs[0].notation.Notation)
			runs = runs[1:]
		}
		dict.Add(textOf(c.lexicon, key))
	}
	return dict
}

// texts keeps to the dictionary of values until a reader meets another code, so
// that clean data pays for neither a blank member nor checks for faults.
func (k *coding) texts(codes []uint32, highest uint32, reader *buffers) source.Texts {
	if reader.metOthers = reader.metOthers || highest >= k.count; reader.metOthers {
		return source.Texts{Codes: codes, Dict: k.all()}
	}
	return source.Texts{Codes: codes, Dict: k.values()}
}
