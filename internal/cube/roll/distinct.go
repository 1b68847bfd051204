package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// CountIDs is the trailing key whose ids are counted. They are all below size.
func CountIDs(size int) *Trailing {
	return &Trailing{Size: size, Kinds: []cube.State{&state.Numbers{Op: state.Count}}, counts: true, Reduce: func(into []cube.State, runs *Runs) error {
		counts := into[0].(*state.Numbers).Values.Ints
		for cell := range counts {
			counts[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
		}
		return nil
	}}
}

// countEarly turns a layer of ids into plain counts, if no id can meet itself on
// the way up: each key that the id does not fix must stay as it is. Clients by
// city and month qualify if each has one city, and no year is wanted.
func (p *problem) countEarly(layer Layer) Layer {
	view, isView := layer.Cells.(*cube.View)
	if layer.Trailing == nil || !layer.Trailing.counts || !isView {
		return layer
	}
	folded, isFold := view.Of.(*fold.Fold)
	if !isFold {
		return layer
	}
	last := folded.Keys() - 1
	if view.Keys[len(p.axes)] != last || view.Codes[last] != nil {
		return layer
	}
	counts := folded.CountIDs(func(key int) bool {
		axis := slices.Index(view.Keys, key)
		return axis >= 0 && p.axes[axis].keepsApart(view.Codes[key])
	}, p.budget.ForRollup()/2)
	if counts == nil {
		return layer
	}
	return Layer{Cells: &cube.View{Of: counts, Keys: view.Keys[:len(p.axes)], Codes: view.Codes[:last], States: []int{0}}}
}

// keepsApart reports whether no wanted member has two ids under it, given their codes.
func (a *axis) keepsApart(codes []uint32) bool {
	if codes == nil {
		codes = cube.Sequence(a.size())
	}
	var c climber
	reached := make([]bool, a.size())
	for _, code := range codes {
		if code == cube.Omitted {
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
