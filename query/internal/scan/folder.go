package scan

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A folder is a [Fold] at work.
type folder struct {
	keys   []foldKey
	inputs []*measure.Reader
	cells  *fold.Fold
}

type foldKey struct {
	pass.KeyReader
	// encoder is set for a dimension, whose ids the feeder has already, at this position.
	encoder  *members.Encoder
	position int
	// wanted, if set, may say which ids are worth folding. It is asked once a batch has been encoded.
	wanted func() cube.Bitset
}

func (f *feeder) startFold(planned *Fold) (*folder, error) {
	s, started := f.scan, &folder{}
	for _, k := range planned.Keys {
		reader, err := s.startKey(k)
		if err != nil {
			return nil, err
		}
		key := foldKey{KeyReader: reader}
		if d, ok := k.(*members.Dimension); ok {
			key.encoder = d.Encoder(s.Pass)
			f.encoders = Union(f.encoders, key.encoder)
			key.position = slices.Index(f.encoders, key.encoder)
		}
		started.keys = append(started.keys, key)
	}
	var kinds []cube.State
	for _, p := range planned.Partials {
		started.inputs = append(started.inputs, p.Input.Reader(s.Pass))
		kinds = append(kinds, state.New(p.Op))
	}
	started.cells = fold.New(len(planned.Keys), kinds, s.Workers, s.Budget)
	s.cells[planned] = started.cells
	return started, nil
}

// add folds the picked rows. The values that it reads stay with the worker for the next fold.
func (f *folder) add(c *pass.Cursor, rows source.Rows, w *feedWorker) error {
	chunk := &w.chunk
	*chunk = cube.Chunk{Rows: cube.Sequence(c.Size(rows)), Codes: chunk.Codes[:0], States: chunk.States[:0], Limits: chunk.Limits[:0]}
	for _, in := range f.inputs {
		chunk.States = append(chunk.States, in.Read(c, rows, w.values))
	}
	omits := false
	for _, k := range f.keys {
		if k.encoder == nil {
			ids, some := k.Read(c, rows)
			chunk.Codes = append(chunk.Codes, ids)
			omits = omits || some
			continue
		}
		if len(chunk.Limits) == len(chunk.Codes) {
			chunk.Limits = append(chunk.Limits, k.encoder.Limit(c.Worker))
		}
		chunk.Codes = append(chunk.Codes, w.ids[k.position])
	}
	if omits {
		chunk = w.omit(chunk)
	}
	if len(chunk.Rows) == 0 {
		return nil
	}
	return f.cells.Add(c.Worker, f.onlyWanted(chunk, w))
}

// Narrow lets a fold do without the facts that reach none of a selection's members, where
// the encoder can tell them cheaply. See [members.Encoder.Reaching].
func (s *Scan) Narrow(fold *Fold, d *members.Dimension, selection members.Selection, onlyLeaves bool) {
	for _, f := range s.feeders {
		if at := slices.Index(f.folds, fold); at >= 0 {
			key := &f.folders[at].keys[slices.Index(fold.Keys, pass.Key(d))]
			key.wanted = sync.OnceValue(func() cube.Bitset { return key.encoder.Reaching(selection, onlyLeaves) })
		}
	}
}

// onlyWanted goes by the first key that can tell. A chunk that ends up empty still shows the fold its kinds of values.
func (f *folder) onlyWanted(chunk *cube.Chunk, w *feedWorker) *cube.Chunk {
	for key, k := range f.keys {
		if k.wanted == nil || k.wanted() == nil {
			continue
		}
		wanted := k.wanted()
		w.entries = w.entries[:0]
		for entry, id := range chunk.Codes[key] {
			if wanted.Has(id) {
				w.entries = append(w.entries, uint32(entry))
			}
		}
		w.picked.Pick(chunk, w.entries)
		return &w.picked
	}
	return chunk
}

// omit takes out the entries whose last key says so.
func (w *feedWorker) omit(chunk *cube.Chunk) *cube.Chunk {
	w.entries = w.entries[:0]
	for entry, id := range chunk.Codes[len(chunk.Codes)-1] {
		if id != cube.Omitted {
			w.entries = append(w.entries, uint32(entry))
		}
	}
	w.picked.Pick(chunk, w.entries)
	return &w.picked
}

// recode lets each [pass.Recoder] replace the cells of its folds.
func (s *Scan) recode(ctx context.Context) error {
	for key, reader := range s.keys {
		recoder, ok := reader.(pass.Recoder)
		if !ok {
			continue
		}
		var folds []*Fold
		var cells []cube.Cells
		var keys []int
		for f, own := range s.cells {
			if f.trailing == key {
				folds = append(folds, f)
				cells = append(cells, own)
				keys = append(keys, len(f.Keys))
			}
		}
		recoded, err := recoder.Recode(ctx, cells, keys)
		if err != nil {
			return err
		}
		for i, own := range recoded {
			s.cells[folds[i]] = own
		}
	}
	return nil
}

// BaseCells returns what a fold holds, by its keys' ids.
func (s *Scan) BaseCells(f *Fold) cube.Cells { return s.cells[f] }

// View shows a fold by some of its keys and partials. Codes gives the code of each
// of a key's ids, or nil to keep them.
func (s *Scan) View(f *Fold, keys []pass.Key, partials []measure.Partial, codes func(pass.Key) []uint32) *cube.View {
	view := &cube.View{Of: s.cells[f]}
	for _, k := range f.Keys {
		view.Codes = append(view.Codes, codes(k))
	}
	for _, k := range keys {
		view.Keys = append(view.Keys, slices.Index(f.Keys, k))
	}
	inFold := positions(f.Partials)
	for _, p := range partials {
		view.States = append(view.States, inFold[p]-1)
	}
	return view
}
