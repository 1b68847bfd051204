package totals

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// A ledger holds a book's reported totals against their parts. Only the totals are kept in memory.
type ledger struct {
	*book
	cells    cube.Cells
	lineages []*lineage
	// ignored, unless -1, is a dimension in which all facts count as standing at one member.
	ignored int

	places *places
	// at has, by place, the position plus 1 of the total that is kept and of the one that is dropped.
	at     [][2]int32
	totals []total
	// ids and passes are by total, and then by dimension and by set of filters.
	ids    []uint32
	passes []bool

	// reported has all the book's states, by total. explained and own are by amount: what the
	// parts and the totals beneath come to, and the remainder.
	reported, explained, own cube.States
	// partIDs marks, by dimension, the members of the facts that are no totals.
	partIDs [][]bool
}

type total struct {
	// dropped is set if a dimension with inner: drop makes it a total. Else one with rest does.
	dropped  bool
	hasParts bool
	// depth is greater than that of any total above it.
	depth int32
}

var minusOne = decimal.New(-1, 0)

func settle(ctx context.Context, b *book, cells cube.Cells, lineages []*lineage, ignored int) (*ledger, error) {
	l := &ledger{book: b, cells: cells, lineages: lineages, ignored: ignored, places: newPlaces(lineages), reported: cells.Blank()}
	if err := l.findTotals(ctx); err != nil || len(l.totals) == 0 {
		return l, err
	}
	for _, a := range b.amounts {
		l.explained = append(l.explained, l.reported[a.sum].Blank())
	}
	l.own = l.explained.Blank()
	l.explained.Resize(len(l.totals))
	l.own.Resize(len(l.totals))
	if err := l.addParts(ctx); err != nil {
		return nil, err
	}
	return l, l.takeRemainders(ctx)
}

// each visits the book's cells. It loads ids with each entry's before it calls onEntry.
func (l *ledger) each(ctx context.Context, onEntry func(chunk *cube.Chunk, entry int, ids []uint32) error, onChunk func(*cube.Chunk)) error {
	ids := make([]uint32, len(l.lineages))
	return l.cells.Each(func(chunk *cube.Chunk) error {
		for entry := range chunk.Rows {
			for d := range ids {
				ids[d] = chunk.Codes[d][entry]
			}
			if err := onEntry(chunk, entry, ids); err != nil {
				return err
			}
		}
		onChunk(chunk)
		return ctx.Err()
	})
}

func (l *ledger) classify(ids []uint32) (isTotal, dropped bool) {
	for d, id := range ids {
		if l.lineages[d].isTotal[id] {
			isTotal = true
			dropped = dropped || l.lineages[d].Inner == members.Drop
		}
	}
	return isTotal, dropped
}

// nodesOf overwrites nodes with where a fact stands.
func (l *ledger) nodesOf(nodes, ids []uint32, isTotal bool) []uint32 {
	nodes = nodes[:0]
	for d, id := range ids {
		lineage := l.lineages[d]
		switch {
		case d == l.ignored:
			nodes = append(nodes, lineage.node[0])
		case isTotal:
			nodes = append(nodes, lineage.nodeOfTotal(id))
		default:
			nodes = append(nodes, lineage.node[id])
		}
	}
	return nodes
}

func (l *ledger) idsOf(t int) []uint32 { return l.ids[t*len(l.lineages):][:len(l.lineages)] }

func (l *ledger) findTotals(ctx context.Context) error {
	var nodes, into, from []uint32
	return l.each(ctx, func(chunk *cube.Chunk, entry int, ids []uint32) error {
		isTotal, dropped := l.classify(ids)
		if !isTotal {
			return nil
		}
		nodes = l.nodesOf(nodes, ids, true)
		t := l.totalAt(nodes, ids, dropped)
		for set := range l.sets {
			l.passes[t*len(l.sets)+set] = l.passes[t*len(l.sets)+set] || chunk.Codes[len(ids)+set][entry] == 1
		}
		into = append(into, uint32(t))
		from = append(from, chunk.Rows[entry])
		return nil
	}, func(chunk *cube.Chunk) {
		l.reported.Resize(len(l.totals))
		l.reported.Merge(into, chunk.States, from, nil)
		into, from = into[:0], from[:0]
	})
}

