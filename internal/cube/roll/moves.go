package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// moves are merges within one array, to be made in order.
type moves struct {
	into, from []uint32
	weights    []decimal.Decimal // empty while all are 1
}

// add appends n moves between consecutive cells.
func (m *moves) add(into, from, n int, weight decimal.Decimal) {
	if weight != one || len(m.weights) > 0 {
		m.weights = m.weightsUpTo(len(m.into))
		for range n {
			m.weights = append(m.weights, weight)
		}
	}
	m.into, m.from = mem.AppendRange(m.into, into, n), mem.AppendRange(m.from, from, n)
}

func (m *moves) addOne(into, from uint32, weight decimal.Decimal) {
	if weight != one || len(m.weights) > 0 {
		m.weights = append(mem.Reserve(m.weightsUpTo(len(m.into)), len(m.into)+1), weight)
	}
	m.into = append(mem.Reserve(m.into, len(m.into)+1), into)
	m.from = append(mem.Reserve(m.from, len(m.from)+1), from)
}

// apply makes the first n moves.
func (m *moves) apply(array cube.States, n int) {
	var weights []decimal.Decimal
	if len(m.weights) > 0 {
		weights = m.weights[:n]
	}
	array.Merge(m.into[:n], array, m.from[:n], weights)
}

// moves returns what rolls up a single line of cells along the axis.
func (a *axis) moves() (moves, error) {
	if a.plain {
		m := moves{into: mem.Make[uint32](a.size())[:0], from: mem.Make[uint32](a.size())[:0]}
		for code, above := range slices.Backward(a.up) {
			if above >= 0 {
				m.into = append(m.into, uint32(above))
				m.from = append(m.from, uint32(code))
			}
		}
		return m, nil
	}
	return a.linkMoves()
}

// spread repeats the moves of one axis for every line of a grid that starts at
// the given cell. If full is set, it is called whenever out holds a chunk, and
// says whether to go on.
func (m *moves) spread(g cube.Grid, axis, start int, out *moves, full func() bool) {
	inner, stride := g[axis+1:].Cells(), g[axis:].Cells()
	if inner > 1 && len(m.into)*inner <= cube.ChunkSize { // short runs are quicker to repeat as single moves
		var line moves
		for i := range m.into {
			line.add(int(m.into[i])*inner, int(m.from[i])*inner, inner, m.weight(i))
		}
		m, inner = &line, 1
	}
	isFull := func() bool { return full != nil && len(out.into) >= cube.ChunkSize }
	for end := start + g.Cells(); start < end && len(m.into) > 0; start += stride {
		for first := 0; inner == 1 && first < len(m.into); first += cube.ChunkSize {
			out.repeat(m.slice(first, min(first+cube.ChunkSize, len(m.into))), uint32(start))
			if isFull() && !full() {
				return
			}
		}
		for i := 0; inner > 1 && i < len(m.into); i++ {
			for done := 0; done < inner; done += cube.ChunkSize {
				out.add(start+int(m.into[i])*inner+done, start+int(m.from[i])*inner+done, min(cube.ChunkSize, inner-done), m.weight(i))
				if isFull() && !full() {
					return
				}
			}
		}
	}
}

func (m *moves) slice(from, to int) moves {
	return moves{m.into[from:to], m.from[from:to], m.weights[min(from, len(m.weights)):min(to, len(m.weights))]}
}

// repeat appends other moves, that many cells further on.
func (m *moves) repeat(other moves, offset uint32) {
	had, into := mem.Lengthen(&m.into, len(other.into))
	_, from := mem.Lengthen(&m.from, len(other.into))
	for i, cell := range other.into {
		into[i], from[i] = cell+offset, other.from[i]+offset
	}
	if len(other.weights) > 0 {
		m.weights = append(m.weightsUpTo(had), other.weights...)
	} else if len(m.weights) > 0 {
		m.weights = m.weightsUpTo(len(m.into))
	}
}

// weightsUpTo returns the weights, filled up with ones to that many.
func (m *moves) weightsUpTo(n int) []decimal.Decimal {
	weights := m.weights
	for len(weights) < n {
		weights = append(weights, one)
	}
	return weights
}

func (m *moves) weight(i int) decimal.Decimal {
	if len(m.weights) == 0 {
		return one
	}
	return m.weights[i]
}

// marks is the [cube.State] that says which cells have facts.
type marks struct{ values []uint8 }

func (m *marks) Blank() cube.State { return &marks{} }

func (m *marks) Width() int { return 1 }

func (m *marks) Resize(cells int) {
	had := len(m.values)
	m.values = mem.Reserve(m.values, cells)[:cells]
	clear(m.values[min(had, cells):])
}

func (m *marks) Merge(into []uint32, other cube.State, from []uint32, _ []decimal.Decimal) {
	cells, values := m.values, other.(*marks).values
	for i, cell := range into {
		cells[cell] |= values[from[i]]
	}
}

func (m *marks) set(cells []uint32) {
	for _, cell := range cells {
		m.values[cell] = 1
	}
}
