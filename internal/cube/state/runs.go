package state

import (
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/ints"
)

// MergeRuns implements [cube.RunMerger], for sums and counts that no run can overflow.
func (n *Numbers) MergeRuns(ends []uint32, other cube.State, from []uint32) bool {
	source, ok := other.(*Numbers)
	if !ok || !n.isLike(source) || n.Op == Min || n.Op == Max || len(from) == 0 || len(source.Values.Ints) > 2*len(from) {
		return false
	}
	values := source.Values.Ints
	least, greatest := ints.Bounds(values)
	if limit := math.MaxInt64 / int64(len(from)); least < -limit || greatest > limit {
		return false
	}
	var (
		cells [cube.MostRuns]uint32
		sums  [cube.MostRuns]int64
	)
	count, start := 0, uint32(0)
	for cell, end := range ends {
		if end == start {
			continue
		}
		cells[count], sums[count] = uint32(cell), least*int64(end-start)
		if least != greatest { // in most counts every value is 1
			sums[count] = sumAt(values, from[start:end])
		}
		count, start = count+1, end
	}
	n.Merge(cells[:count], &Numbers{Values: decimal.Vector{Scale: source.Values.Scale, Ints: sums[:count]}}, cube.Sequence(count), nil)
	return true
}

func sumAt(values []int64, at []uint32) (sum int64) {
	for ; len(at) >= 4; at = at[4:] {
		sum += values[at[0]] + values[at[1]] + values[at[2]] + values[at[3]]
	}
	for _, i := range at {
		sum += values[i]
	}
	return sum
}