// totalAt returns the position of a total, which it adds if it is new.
func (l *ledger) totalAt(nodes, ids []uint32, dropped bool) int {
	place := l.places.add(nodes)
	if int(place) == len(l.at) {
		l.at = append(l.at, [2]int32{})
	}
	slot := &l.at[place][0]
	if dropped {
		slot = &l.at[place][1]
	}
	if *slot == 0 {
		made := total{dropped: dropped}
		for d, node := range nodes {
			made.depth += int32(len(l.lineages[d].above[node]))
		}
		l.totals = append(l.totals, made)
		l.ids = append(l.ids, ids...)
		l.passes = append(l.passes, make([]bool, len(l.sets))...)
		*slot = int32(len(l.totals))
	}
	return int(*slot - 1)
}

// postings are amounts on their way into the totals above them.
type postings struct {
	into, from []uint32
	weights    []decimal.Decimal
}

// post notes that a cell of some states explains the totals at or above its nodes, but for the total self.
func (l *ledger) post(p *postings, nodes []uint32, cell uint32, self int) error {
	return l.places.over(nodes, func(place uint32, weight decimal.Decimal) {
		for _, slot := range l.at[place] {
			if slot == 0 || int(slot-1) == self {
				continue
			}
			l.totals[slot-1].hasParts = true
			if weight.Sign() == 0 {
				continue
			}
			p.into = append(p.into, uint32(slot-1))
			p.from = append(p.from, cell)
			if l.places.weighted {
				p.weights = append(p.weights, weight)
			}
		}
	})
}

func (p *postings) clear() { *p = postings{p.into[:0], p.from[:0], p.weights[:0]} }

func (l *ledger) addParts(ctx context.Context) error {
	for _, lineage := range l.lineages {
		l.partIDs = append(l.partIDs, make([]bool, lineage.known.Len()))
	}
	var nodes []uint32
	var p postings
	return l.each(ctx, func(chunk *cube.Chunk, entry int, ids []uint32) error {
		if isTotal, _ := l.classify(ids); isTotal {
			return nil
		}
		for d, id := range ids {
			l.partIDs[d][id] = true
		}
		nodes = l.nodesOf(nodes, ids, false)
		return l.post(&p, nodes, chunk.Rows[entry], -1)
	}, func(chunk *cube.Chunk) {
		for i, a := range l.amounts {
			l.explained[i].Merge(p.into, chunk.States[a.sum], p.from, p.weights)
		}
		p.clear()
	})
}

// takeRemainders goes through the totals that are kept, deepest first. Each gets as its own
// what is left unexplained, and that in turn explains the totals above it.
func (l *ledger) takeRemainders(ctx context.Context) error {
	kept := l.kept()
	slices.SortStableFunc(kept, func(a, b uint32) int { return cmp.Compare(l.totals[b].depth, l.totals[a].depth) })
	var nodes []uint32
	var p postings
	for len(kept) > 0 && ctx.Err() == nil {
		alike := 1
		for alike < min(len(kept), cube.ChunkSize) && l.totals[kept[alike]].depth == l.totals[kept[0]].depth {
			alike++
		}
		for _, t := range kept[:alike] {
			nodes = l.nodesOf(nodes, l.idsOf(int(t)), true)
			if err := l.post(&p, nodes, t, int(t)); err != nil {
				return err
			}
		}
		for i, a := range l.amounts {
			reporting := slices.DeleteFunc(slices.Clone(kept[:alike]), func(t uint32) bool { return l.integer(a.count, int(t)) == 0 })
			l.own[i].Merge(reporting, l.reported[a.sum], reporting, nil)
			l.own[i].Merge(reporting, l.explained[i], reporting, slices.Repeat([]decimal.Decimal{minusOne}, len(reporting)))
			l.explained[i].Merge(p.into, l.own[i], p.from, p.weights)
		}
		p.clear()
		kept = kept[alike:]
	}
	return ctx.Err()
}

// kept lists the totals that get a remainder.
func (l *ledger) kept() (kept []uint32) {
	for t, total := range l.totals {
		if !total.dropped {
			kept = append(kept, uint32(t))
		}
	}
	return kept
}

// integer reads a count or a place of a total.
func (l *ledger) integer(of, t int) int64 { return l.reported[of].(*state.Numbers).Values.Ints[t] }

// number reads a sum, which is 0 if it is empty.
func number(sums cube.State, t int) float64 { return valueAt(sums.(*state.Numbers).Vector(), t) }

// counts reports whether a total would go into a term of a table, were it a fact like any other.
func (l *ledger) counts(t int, in bookTable, term term) bool {
	return (in.set < 0 || l.passes[t*len(l.sets)+in.set]) && (term.gate < 0 || number(l.reported[term.gate], t) != 0)
}
