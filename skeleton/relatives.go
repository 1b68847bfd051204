package skeleton

import (
	"cmp"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
)

// Root returns the cell of the roots above each bone's first place.
func (k Skeleton) Root() Skeleton {
	for root := range k.combine(func(b bone.Bone) []bone.Bone { return b.Path()[:1] }, true) {
		return root
	}
	return k
}

// Ancestors yields, in order, every other cell whose bones are k's or above them.
func (k Skeleton) Ancestors() iter.Seq[Skeleton] {
	return k.combine(func(b bone.Bone) []bone.Bone { return together(b, b.Ancestors()) }, false)
}

// Descendants yields, in order, every other cell whose bones are k's or below them.
func (k Skeleton) Descendants() iter.Seq[Skeleton] {
	return k.combine(func(b bone.Bone) []bone.Bone { return together(b, b.Descendants()) }, false)
}

// Leaves yields, in order, the cells below k whose bones are all leaves, or k if it is one.
func (k Skeleton) Leaves() iter.Seq[Skeleton] {
	return k.combine(func(b bone.Bone) []bone.Bone { return slices.Collect(b.Leaves()) }, true)
}

func together(b bone.Bone, relatives iter.Seq[bone.Bone]) []bone.Bone {
	all := slices.AppendSeq([]bone.Bone{b}, relatives)
	slices.SortFunc(all, func(a, b bone.Bone) int { return cmp.Compare(a.Position(), b.Position()) })
	return all
}

// combine yields every way to put one of its relatives in each bone's place.
func (k Skeleton) combine(relatives func(bone.Bone) []bone.Bone, withSelf bool) iter.Seq[Skeleton] {
	return func(yield func(Skeleton) bool) {
		choices, codes := make([][]bone.Bone, k.space.Len()), make([]uint32, k.space.Len())
		for i := range choices {
			choices[i] = relatives(k.At(i))
		}
		var choose func(dimension int) bool
		choose = func(dimension int) bool {
			if dimension == len(choices) {
				cell := Skeleton{k.space, k.space.layout.Pack(codes)}
				return cell == k && !withSelf || yield(cell)
			}
			for _, b := range choices[dimension] {
				if codes[dimension] = uint32(b.Position()); !choose(dimension + 1) {
					return false
				}
			}
			return true
		}
		if k.space != nil {
			choose(0)
		}
	}
}

// Composes reports whether the facts of k count in another cell of its space.
// Every cell composes itself.
func (k Skeleton) Composes(other Skeleton) bool {
	_, err := k.WeightIn(other)
	return err == nil
}

// WeightIn returns what k's values are multiplied by in another cell's sums: the
// product of [bone.Bone.WeightIn] over the dimensions. The error is
// [bone.ErrNotUnder] if they do not count there.
func (k Skeleton) WeightIn(other Skeleton) (decimal.Decimal, error) {
	if err := k.space.Check(other); err != nil {
		return decimal.Decimal{}, err
	}
	product := decimal.New(1, 0)
	for i := range k.space.Len() {
		weight, err := k.At(i).WeightIn(other.At(i))
		if err == nil {
			product, err = graph.Times(product, weight)
		}
		if err != nil {
			return decimal.Decimal{}, err
		}
	}
	return product, nil
}
