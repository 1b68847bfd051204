package dictionary

import (
	"sync"
	"sync/atomic"
)

// Shared is a [Table] for all workers at once. They look keys up side by side, and
// take turns only to add. The zero value is empty.
type Shared struct {
	lock  sync.RWMutex
	table Table
	// filling says that most keys were new last time, so that looking first would be in vain.
	filling atomic.Bool
}

// Alone returns the table itself, for a time when nobody else adds to it.
func (s *Shared) Alone() *Table { return &s.table }

// Len is the number of keys.
func (s *Shared) Len() int {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return s.table.Len()
}

// AppendKey is [Table.AppendKey].
func (s *Shared) AppendKey(dst []byte, id uint32) []byte {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return s.table.AppendKey(dst, id)
}

// FindAll is [Table.FindAll].
func (s *Shared) FindAll(keys Keys, ids []uint32) (absent int) {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return s.table.FindAll(keys.Data, keys.Spans, ids)
}

// AddAll is [Table.AddAll]. It returns how many keys it added.
func (s *Shared) AddAll(keys Keys, ids []uint32) (added int) {
	filling := s.filling.Load()
	if !filling && s.FindAll(keys, ids) == 0 {
		return 0
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	had := s.table.Len()
	if filling {
		s.table.AddAll(keys.Data, keys.Spans, ids)
	} else {
		s.table.addMissed(keys.Data, keys.Spans, ids)
	}
	added = s.table.Len() - had
	s.filling.Store(2*added > len(keys.Spans))
	return added
}
