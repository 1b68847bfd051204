package query

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	folding "github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/source"
)

// A fold merges a feed's facts by some keys, for one table or several.
type fold struct {
	keys []key
	// trailing is the last of the keys, if that is no dimension.
	trailing key
	partials []partial
	cells    *folding.Fold
}

// A partial is an input, and how its values merge.
type partial struct {
	input *input
	op    state.Op
}

// foldFor returns a fold that has these keys and partials, and perhaps more.
func (f *feed) foldFor(keys []key, trailing key, partials []partial) *fold {
	if trailing != nil {
		keys = append(slices.Clone(keys), trailing)
	}
	for _, other := range f.folds {
		if other.trailing == trailing && includes(other.keys, keys) && (len(other.keys) == len(keys) || includes(other.partials, partials)) {
			other.partials = unite(other.partials, partials)
			return other
		}
	}
	own := &fold{keys: keys, trailing: trailing, partials: unite(nil, partials)}
	f.folds = append(f.folds, own)
	return own
}

func includes[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(one T) bool { return !slices.Contains(all, one) })
}

func unite[T comparable](all, more []T) []T {
	for _, one := range more {
		if !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

func (f *fold) start(r *run) {
	kinds := make([]cube.State, len(f.partials))
	for i, p := range f.partials {
		kinds[i] = &state.Numbers{Op: p.op}
	}
	f.cells = folding.New(len(f.keys), kinds, r.options.Threads, r.budget)
}

// add folds the picked rows. What it reads stays in the feeder for the next fold.
func (f *fold) add(r *reader, rows source.Rows, w *feeder) error {
	chunk := &w.chunk
	chunk.Codes, chunk.States, chunk.Rows = chunk.Codes[:0], chunk.States[:0], cube.Sequence(r.size(rows))
	for _, p := range f.partials {
		if w.values[p.input] == nil {
			w.values[p.input] = p.input.read(r, rows, w.values)
		}
		chunk.States = append(chunk.States, w.values[p.input])
	}
	omits := false
	chunk.Limits = chunk.Limits[:0]
	for _, k := range f.keys {
		ids, known := w.ids[k]
		if !known {
			var some bool
			ids, some = k.read(r, rows)
			omits = omits || some
		}
		if d, ok := k.(*dimension); ok && len(chunk.Limits) == len(chunk.Codes) {
			chunk.Limits = append(chunk.Limits, d.encoders[r.worker].limit)
		}
		chunk.Codes = append(chunk.Codes, ids)
	}
	if omits {
		chunk = w.omit(chunk)
	}
	if len(chunk.Rows) == 0 {
		return nil
	}
	return f.cells.Add(r.worker, chunk)
}

// omit takes out the entries whose last key says so.
func (w *feeder) omit(chunk *cube.Chunk) *cube.Chunk {
	w.entries = w.entries[:0]
	for entry, id := range chunk.Codes[len(chunk.Codes)-1] {
		if id != cube.Omitted {
			w.entries = append(w.entries, uint32(entry))
		}
	}
	w.picked.Pick(chunk, w.entries)
	return &w.picked
}

// view shows the fold by some of its keys and partials, with the given codes for each key's ids.
func (f *fold) view(keys []key, partials []partial, codes func(key) []uint32) *cube.View {
	view := &cube.View{Of: f.cells}
	for _, k := range f.keys {
		view.Codes = append(view.Codes, codes(k))
	}
	for _, k := range keys {
		view.Keys = append(view.Keys, slices.Index(f.keys, k))
	}
	for _, p := range partials {
		view.States = append(view.States, slices.Index(f.partials, p))
	}
	return view
}
