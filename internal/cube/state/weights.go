package state

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// New returns a state without cells.
func New(op Op) cube.State {
	if op == Weight {
		return &Weights{}
	}
	return &Numbers{Op: op}
}

// Weights is the state that holds the one weight with which all a cell's facts reach it.
// Facts under Sales (+1) and under Costs (−1) have no one weight in Profit.
type Weights struct{ cells []weightCell }

type weightCell struct {
	weight         decimal.Decimal
	filled, differ bool
}

// Of returns the weight of a cell that has facts, if they agree.
func (w *Weights) Of(cell int) (weight decimal.Decimal, ok bool) {
	return w.cells[cell].weight, !w.cells[cell].differ
}

// Blank implements [cube.State].
func (w *Weights) Blank() cube.State { return &Weights{} }

// Width implements [cube.State].
func (w *Weights) Width() int { return 32 }

// Resize implements [cube.State].
func (w *Weights) Resize(cells int) {
	had := min(cells, len(w.cells))
	w.cells = mem.Reserve(w.cells, cells)[:cells]
	clear(w.cells[had:])
}

// Merge implements [cube.State]. Any other kind of state is a batch of facts, each of weight 1.
func (w *Weights) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	source, _ := other.(*Weights)
	for i, at := range into {
		next := weightCell{weight: one, filled: true}
		if source != nil {
			next = source.cells[from[i]]
		}
		if weights != nil {
			product, err := next.weight.Mul(weights[i])
			next.weight = product.Trim(0)
			next.differ = next.differ || err != nil
		}
		cell := &w.cells[at]
		switch {
		case !cell.filled:
			*cell = next
		case next.filled:
			cell.differ = cell.differ || next.differ || cell.weight.Cmp(next.weight) != 0
		}
	}
}

// Store implements [cube.Storable].
func (w *Weights) Store(data []byte) []byte { return store(data, w.cells) }

// Load implements [cube.Storable].
func (w *Weights) Load(data []byte, cells int) []byte {
	w.Resize(cells)
	return load(w.cells, data)
}
