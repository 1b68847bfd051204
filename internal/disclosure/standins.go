package disclosure

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// standIns returns the columns that give a term away though they lack its conditions. A
// table of sum(sales) by size, or for small firms alone, has sum(sales where size = 'small').
func (l *layout) standIns(t Term) []shown {
	return slices.DeleteFunc(l.columns(), func(c shown) bool {
		return c.Measure != t.Measure || len(c.own) > 0 || l.tables[c.table].Withheld || !l.setsApart(c, t.Conditions)
	})
}

// setsApart reports whether some of a column's base cells meet conditions, and none does so in part.
func (l *layout) setsApart(c shown, conditions []int) (some bool) {
	meets, members := map[string]bool{}, make([]uint32, len(c.axes))
	for fact := range l.facts {
		if !l.takes(c.Column, fact) {
			continue
		}
		for i, a := range c.axes {
			members[i] = l.keys[a.key][fact]
		}
		passes := l.takes(&Column{Conditions: conditions}, fact)
		earlier, known := meets[string(mem.Bytes(members))]
		if !known {
			meets[string(mem.Bytes(members))] = passes
		} else if earlier != passes {
			return false
		}
		some = some || passes
	}
	return some
}

// narrowed returns a pair with the conditions of one term on both, if another table stands in for the other.
func (l *layout) narrowed(pair Combination) (_ Combination, ok bool) {
	with, without := pair.Terms[0], pair.Terms[1]
	if len(with.Conditions) == 0 {
		with, without = without, with
	}
	wanted := Term{Measure: without.Measure, Conditions: with.Conditions}
	if len(without.Conditions) > 0 || l.isShown(wanted) {
		return pair, false
	}
	return pair.under(with.Conditions), slices.ContainsFunc(l.standIns(wanted), func(c shown) bool {
		return !slices.ContainsFunc(l.columns(), func(beside shown) bool { return beside.table == c.table && beside.isOf(with) })
	})
}

func (l *layout) isShown(t Term) bool {
	return slices.ContainsFunc(l.columns(), func(c shown) bool { return c.isOf(t) })
}
