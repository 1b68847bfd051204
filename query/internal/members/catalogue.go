package members

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/marrow-olap/marrow/internal/cube"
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
	// whole is that of a pass in which every fact stayed.
	whole atomic.Pointer[sealing]
}

// A sealing is the graph of some ids, in which nothing was wrong.
type sealing struct {
	ids     []uint32
	members List
	graph   *graph.Graph
	// kept is set in a whole one.
	kept occurrenceRuns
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
	// keepsAll says that every fact stays. Whole is then the sealing of an earlier such pass, or nil.
	keepsAll bool
	whole    *sealing
}

// Recall lets the encoder take the members from earlier passes over a source that keeps them.
// If this pass keeps all facts, it need not even note which members occur.
func (e *Encoder) Recall(facts source.Source, keepsAll bool) {
	e.recalled.keepsAll = keepsAll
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
		made.members = e.Known().clone().frozen()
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
	if e.recalled.keepsAll {
		e.recalled.whole = c.whole.Load()
	}
}

// recallSealing reports whether an earlier pass has sealed just these members. If not,
// it leaves the encoder with members that it may change.
func (e *Encoder) recallSealing(ids []uint32, isComplete bool) bool {
	c := e.recalled.catalogue
	if c == nil {
		return false
	}
	for _, known := range []*sealing{e.recalled.whole, c.largest.Load()} {
		if known != nil && slices.Equal(known.ids, ids) {
			e.members = known.members
			e.graph = known.graph
			if isComplete {
				e.offer(known)
			}
			return true
		}
	}
	e.members = c.members.clone()
	return false
}

// keepSealing offers later passes the graph that was just made.
func (e *Encoder) keepSealing(ids []uint32) {
	if e.recalled.catalogue != nil {
		e.members = e.members.frozen()
		e.offer(&sealing{ids: ids, members: e.members, graph: e.graph})
	}
}

func (e *Encoder) offer(made *sealing) {
	c := e.recalled.catalogue
	if known := c.largest.Load(); known == nil || len(known.ids) < len(made.ids) {
		c.largest.CompareAndSwap(known, made)
	}
	if e.recalled.keepsAll && e.recalled.whole == nil {
		c.whole.CompareAndSwap(nil, &sealing{made.ids, made.members, made.graph, e.keptRuns()})
	}
}

// Reaching marks the ids whose facts reach a member that a selection names. It is nil unless the
// encoder has recalled many members with their graph, and the selection is just a list. With
// onlyLeaves, it is also nil if that has an implied member with children.
func (e *Encoder) Reaching(s Selection, onlyLeaves bool) cube.Bitset {
	const many = 1 << 16 // past this, the search for totals does not compare every member
	if e.recalled.catalogue == nil || len(s.Members) == 0 || s.Leaves || s.Levels != nil || s.Under != "" {
		return nil
	}
	g, known := e.declared, e.recalled.catalogue.members
	if whole := e.recalled.whole; whole != nil {
		g, known = whole.graph, whole.members
	}
	if g == nil || min(g.Len(), known.Len()) < many {
		return nil
	}
	var spans []graph.Span
	for _, name := range s.Members {
		codes, err := e.LookUp(g, e.IDOf(name))
		if err != nil || len(codes) > 1 || codes[0] == 0 || onlyLeaves && !e.IsDeclared() && !g.IsLeaf(codes[0]) {
			return nil
		}
		under, err := g.Under(codes[0], nil)
		if err != nil {
			return nil
		}
		spans = append(spans, under...)
	}
	return idsWithin(spans, known.codes())
}

// idsWithin marks the ids whose codes lie in some spans.
func idsWithin(spans []graph.Span, codes []uint32) cube.Bitset {
	from, to := uint32(math.MaxUint32), uint32(0)
	for _, span := range spans {
		from = min(from, span.From)
		to = max(to, span.To)
	}
	within, ids := cube.NewBitset(int(to-from)), cube.NewBitset(len(codes))
	for _, span := range spans {
		for at := span.From - from; at < span.To-from; at++ {
			within[at/64] |= 1 << (at % 64)
		}
	}
	for id, code := range codes {
		if code-from < to-from && within.Has(code-from) {
			ids[id/64] |= 1 << (id % 64)
		}
	}
	return ids
}
