package confidentiality_test

import (
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
)

// remainders lists what each published cell leaves, once the published cells beneath
// it along one dimension are taken away. It knows only dimensions that are trees.
func (w *world) remainders(cells []*naiveCell, published func(*naiveCell) bool) (left []*naiveCell) {
	cells = slices.DeleteFunc(slices.Clone(cells), func(c *naiveCell) bool { return !c.written || !published(c) })
	for _, total := range cells {
		for _, f := range total.key.Space().Frames() {
			var gone []int
			for _, c := range cells {
				if c.table == total.table && c != total && c.key.Composes(total.key) &&
					must(c.key.Drop(f.Name())) == must(total.key.Drop(f.Name())) && (*graph.Graph)(f).IsTree() {
					gone = append(gone, c.bases...)
				}
			}
			if rest := w.part(total, func(base int) bool { return !slices.Contains(gone, base) }); len(rest.sums) > 0 {
				left = append(left, rest)
			}
		}
	}
	return left
}

// part returns some of a cell's facts as a cell that no table writes.
func (w *world) part(of *naiveCell, takes func(base int) bool) *naiveCell {
	c := &naiveCell{table: of.table, key: of.key, sums: map[string]*big.Rat{}}
	c.form = slices.Repeat([]*big.Rat{new(big.Rat)}, len(w.bases))
	for _, f := range w.facts {
		if base := slices.Index(w.bases, f.Key); slices.Contains(of.bases, base) && of.form[base].Sign() != 0 && takes(base) {
			c.add(base, of.form[base], f.Value)
		}
	}
	return c
}

// coversASum reports whether publishing a cell would tell too much about a sum of sensitive
// cells. Those are protected like cells, whether or not their total is published in the end.
func (w *world) coversASum(published func(*naiveCell) bool) bool {
	cells, outsider := w.cells(), w.outsider()
	for _, c := range cells {
		if c.written && published(c) {
			outsider.known = addForm(outsider.known, c.form)
		}
	}
	return slices.ContainsFunc(w.remainders(cells, func(c *naiveCell) bool { return c.level() == nil }), func(c *naiveCell) bool {
		return c.level() != nil && (outsider.computes(c.form) || outsider.bounds(c.form, c.level()))
	})
}
