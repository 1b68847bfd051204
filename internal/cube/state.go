package cube

import (
	"sync/atomic"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A State is a column of partial aggregates, one per cell. A batch of facts is
// a state too, with a cell per fact, so merging is the only operation.
type State interface {
	// Blank returns a state of the same aggregate that has no cells.
	Blank() State
	// Resize cuts the column short, or extends it with empty cells.
	Resize(cells int)
	// Merge adds cell from[i] of other into cell into[i], for each i in turn.
	// Weights is nil, or has the weight of each. Other may be the receiver, and
	// its cells may be empty.
	Merge(into []uint32, other State, from []uint32, weights []decimal.Decimal)
	// Width is about how many bytes a cell takes.
	Width() int
}

// A Storable state can go to a temporary file. Under a memory budget, every
// state must be one.
type Storable interface {
	State
	// Store appends the cells to data.
	Store(data []byte) []byte
	// Load replaces the content with that many stored cells, and returns the data after them.
	Load(data []byte, cells int) (rest []byte)
}

// An Appender is a state that may have a quicker way to gain cells than to merge into empty ones.
type Appender interface {
	// Append adds copies of some cells of other at the end, or reports that it cannot.
	Append(other State, from []uint32) bool
}

// MostRuns is how many cells a [RunMerger] takes.
const MostRuns = 64

// A RunMerger is a state that may have a quicker way to merge entries that are sorted by cell.
type RunMerger interface {
	// MergeRuns merges cells of other without weights, or reports that it cannot. With the
	// ends 2, 2, 3, from[0] and from[1] go into cell 0, and from[2] into cell 2.
	MergeRuns(ends []uint32, other State, from []uint32) bool
}

// States are the columns of a set of cells.
type States []State

// Blank returns states of the same aggregates that have no cells.
func (s States) Blank() States {
	blanks := make(States, len(s))
	for i, state := range s {
		blanks[i] = state.Blank()
	}
	return blanks
}

// Resize is [State.Resize] for each.
func (s States) Resize(cells int) {
	for _, state := range s {
		state.Resize(cells)
	}
}

// Merge is [State.Merge] for each.
func (s States) Merge(into []uint32, other States, from []uint32, weights []decimal.Decimal) {
	for i, state := range s {
		state.Merge(into, other[i], from, weights)
	}
}

// Take makes s a copy of the given cells of other.
func (s States) Take(other States, from []uint32) {
	s.Resize(0)
	s.Append(0, other, from)
}

// Append adds copies of the given cells of other, to states that have so many cells.
func (s States) Append(had int, other States, from []uint32) {
	var into []uint32
	for i, state := range s {
		if quick, ok := state.(Appender); ok && quick.Append(other[i], from) {
			continue
		}
		if into == nil {
			into = numbers(had, len(from))
		}
		state.Resize(had + len(from))
		state.Merge(into, other[i], from, nil)
	}
}

// Learn shows states what kind of values others hold, by merging none of them.
func (s States) Learn(other States) { s.Merge(nil, other, nil, nil) }

// Width is about how many bytes a cell takes in all.
func (s States) Width() (bytes int) {
	for _, state := range s {
		bytes += state.Width()
	}
	return bytes
}

// mostKept is how much of the [Sequence] is shared.
const mostKept = 1 << 18

// numbers returns n numbers that rise by one from first, which must not be changed.
func numbers(first, n int) []uint32 {
	if first+n <= mostKept {
		return Sequence(first + n)[first:]
	}
	return mem.AppendRange(nil, first, n)
}

var sequence atomic.Pointer[[]uint32]

// Sequence returns 0, 1, … n-1, which must not be changed.
func Sequence(n int) []uint32 {
	if shared := sequence.Load(); shared != nil && n <= len(*shared) {
		return (*shared)[:n:n]
	}
	numbers := make([]uint32, max(n, min(2*n, mostKept)))
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	if len(numbers) <= mostKept {
		sequence.Store(&numbers)
	}
	return numbers[:n:n]
}
