package join

import (
	"sort"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// notations say how the rows of a column of text are written. There are several
// only where the table is a list of files that differ in that.
type notations []notationRun

// A notationRun lasts from a row up to the next run.
type notationRun struct {
	from     int
	notation *ability.Deferred
}

// notationsOf returns those of a column of a batch, given the texts of all its rows.
func notationsOf(b source.Batch, texts source.Texts) notations {
	if !texts.Dict.HasNotations() {
		return notations{{0, ability.Defer(b)}}
	}
	var all notations
	var last *source.Notation
	for row, code := range texts.Codes {
		notation := sourcekit.NotationOf(b, texts.Dict, code)
		if notation != last {
			all = all.with(row, ability.Settled(notation))
			last = notation
		}
	}
	return all
}

// with adds a run, unless it only continues the last. The notation of a table that is
// one file is thus never worked out, until a formula asks for it.
func (all notations) with(from int, notation *ability.Deferred) notations {
	if len(all) > 0 {
		last := all[len(all)-1].notation
		if last == notation || sourcekit.SameNotation(last.Notation(), notation.Notation()) {
			return all
		}
	}
	return append(all, notationRun{from, notation})
}

func (all notations) areMixed() bool { return len(all) > 1 }

func (all notations) at(row int) *ability.Deferred {
	return all[sort.Search(len(all), func(i int) bool { return all[i].from > row })-1].notation
}

// splitByNotation gives a value a code for each notation that it occurs in, since
// 03/04/2024 from one file need not be the day that it is in another.
func (k *coding) splitByNotation(c *column) {
	type entry struct {
		code     uint32
		notation int
	}
	var numbers sourcekit.Notations
	known := map[entry]uint32{}
	codes := make([]uint32, len(k.codes))
	k.keys = nil
	k.low = 0
	for row, code := range k.codes {
		if code >= k.count {
			continue
		}
		notation := c.notations.at(row)
		e := entry{code, numbers.Number(notation.Notation())}
		if _, ok := known[e]; !ok {
			known[e] = uint32(len(k.keys))
			k.notations = k.notations.with(len(k.keys), notation)
			k.keys = append(k.keys, c.keys.keyAt(row))
		}
		codes[row] = known[e]
	}
	count := uint32(len(k.keys))
	for row, code := range k.codes {
		if code >= k.count {
			codes[row] = code - k.count + count
		}
	}
	k.codes = codes
	k.count = count
}
