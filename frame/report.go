package frame

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/bone"
)

// RepeatedLabels returns the bearers of each label that several bones have.
func (f *Frame) RepeatedLabels() [][]bone.Bone {
	var groups [][]bone.Bone
	for _, bearers := range f.graph().RepeatedLabels() {
		groups = append(groups, f.bones(bearers))
	}
	return groups
}

// An Overlap is a shared bone that reaches an ancestor through several of its parents.
type Overlap struct {
	Bone, Ancestor bone.Bone
	// Paths has, for each of those parents, a shortest way from Bone up to Ancestor.
	Paths [][]bone.Bone
}

// Overlaps yields the places where the paths from a shared bone meet again.
// All below that bone overlaps there too, and is not listed. A link of weight 0
// is no path.
func (f *Frame) Overlaps() iter.Seq[Overlap] {
	return func(yield func(Overlap) bool) {
		for shared := range f.where(func(b bone.Bone) bool { return len(f.graph().Parents(uint32(b.Position()))) > 1 }) {
			for _, overlap := range overlaps(shared) {
				if !yield(overlap) {
					return
				}
			}
		}
	}
}

func overlaps(shared bone.Bone) (found []Overlap) {
	ways := map[bone.Bone][]*step{}
	for parent, weight := range shared.Parents() {
		if weight.Sign() != 0 {
			climb(&step{parent, &step{bone: shared}}, ways)
		}
	}
	byPosition := func(a, b bone.Bone) int { return cmp.Compare(a.Position(), b.Position()) }
	for _, ancestor := range slices.SortedFunc(maps.Keys(ways), byPosition) {
		arrivals := ways[ancestor]
		metBefore := slices.ContainsFunc(arrivals, func(s *step) bool { return len(ways[s.from.bone]) == len(arrivals) })
		if len(arrivals) < 2 || metBefore {
			continue
		}
		overlap := Overlap{Bone: shared, Ancestor: ancestor}
		for _, arrival := range arrivals {
			overlap.Paths = append(overlap.Paths, arrival.path())
		}
		found = append(found, overlap)
	}
	return found
}

// A step is the end of a path upward.
type step struct {
	bone bone.Bone
	from *step
}

func (s *step) path() []bone.Bone {
	if s == nil {
		return nil
	}
	return append(s.from.path(), s.bone)
}

// climb adds to ways a shortest path through the first step to each ancestor.
func climb(first *step, ways map[bone.Bone][]*step) {
	seen := map[bone.Bone]bool{}
	for waiting := []*step{first}; len(waiting) > 0; waiting = waiting[1:] {
		here := waiting[0]
		ways[here.bone] = append(ways[here.bone], here)
		for parent, weight := range here.bone.Parents() {
			if weight.Sign() != 0 && !seen[parent] {
				seen[parent], waiting = true, append(waiting, &step{parent, here})
			}
		}
	}
}
