package cube

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// CountIDs is the trailing key whose ids are counted. They are all below size.
func CountIDs(size int) *Trailing {
	return &Trailing{Size: size, Kinds: []State{&Numbers{Op: Count}}, counts: true, Reduce: func(into []State, runs *Runs) error {
		counts := into[0].(*Numbers).Values.Ints
		for cell := range counts {
			counts[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
		}
		return nil
	}}
}

// countEarly turns a layer of ids into plain counts, if no id can meet itself on
// the way up: each key that the id does not fix must stay as it is.
func (p *problem) countEarly(layer Layer) Layer {
	view, isView := layer.Cells.(*View)
	if layer.Trailing == nil || !layer.Trailing.counts || !isView {
		return layer
	}
	fold, isFold := view.Of.(*Fold)
	if !isFold {
		return layer
	}
	ids, isMarked := fold.onlyTable().(*marked)
	if !isMarked || view.Keys[len(p.axes)] != fold.keys-1 || view.Codes[fold.keys-1] != nil {
		return layer
	}
	for _, key := range ids.free {
		if axis := slices.Index(view.Keys, key); axis < 0 || !p.axes[axis].keepsApart(view.Codes[key]) {
			return layer
		}
	}
	counts := ids.tally(min(p.budget.forRollup()/16, 4*ids.bytes()))
	if counts == nil {
		return layer
	}
	return Layer{Cells: &View{Of: counts, Keys: view.Keys[:len(p.axes)], Codes: view.Codes[:fold.keys-1], States: []int{0}}}
}

// keepsApart reports whether no wanted member has two ids under it, given their codes.
func (a *axis) keepsApart(codes []uint32) bool {
	if codes == nil {
		codes = Sequence(a.size())
	}
	var c climber
	reached := make([]bool, a.size())
	for _, code := range codes {
		if code == Omitted {
			continue
		}
		for _, member := range c.reach(a, code) {
			if reached[member] {
				return false
			}
			reached[member] = true
		}
	}
	return true
}

// tallies are the cells of a marked table without its ids, each with how many it had.
type tallies struct {
	layout
	homes  []uint32
	counts Numbers // by home, and then by spot
}

// tally returns nil if that would take more than so many counters.
func (m *marked) tally(most int64) *tallies {
	t, width := &tallies{layout: m.layout, counts: Numbers{Op: Count}}, m.freeGrid.cells()
	// Sorted by home, the ids of one home count into the same few cache lines.
	homes, starts := mem.Make[uint64](len(m.records) / m.words)[:0], mem.Make[uint32](len(m.records) / m.words)[:0]
	for start := 0; start < len(m.records); start += m.words {
		if home := m.home(m.records[start]); home != 0 {
			homes, starts = append(homes, uint64(home-1)), append(starts, uint32(start))
		}
	}
	radix.Sort(homes, starts)
	for i, home := range homes {
		if i == 0 || home != homes[i-1] {
			t.homes = append(t.homes, uint32(home))
		}
	}
	if int64(len(t.homes)*width) > min(most, 1<<31) {
		return nil
	}
	t.counts.Resize(len(t.homes) * width)
	var spots []uint32
	counts := t.counts.Values.Ints
	for i, start := range starts {
		if i%mem.Stretch == 0 {
			mem.Prefetch(m.records, starts[i:min(len(starts), i+mem.Stretch)], 1)
		}
		if i > 0 && homes[i] != homes[i-1] {
			counts = counts[width:]
		}
		spots = m.appendSpots(spots[:0], m.records[start:][:m.words])
		for _, spot := range spots {
			counts[spot]++
		}
	}
	return t
}

func (t *tallies) Len() int { return t.counts.Values.Len() }

func (t *tallies) Blank() []State { return []State{t.counts.Blank()} }

func (t *tallies) Each(visit func(*Chunk) error) error {
	chunk := Chunk{Codes: make([][]uint32, len(t.fixed)+len(t.free)), States: []State{&t.counts}}
	all, columns := grid{uint32(len(t.homes)), uint32(t.freeGrid.cells())}, make([][]uint32, 2)
	for first := 0; first < t.Len(); first += chunkSize {
		chunk.Rows = mem.Reserve(chunk.Rows[:0], chunkSize)
		for i, count := range t.counts.Values.Ints[first:min(first+chunkSize, t.Len())] {
			if count > 0 {
				chunk.Rows = append(chunk.Rows, uint32(first+i))
			}
		}
		all.keys(columns, chunk.Rows)
		t.keys(chunk.Codes, mem.Gather(columns[0], t.homes, columns[0]), columns[1])
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}
