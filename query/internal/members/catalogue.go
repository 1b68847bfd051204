package members

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A catalogue is what a dimension makes of a dictionary that never changes. The source
// keeps it, and any number of passes read it at once.
type catalogue struct {
	ids      []uint32 // by code
	members  List     // not sealed
	hasBlank bool
	// largest is the sealing with the most members so far. Filters lead to others.
	largest atomic.Pointer[sealing]
}

// A sealing is the graph of some ids, in which nothing was wrong.
type sealing struct {
	ids     []uint32
	members List
	graph   *graph.Graph
}

// A catalogueKey has all that decides which member a value names. It keeps no frame alive.
type catalogueKey struct {
	hierarchy weak.Pointer[graph.Graph]
	rules     string
}

// A recollection is an encoder's way to a catalogue.
type recollection struct {
	shelf *ability.Shelf
	once  sync.Once
	// catalogue is nil if the encoder numbers the members by itself.
	catalogue *catalogue
}

// Recall lets the encoder take the members from earlier passes over a source that keeps them.
func (e *Encoder) Recall(facts source.Source) {
	if len(e.needs) == 1 && !e.IsCalendar() && !e.IsDateFrame() && !e.FindsTotalsLate() && !e.IsDated() {
		e.recalled.shelf = ability.ShelfOf(facts, e.Columns()[0])
	}
}

// idsOf returns the id of each entry in the dictionary of the one column.
func (e *Encoder) idsOf(w *worker, dict *source.Dict) []uint32 {
	if e.recalled.shelf != nil {
		e.recalled.once.Do(func() { e.adoptCatalogue(w, dict) })
	}
	if c := e.recalled.catalogue; c != nil {
		w.limit = uint32(c.members.Len())
		return c.ids
	}
	return w.idOf.Extend(dict, func(ids []uint32) []uint32 { return e.resolve(w, dict, ids) })
}

func (e *Encoder) adoptCatalogue(w *worker, dict *source.Dict) {
	key := catalogueKey{weak.Make(e.Hierarchy), fmt.Sprintf("%#v", []any{e.Name, e.MatchLabel, e.Shape, e.Unknown, e.Inner, e.Ambiguous})}
	c := e.recalled.shelf.Get(key, func() any {
		made := &catalogue{ids: e.resolve(w, dict, make([]uint32, 0, dict.Len()))}
		made.members = e.Known().clone()
		made.hasBlank = slices.ContainsFunc(made.members.entries, func(m entry) bool { return m.blank })
		return made
	}).(*catalogue)
	if c.hasBlank && e.recalled.shelf.HasLeads { // a footer would add a member
		return
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	e.members = c.members
	e.recalled.catalogue = c
}

// recallSealing reports whether an earlier pass has sealed just these members. If not,
// it leaves the encoder with members that it may change.
func (e *Encoder) recallSealing(ids []uint32) bool {
	c := e.recalled.catalogue
	if c == nil {
		return false
	}
	if known := c.largest.Load(); known != nil && slices.Equal(known.ids, ids) {
		e.members = known.members
		e.graph = known.graph
		return true
	}
	e.members = c.members.clone()
	return false
}

// keepSealing offers later passes the graph that was just made.
func (e *Encoder) keepSealing(ids []uint32) {
	c := e.recalled.catalogue
	if c == nil {
		return
	}
	if known := c.largest.Load(); known == nil || len(known.ids) < len(ids) {
		c.largest.CompareAndSwap(known, &sealing{ids, e.members, e.graph})
	}
}
