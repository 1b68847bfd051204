package members

import (
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// expectsMostLeaves reports whether the facts are likely to name over half of a hierarchy, going by
// the rows at hand. If a tenth of it has occurred, then under a fifth of these must repeat a member.
func (e *Encoder) expectsMostLeaves(w *worker) bool {
	const leastRows, leastPart = 256, 16
	seen, all, rows := int(w.limit), e.declared.Len(), len(w.ids)
	fresh, limit := 0, uint32(0) // new ids rise
	for _, id := range w.spelled.numbers {
		if id >= limit && id < None {
			fresh++
			limit = id + 1
		}
	}
	return rows >= leastRows && leastPart*seen >= all && (rows-fresh)*all <= 2*seen*rows && !e.IsDated()
}

// numberLeaves gives an id to each leaf that has none, in the order of their codes. A fold then
// lays its array out once, and the rollup goes through that and the graph side by side.
func (e *Encoder) numberLeaves(w *worker) {
	const atOnce = 4096
	g, idOfName := e.declared, e.idOfName()
	var codes, ids []uint32
	for first := 0; first < g.Len(); first += atOnce {
		for code := uint32(first); int(code) < min(first+atOnce, g.Len()); code++ {
			if g.IsLeaf(code) {
				w.pending = append(w.pending, e.declaredMember(code))
			}
		}
		ids = e.number(w, ids[:0])
	}
	for first := 0; first < len(idOfName); first += atOnce {
		codes = mem.AppendRange(codes[:0], first, min(atOnce, len(idOfName)-first))
		g.NameAll(codes, e.MatchLabel)
		e.findIDs(codes)
		for i, id := range codes {
			if id != graph.Unnamed {
				idOfName[first+i].Store(id + 1)
			}
		}
	}
}

// findIDs replaces each code with its id, or with [graph.Unnamed] if it has none that is free of doubt.
func (e *Encoder) findIDs(codes []uint32) {
	e.lock.Lock()
	defer e.lock.Unlock()
	mem.Preload(e.idOfCode, codes)
	for i, code := range codes {
		codes[i] = graph.Unnamed
		if code != graph.Unnamed && e.idOfCode[code] > 0 && e.flagOf(e.declaredMember(code).Member) == 0 {
			codes[i] = e.idOfCode[code] - 1
		}
	}
}
