package load

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/source"
)

// branches are the rows of one batch, up to its first fault.
type branches struct {
	start  source.Place
	lines  []uint32
	levels [][]uint32
}

// row writes the numbers of one row's ids.
func (b *branches) row(row int, ids []uint32) {
	for level, column := range b.levels {
		ids[level] = column[row]
	}
}

// ReadLevels adds a branch under the root for each row. The columns go from the widest level down.
// All workers number the ids, and then one links them in the order of the rows.
func (h *Hierarchy) ReadLevels(ctx context.Context, rows source.Source, root string, columns []string) error {
	request := source.Request{Workers: parallel.Workers(h.Workers)}
	for _, column := range columns {
		request.Needs = append(request.Needs, source.Need{Column: column})
	}
	readers := slices.Repeat([]levelReader{{reader: reader{links: &h.list.Links}}}, request.Workers)
	failure := rows.Scan(ctx, request, func(worker int, batch source.Batch) error {
		return readers[worker].read(batch, len(columns))
	})
	var all []branches
	for i := range readers {
		all = append(all, readers[i].branches...)
	}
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

// A levelReader is one worker's.
type levelReader struct {
	reader
	branches []branches
	// rows counts those that were kept, and highest is the greatest number of an id in them.
	rows    int
	highest uint32
	// seen has the rows since these began to outnumber the ids.
	seen dictionary.Table
}

func (r *levelReader) read(batch source.Batch, levels int) error {
	if batch.Len() == 0 {
		return nil
	}
	r.begin(batch)
	b := branches{start: batch.Place(0)}
	for level := range levels {
		ids := r.ids(batch, level)
		b.levels = append(b.levels, ids)
		r.highest = max(r.highest, slices.Max(ids))
	}
	b.lines = linesOf(batch)[:r.fault.Row]
	if r.rows > 2*int(r.highest) {
		b = r.withoutRepeats(b)
	}
	r.rows += len(b.lines)
	r.branches = append(r.branches, b)
	if r.fault.Err != nil {
		return blame(batch.Place(r.fault.Row), r.fault.Err)
	}
	return nil
}

// withoutRepeats keeps the memory in step with the members where the rows are those of many facts.
func (r *levelReader) withoutRepeats(b branches) branches {
	var kept []uint32
	ids := make([]uint32, len(b.levels))
	for row := range b.lines {
		b.row(row, ids)
		if _, isNew := r.seen.Add(mem.Bytes(ids)); isNew {
			kept = append(kept, uint32(row))
		}
	}
	for level, column := range b.levels {
		b.levels[level] = mem.Gather(nil, column, kept)
	}
	b.lines = mem.Gather(nil, b.lines, kept)
	return b
}

func (h *Hierarchy) addBranches(root string, b branches) error {
	add := h.list.AddBranch
	if h.Namesakes {
		add = h.list.AddBranchWithNamesakes
	}
	at, top, numbers := h.origin(b.start), h.list.NumberOf(root), make([]uint32, len(b.levels))
	for row, line := range b.lines {
		b.row(row, numbers)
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
