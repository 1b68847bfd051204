package totals

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// baseCells are one state of a fold, by those of its keys that are dimensions. They leave
// out the facts that inner deals with.
type baseCells struct {
	cells    cube.Cells
	encoders []*members.Encoder
	known    []members.List   // by key
	sums     []*state.Numbers // by key and code, once they are needed
	workers  int
}

func newBaseCells(s *scan.Scan, fold *scan.Fold, state int) *baseCells {
	b := &baseCells{workers: s.Workers}
	view := &cube.View{Of: s.BaseCells(fold), Codes: make([][]uint32, len(fold.Keys)), States: []int{state}}
	for key, k := range fold.Keys {
		d, ok := k.(*members.Dimension)
		if !ok {
			continue
		}
		e := d.Encoder(s.Pass)
		b.encoders = append(b.encoders, e)
		b.known = append(b.known, e.Known())
		view.Keys = append(view.Keys, key)
		view.Codes[key] = withoutInner(e)
	}
	b.cells = view
	return b
}

// withoutInner returns the codes by which a view keeps the ids, but omits those of inner members.
func withoutInner(e *members.Encoder) (codes []uint32) {
	known := e.Known()
	if e.Inner == members.Refuse && known.Len() > fewCells { // there are none, or the job has failed already
		return nil
	}
	for id := range uint32(known.Len()) {
		if known.IsInner(id) {
			if codes == nil {
				codes = slices.Clone(cube.Sequence(known.Len()))
			}
			codes[id] = cube.Omitted
		}
	}
	return codes
}

// possible is how many cells the members allow.
func (b *baseCells) possible() float64 {
	cells := 1.0
	for _, e := range b.encoders {
		cells *= float64(e.Axis().Graph.Len())
	}
	return cells
}

// each visits the cells whose value is not 0. One may come in several pieces.
func (b *baseCells) each(visit func(ids []uint32, value float64)) error {
	ids := make([]uint32, len(b.encoders))
	return b.cells.Each(func(chunk *cube.Chunk) error {
		values := &chunk.States[0].(*state.Numbers).Values
		for entry, cell := range chunk.Rows {
			for key := range ids {
				ids[key] = chunk.Codes[key][entry]
			}
			if value := valueAt(values, int(cell)); value != 0 {
				visit(ids, value)
			}
		}
		return nil
	})
}

// sumsByCode adds up all the cells by one key.
func (b *baseCells) sumsByCode(ctx context.Context, key int) (*decimal.Vector, error) {
	if b.sums == nil {
		if err := b.addUp(ctx); err != nil {
			return nil, err
		}
	}
	return b.sums[key].Vector(), nil
}

// addUp makes the sums of the keys whose members are implied. The others have none.
func (b *baseCells) addUp(ctx context.Context) error {
	var keys []int
	b.sums = make([]*state.Numbers, len(b.encoders))
	for k, e := range b.encoders {
		b.sums[k] = &state.Numbers{Op: state.PlainSum}
		if !e.IsDeclared() && !e.IsCalendar() {
			keys = append(keys, k)
			b.sums[k].Resize(e.Axis().Graph.Len())
		}
	}
	adding := make([]sync.Mutex, len(b.sums))
	codes := make([][]uint32, cube.Readers(b.cells, b.workers))
	return cube.EachAtOnce(ctx, b.cells, len(codes), func(reader int, chunk *cube.Chunk) error {
		for i := range keys {
			k := keys[(i+reader)%len(keys)] // each reader starts at another, so that they seldom wait
			codes[reader] = b.known[k].Codes(codes[reader], chunk.Codes[k])
			adding[k].Lock()
			b.sums[k].Merge(codes[reader], chunk.States[0], chunk.Rows, nil)
			adding[k].Unlock()
		}
		return nil
	})
}

// An entry is a member's sum in one cell of the other dimensions.
type entry struct {
	// elsewhere is a hash of that cell.
	elsewhere      uint64
	parent, member uint32
	value          float64
}

// entries returns those of the children of some parents, sorted. If the other dimensions
// have very many cells, it takes those with the lowest hashes, which no order changes.
func (b *baseCells) entries(key int, g *graph.Graph, families []bool) (entries []entry, err error) {
	if !slices.Contains(families, true) {
		return nil, nil
	}
	const mostCells = 2048
	taken, limit := map[uint64]bool{}, uint64(math.MaxUint64)
	err = b.each(func(ids []uint32, value float64) {
		elsewhere := b.hashWithout(key, ids)
		if elsewhere > limit {
			return
		}
		for member := b.known[key].Code(ids[key]); len(g.Parents(member)) > 0; member = g.Parents(member)[0].Member {
			link := g.Parents(member)[0]
			if link.Weight.Cmp(one) != 0 {
				break
			}
			if families[link.Member] {
				entries = append(entries, entry{elsewhere, link.Member, member, value})
				taken[elsewhere] = true
			}
		}
		for len(taken) > mostCells {
			limit /= 2
			maps.DeleteFunc(taken, func(hash uint64, _ bool) bool { return hash > limit })
			entries = slices.DeleteFunc(entries, func(e entry) bool { return e.elsewhere > limit })
		}
	})
	return merged(entries), err
}

var one = decimal.New(1, 0)

func (b *baseCells) hashWithout(key int, ids []uint32) (hash uint64) {
	for k, id := range ids {
		if k != key {
			hash = (hash ^ uint64(b.known[k].Code(id)+1)) * 0x9e3779b97f4a7c15
			hash ^= hash >> 29
		}
	}
	return hash * 0xbf58476d1ce4e5b9
}

// merged adds up the pieces of each entry, and leaves out those that cancel.
func merged(entries []entry) []entry {
	order := func(a, b entry) int {
		if a.elsewhere != b.elsewhere {
			return cmp.Compare(a.elsewhere, b.elsewhere)
		}
		return cmp.Or(cmp.Compare(a.parent, b.parent), cmp.Compare(a.member, b.member))
	}
	slices.SortFunc(entries, order)
	whole := entries[:0]
	for _, e := range entries {
		if last := len(whole) - 1; last >= 0 && order(whole[last], e) == 0 {
			whole[last].value += e.value
		} else {
			whole = append(whole, e)
		}
	}
	return slices.DeleteFunc(whole, func(e entry) bool { return math.Abs(e.value) < 1e-7 })
}

// familyCells yields the entries of one parent's children in one cell after another.
func familyCells(entries []entry) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for start, end := 0, 0; start < len(entries); start = end {
			for end < len(entries) && entries[end].elsewhere == entries[start].elsewhere && entries[end].parent == entries[start].parent {
				end++
			}
			if !yield(entries[start:end]) {
				return
			}
		}
	}
}
