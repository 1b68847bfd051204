package ability

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// A Keeper never changes, so what one query works out about a column serves the next.
type Keeper interface {
	// Shelf returns nil, unless all later scans give the column's texts in one and the
	// same dictionary, which is complete.
	Shelf(column string) *Shelf
}

// ShelfOf returns that of a column, or nil. A source that embeds a keeper has none, since it may give other rows.
func ShelfOf(src source.Source, column string) *Shelf {
	keeper, ok := src.(Keeper)
	if !ok {
		return nil
	}
	if shelf := keeper.Shelf(column); shelf != nil && shelf.Owner == src {
		return shelf
	}
	return nil
}

// A Shelf holds the last few things that were worked out from a dictionary, for as long as
// its source lives. It is safe for concurrent use.
type Shelf struct {
	Owner source.Source
	// HasLeads says that [source.Batch.Lead] may return something.
	HasLeads bool

	lock  sync.Mutex
	items []shelved // the latest first
}

type shelved struct {
	key   any
	value func() any
}

// Get returns what is kept under a comparable key, and else keeps what work returns.
// Calls for that key wait meanwhile.
func (s *Shelf) Get(key any, work func() any) any {
	const room = 4
	item := shelved{key, sync.OnceValue(work)}
	s.lock.Lock()
	if at := slices.IndexFunc(s.items, func(other shelved) bool { return other.key == key }); at >= 0 {
		item = s.items[at]
		s.items = slices.Delete(s.items, at, at+1)
	}
	s.items = append([]shelved{item}, s.items[:min(len(s.items), room-1)]...)
	s.lock.Unlock()
	return item.value()
}
