// Package factory builds frames and facts from the Go values that a program has.
//
// A hierarchy that is written down somewhere becomes a frame by the way it is
// written:
//
//	each row names its parent        [FromParents]
//	each row names a child           [FromChildLinks]
//	each row lists its children      [FromChildren]
//	each row has a column per level  [FromLevels]
//
// Bones keep the order of the rows. A cycle, a mistyped parent, or two labels for
// one id is an error. An [Option] settles what may or may not be meant.
//
// A hierarchy that is implied by the facts themselves is built from their values:
//
//	web, shop               [FromLabels]
//	0111, 0112, 0121        [FromPrefixes]
//	Costs:Travel:Air        [FromPaths]
//	2024-03-31              [FromDates]
//
// These hang under one root, Total, and are sorted: by value where all siblings
// are numbers. An empty value is the bone (blank). A value that reads Total is
// refused, as it most likely is one and would count twice.
//
// [Facts] then gives each row its skeleton. All texts are trimmed, and compared in
// Unicode NFC.
package factory

import (
	"errors"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/skeleton"
)

// Facts turns rows into facts as they are read. For each row, describe names a
// bone in each dimension (see [frame.Frame.Find]) and gives the value. It may
// reuse its slice. A fact at a bone that has children counts as that bone's own.
//
// A bad row yields a [*RowError]. A rollup stops at the first, and
// [skeleton.Stream.Collect] finds them all.
func Facts[Row, T any](space *skeleton.Space, rows []Row, describe func(Row) ([]string, T)) skeleton.Stream[T] {
	return FactsSeq(space, slices.Values(rows), describe)
}

// FactsSeq is [Facts] for rows that are not all in memory.
func FactsSeq[Row, T any](space *skeleton.Space, rows iter.Seq[Row], describe func(Row) ([]string, T)) skeleton.Stream[T] {
	return func(yield func(skeleton.Keyed[T], error) bool) {
		if err := checkReader(space, rows, describe); err != nil {
			yield(skeleton.Keyed[T]{}, err)
			return
		}
		index := 0
		for row := range rows {
			names, value := describe(row)
			key, err := space.Find(names...)
			if err != nil {
				err = &RowError{index, err}
			}
			if !yield(skeleton.Keyed[T]{Key: key, Value: value}, err) {
				return
			}
			index++
		}
	}
}

func checkReader[Row, T any](space *skeleton.Space, rows iter.Seq[Row], describe func(Row) ([]string, T)) error {
	switch {
	case space == nil:
		return errors.New("the facts have no space; skeleton.NewSpace makes one")
	case rows == nil:
		return errors.New("the iterator of rows is nil")
	case describe == nil:
		return errNilFunction
	}
	return nil
}
