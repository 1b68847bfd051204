// Package rollup turns facts into every subtotal.
//
// # A rollup in four steps
//
// Build a frame for each dimension, put the frames in a space, say how rows
// become facts, and run an aggregator over them:
//
//	geo, err := factory.FromParents("geo", places, func(p Place) factory.Link {
//		return factory.Link{ID: p.Code, Parent: p.In}
//	})
//	space, err := skeleton.NewSpace(geo, sector)
//	facts := factory.Facts(space, sales, func(s Sale) ([]string, int64) {
//		return []string{s.Town, s.Sector}, s.Cents
//	})
//	totals, err := rollup.Run(ctx, facts, rollup.Sum[int64](), rollup.Options{})
//	for key, cents := range totals.All() {
//		fmt.Println(key, cents)
//	}
//
// A fact counts in its own cell and in every cell above it, in any mix of
// dimensions. Only cells that have facts are in the result. There can be far more
// of those than facts: [Estimate] tells beforehand, and [Options.Targets] asks
// for just some.
//
// # What to work out
//
// An [Aggregator] says what becomes of a cell's values. [Sum], [SumDecimal],
// [Min] and [Max] are ready made. [Merge] rolls up any type two values at a
// time, about as fast, and [MergeInPlace] rolls up pointers. Where a frame has
// weights, these two need [Aggregator.Weigh] or [Aggregator.IgnoreWeights].
// [Group] hands a function all of a cell's values, for what cannot be merged, such
// as a median. [Detail] shows what each cell is made of.
//
// # How to get the cells
//
// [Run] returns a sorted [Result] with look-up. [Stream] yields the same cells
// without holding them. A [Live] cube takes facts from many goroutines while
// others read it.
package rollup
