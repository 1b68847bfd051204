package fold

import (
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// compact stands before a dense table that is far larger than the caches, where a fact
// costs a cache miss for each state. It adds up to three sums or counts side by side, in
// 32 bits each, and so costs one miss for them all:
//
//	cell 0  | amount | quantity | count | facts |
//	cell 1  | amount | quantity | count | facts |
//
// No sum can overflow, since a cell takes only so many facts: 21,474 if no value is past
// 100,000. Further ones go to the dense table. Its cells are whole only after [compact.drain].
type compact struct {
	*dense
	cells []lanes
	// taken has the state of each lane, and others lists the rest.
	taken  []lane
	others []int
	// bound has each bit that the size of any value had, less 1 for a negative one.
	bound uint64

	values []lanes
	full   []uint32
}

// lanes hold the sums of a cell or the values of a fact, and in the last how many facts that is.
type lanes [4]int32

const factsLane = len(lanes{}) - 1

// A lane is a state, and the scale of its values.
type lane struct{ state, scale int }

const (
	// leastCompact is the bytes of a dense table from which a compact one is worth its memory. See BenchmarkCompact.
	leastCompact = 32 << 20
	laneBytes    = 16
)

// newCompact returns nil unless so many of a chunk's states suit a lane that its cache misses are halved.
func newCompact(d *dense, chunk *cube.Chunk) *compact {
	c := &compact{dense: d}
	for i, s := range chunk.States {
		values := narrowValues(s)
		if adds(d.states[i]) && values != nil && len(c.taken) < factsLane && fitLanes(boundOf(values.Ints)) {
			c.taken = append(c.taken, lane{i, values.Scale})
		} else {
			c.others = append(c.others, i)
		}
	}
	if 2*(1+len(c.others)) > len(d.states) {
		return nil
	}
	c.cells = mem.Make[lanes](d.grid.Cells())
	return c
}

// adds reports whether a state of the table is a sum or a count. A chunk's does not tell: the
// same values may serve a sum and a minimum.
func adds(s cube.State) bool {
	n, ok := s.(*state.Numbers)
	return ok && (n.Op == state.Sum || n.Op == state.PlainSum || n.Op == state.Count)
}

// narrowValues returns the values of a state if they are integers of 64 bits, and else nil.
func narrowValues(s cube.State) *decimal.Vector {
	n, ok := s.(*state.Numbers)
	if !ok || n.Values.Form != decimal.Narrow || !n.IsWhole() {
		return nil
	}
	return &n.Values
}

func boundOf(values []int64) (bound uint64) {
	for _, value := range values {
		bound |= uint64(value ^ value>>63)
	}
	return bound
}

// fitLanes reports whether a cell can take at least 16 such values. An empty one is far too large.
func fitLanes(bound uint64) bool { return bound < math.MaxInt32/16 }

// add declines a chunk whose values do not suit the lanes.
func (c *compact) add(chunk *cube.Chunk, limits []uint32) bool {
	for key, limit := range limits {
		if limit > c.grid[key] {
			return false
		}
	}
	if chunk.Weights != nil || !c.readValues(chunk) {
		return false
	}
	c.offsets = c.grid.Offsets(c.offsets, chunk.Codes, len(chunk.Rows))
	c.full = mem.Sized(c.full, len(chunk.Rows))
	full := c.full[:addLanes(c.cells, c.offsets, c.values, int32(math.MaxInt32/(c.bound+1)), c.full)]
	for _, i := range c.others {
		c.states[i].Merge(c.offsets, chunk.States[i], chunk.Rows, nil)
	}
	if len(full) > 0 {
		c.from = mem.Gather(c.from, chunk.Rows, full)
		into := mem.Gather(full, c.offsets, full)
		for _, l := range c.taken {
			c.states[l.state].Merge(into, chunk.States[l.state], c.from, nil)
		}
	}
	return true
}

// readValues lays a chunk's values out in lanes, if they suit them.
func (c *compact) readValues(chunk *cube.Chunk) bool {
	var columns [factsLane][]int64
	for i := range columns {
		l := c.taken[i%len(c.taken)] // a lane that is left over repeats the first
		values := narrowValues(chunk.States[l.state])
		if values == nil || values.Scale != l.scale {
			return false
		}
		columns[i] = values.Ints
	}
	c.values = mem.Sized(c.values, len(chunk.Rows))
	c.bound |= interleave(c.values, columns[0], columns[1], columns[2], chunk.Rows)
	return fitLanes(c.bound)
}

func interleave(values []lanes, first, second, third []int64, rows []uint32) (bound uint64) {
	values = values[:len(rows)]
	for i, row := range rows {
		a, b, c := first[row], second[row], third[row]
		bound |= uint64((a ^ a>>63) | (b ^ b>>63) | (c ^ c>>63))
		v := &values[i]
		v[0], v[1] = int32(a), int32(b)
		v[2], v[factsLane] = int32(c), 1
	}
	return bound
}

// addLanesPortable adds each entry's values to its cell, unless that has the most facts
// already. It lists those entries in full, and counts them.
func addLanesPortable(cells []lanes, offsets []uint32, values []lanes, most int32, full []uint32) (count int) {
	for i, offset := range offsets {
		if i%mem.Stretch == 0 {
			mem.Prefetch(cells, offsets[i:min(i+mem.Stretch, len(offsets))], 1)
		}
		cell := &cells[offset]
		if cell[factsLane] >= most {
			full[count] = uint32(i)
			count++
			continue
		}
		for lane, value := range &values[i] {
			cell[lane] += value
		}
	}
	return count
}

// drain adds the lanes to the dense table, and returns that.
func (c *compact) drain() *dense {
	sums := make([]state.Numbers, len(c.taken))
	for i, l := range c.taken {
		sums[i] = state.Numbers{Op: c.states[l.state].(*state.Numbers).Op, Values: decimal.Vector{Scale: l.scale}}
	}
	offsets := make([]uint32, cube.ChunkSize)
	for first := 0; first < len(c.cells); first += cube.ChunkSize {
		count := 0
		for i, cell := range c.cells[first:min(first+cube.ChunkSize, len(c.cells))] {
			offsets[count] = uint32(first + i)
			count += mem.Bit(cell[factsLane] > 0)
		}
		c.filled.AddAll(offsets[:count])
		for i, l := range c.taken {
			values := mem.Sized(sums[i].Values.Ints, count)
			for n, offset := range offsets[:count] {
				values[n] = int64(c.cells[offset][i])
			}
			sums[i].Values.Ints = values
			c.states[l.state].Merge(offsets[:count], &sums[i], cube.Sequence(count), nil)
		}
	}
	return c.dense
}

func (c *compact) bytes() int64 { return c.dense.bytes() + laneBytes*int64(len(c.cells)) }

// compactIfDue puts a compact table before the worker's dense one. To make and drain it costs about
// what it saves on a fact for each cell. So it waits for that many, and four times as long after each try.
func (w *workerFold) compactIfDue(chunk *cube.Chunk) {
	d, isDense := w.table.(*dense)
	if !isDense || d.bytes() < leastCompact {
		return
	}
	cells := d.grid.Cells()
	w.uncompacted += len(chunk.Rows)
	if w.uncompacted < cells<<(2*w.compactions) || !w.budget.Allows(2*laneBytes*int64(cells)) {
		return
	}
	w.uncompacted = 0
	w.compactions++
	if c := newCompact(d, chunk); c != nil {
		w.table = c
	}
}

// drain takes a compact table away, and reports whether the worker had one.
func (w *workerFold) drain() bool {
	c, isCompact := w.table.(*compact)
	if isCompact {
		w.table = c.drain()
	}
	return isCompact
}
