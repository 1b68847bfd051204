package load

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/source"
)

// branches are the rows of one batch, up to its first fault.
type branches struct {
	start  source.Place
	lines  []uint32
	levels [][]uint32
}

// ReadLevels adds a branch under the root for each row. The columns go from the widest level down.
// All workers number the ids, and then one links them in the order of the rows.
func (h *Hierarchy) ReadLevels(ctx context.Context, rows source.Source, root string, columns []string) error {
	request := source.Request{Workers: parallel.Workers(h.Workers)}
	for _, column := range columns {
		request.Needs = append(request.Needs, source.Need{Column: column})
	}
	readers, read := slices.Repeat([]reader{{links: &h.list.Links}}, request.Workers), make([][]branches, request.Workers)
	failure := rows.Scan(ctx, request, func(worker int, batch source.Batch) error {
		if batch.Len() == 0 {
			return nil
		}
		b, err := readers[worker].branches(batch, len(columns))
		read[worker] = append(read[worker], b)
		return err
	})
	all := slices.Concat(read...)
	slices.SortStableFunc(all, func(a, b branches) int { return a.start.Compare(b.start) })
	fault, isPlaced := errors.AsType[*source.Error](failure)
	if failure != nil && !isPlaced {
		return failure
	}
	for _, b := range all { // a clash before the fault is the earlier error
		if isPlaced && b.start.Compare(fault.Place) >= 0 {
			break
		}
		if err := h.addBranches(root, b); err != nil {
			return err
		}
	}
	return failure
}

func (r *reader) branches(batch source.Batch, levels int) (branches, error) {
	r.begin(batch)
	b := branches{start: batch.Place(0)}
	for level := range levels {
		b.levels = append(b.levels, r.ids(batch, level))
	}
	b.lines = linesOf(batch)[:r.fault.Row]
	if r.fault.Err != nil {
		return b, blame(batch.Place(r.fault.Row), r.fault.Err)
	}
	return b, nil
}

func (h *Hierarchy) addBranches(root string, b branches) error {
	add := h.list.AddBranch
	if h.Namesakes {
		add = h.list.AddBranchWithNamesakes
	}
	at, top, numbers := h.origin(b.start), h.list.NumberOf(root), make([]uint32, len(b.levels))
	for row, line := range b.lines {
		for level, column := range b.levels {
			numbers[level] = column[row]
		}
		at.line = line
		if h.list.AddPlainBranch(top, numbers, at) {
			continue
		}
		if clash := add(root, h.list.Names(numbers), at); clash != nil {
			place := b.start
			place.Line = int64(line)
			return h.explain(clash, place)
		}
	}
	return nil
}
