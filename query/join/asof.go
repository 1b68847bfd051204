package join

import (
	"cmp"
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// AsOf names two columns of dates. Of the rows that match a look-up's equalities, a
// fact takes the latest on or before its date: a Sunday's sale has Friday's rate.
//
// A fact that is dated by a period has its last day, and a row holds from its first.
type AsOf struct{ Fact, Row string }

func (j *Join) isAsOf() bool { return j.AsOf != AsOf{} }

// readAsOf adds the dates as the last of a relation's links, so that they are the last of its keys.
func (all relations) readAsOf(m *relation) error {
	var l link
	for side, name := range []string{m.AsOf.Row, m.AsOf.Fact} {
		var err error
		if l[side], err = all.resolve(source.Need{Column: name, Kind: source.Date}); err != nil {
			return m.errorf("%w", err)
		}
	}
	if l[0].relation != m || l[1].relation == m {
		return m.errorf("as_of must have the fact's date on or after its own, as in facts.day >= %s.day", m.Name)
	}
	m.links = append(m.links, l)
	return nil
}

// isDateKey reports whether one of a relation's keys is that of its AsOf.
func (m *relation) isDateKey(key int) bool { return m.isAsOf() && key == len(m.from)-1 }

// A history has the dates of a table's rows, in order, for each group of their other keys.
type history struct {
	starts  []uint32 // by group, and one more
	changes []change
}

// A change is a row of a history: its date, and its group in the whole compound.
type change struct {
	days         calendar.Period
	other, group uint32
}

// newHistory takes a compound whose last column has those dates.
func newHistory(c *compound, dates *column) *history {
	others := c.prefixes[len(c.prefixes)-2]
	h := &history{starts: make([]uint32, others.size+1)}
	for row, group := range c.groups {
		if group < c.size {
			days, _, _ := calendar.Parse(textOf(dates.lexicon, dates.keys.keyAt(row)))
			h.changes = append(h.changes, change{days, others.groups[row], group})
			h.starts[others.groups[row]+1]++
		}
	}
	// Of a month and its first day, the day is the later.
	slices.SortFunc(h.changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.other, b.other), cmp.Compare(a.days.First, b.days.First), cmp.Compare(b.days.Last, a.days.Last))
	})
	for group := range others.size {
		h.starts[group+1] += h.starts[group]
	}
	return h
}

// find turns the groups of the other keys into those of the compound, which has that size.
// A fact without a date is lost, whatever the join says of those that find no row.
func (h *history) find(groups []uint32, days []int64, size uint32) (all bool) {
	others := uint32(len(h.starts) - 1)
	all = true
	for i, other := range groups {
		groups[i] = size
		switch day := days[i]; {
		case other > others || day == lostKey || day == noKey && other < others:
			groups[i] = size + 1
		case other < others:
			changes := h.changes[h.starts[other]:h.starts[other+1]]
			later := sort.Search(len(changes), func(n int) bool { return int64(changes[n].days.First) > day })
			if later > 0 {
				groups[i] = changes[later-1].group
			}
		}
		all = all && groups[i] < size
	}
	return all
}

// A dayReader gives the last day of each date, for one worker.
type dayReader struct {
	byCode source.Memo[int64]
	byKey  map[int64]int64
	days   []int64
}

func lastDay(date string) int64 {
	days, _, ok := calendar.Parse(date)
	if !ok {
		return lostKey
	}
	return int64(days.Last)
}

func (r *dayReader) ofTexts(dates source.Texts) []int64 {
	byCode := r.byCode.Table(dates.Dict, func(code uint32) int64 {
		if dates.Dict.Fault(code) != nil {
			return lostKey
		}
		return lastDay(dates.Dict.Text(code))
	})
	r.days = gather(r.days, byCode, dates.Codes)
	return r.days
}

// ofKeys takes the dates of a loaded table.
func (r *dayReader) ofKeys(texts *lexicon.Table, keys []int64) []int64 {
	if r.byKey == nil {
		r.byKey = map[int64]int64{noKey: noKey, lostKey: lostKey}
	}
	r.days = mem.Sized(r.days, len(keys))
	for i, key := range keys {
		day, known := r.byKey[key]
		if !known {
			day = lastDay(textOf(texts, key))
			r.byKey[key] = day
		}
		r.days[i] = day
	}
	return r.days
}
