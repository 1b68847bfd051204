package join

import "slices"

// A fate is what becomes of the facts that reach a row. The worse one prevails.
type fate uint8

const (
	kept fate = iota
	faulty
	dropped
)

// fates have one for each position of a step, four to a byte. Facts reach them at
// random, and so those of a few million positions stay in the cache.
type fates []uint8

// packFates takes the fate of each position's row. It also counts the first positions that are kept.
func packFates(states []fate, rows []uint32) (all fates, leading int) {
	all, leading = make(fates, len(rows)/4+1), len(rows)
	for position, row := range rows {
		if state := states[row]; state != kept {
			all[position/4] |= uint8(state) << (position % 4 * 2)
			leading = min(leading, position)
		}
	}
	return all, leading
}

func (f fates) at(position uint32) fate { return fate(f[position/4] >> (position % 4 * 2) & 3) }

// allKept is far quicker than to pick the tuples that are, since none of its loads waits for another.
func (f fates) allKept(positions []uint32) bool {
	for some := range slices.Chunk(positions, 64) {
		worst := kept
		for _, position := range some {
			worst |= f.at(position)
		}
		if worst != kept {
			return false
		}
	}
	return true
}
