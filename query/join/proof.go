package join

import (
	"fmt"
	"math"
)

// proveEmpty says why the join can have no rows, if the tables alone show it.
func (p *plan) proveEmpty() string {
	type bound struct {
		key int64
		ref ref
	}
	// Of a class's columns, these have the highest minimum and the lowest maximum.
	floors, ceilings := map[*class]bound{}, map[*class]bound{}
	for _, m := range p.relations.inner() {
		if m.table == nil {
			continue
		}
		if m.passing == 0 {
			return fmt.Sprintf("no row of %s passes the filters", m.Name)
		}
		for _, key := range m.keys {
			if len(key.column().faults) > 0 {
				continue
			}
			low, high := m.keyRange(key.column())
			if floor, seen := floors[key.class]; !seen || low > floor.key {
				floors[key.class] = bound{low, key.ref}
			}
			if ceiling, seen := ceilings[key.class]; !seen || high < ceiling.key {
				ceilings[key.class] = bound{high, key.ref}
			}
			if floor, ceiling := floors[key.class], ceilings[key.class]; floor.key > ceiling.key {
				return fmt.Sprintf("%s and %s have no key in common", ceiling.ref, floor.ref)
			}
		}
	}
	return ""
}

// keyRange returns the lowest and highest key of the rows that pass the filters.
func (m *relation) keyRange(c *column) (low, high int64) {
	x := c.keys
	if m.passing == m.table.rows {
		return x.low, x.high
	}
	low, high = math.MaxInt64, lostKey
	for row, group := range x.groups {
		if m.states[row] == kept && group < x.size {
			key := x.key(group)
			low, high = min(low, key), max(high, key)
		}
	}
	return low, high
}
