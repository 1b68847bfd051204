package query

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A feed takes the facts that some tables want from each batch into their folds.
type feed struct {
	scan *scan
	// sieves are the tables' filters. A fact must pass one of them.
	sieves []*sieve
	// setsAside keeps the reported totals that a dimension drops, for a check.
	setsAside bool
	// dimensions are those that judge the facts: all declared ones, and the tables' own.
	dimensions []*dimension
	folds      []*fold
	feeders    []feeder // by worker
}

// A feeder is the memory in which one worker feeds a batch.
type feeder struct {
	ids      map[key][]uint32
	values   map[*input]*state.Numbers
	verdicts []verdict
	doubts   []source.Fault // by the batch's rows: problems, if those rows stay
	rows     []uint32
	chunk    cube.Chunk
	picked   cube.Chunk
	entries  []uint32
}

// A verdict is what becomes of a fact. Of several, the last in this list holds.
type verdict uint8

const (
	counts verdict = iota
	setAside
	dropped
)

// A key gives each fact an id, by which it is folded.
type key interface {
	// read returns the picked rows' ids, which are valid for this batch and feed.
	// A row that takes no part in the key's folds has [cube.Omitted].
	read(r *reader, rows source.Rows) (ids []uint32, omits bool)
	columns() []string
	// seal follows the last read.
	seal()
}

// feedFor returns the feed of the facts that pass these filters.
func (s *scan) feedFor(where []Filter, setsAside bool) (*feed, error) {
	for _, f := range s.feeds {
		if len(f.sieves) == 1 && f.sieves[0].is(where) && f.setsAside == setsAside {
			return f, nil
		}
	}
	sieve, err := s.newSieve(where)
	if err != nil {
		return nil, err
	}
	f := s.newFeed(sieve)
	f.setsAside = setsAside
	return f, nil
}

func (s *scan) newFeed(sieves ...*sieve) *feed {
	f := &feed{scan: s, sieves: sieves, dimensions: slices.Clone(s.dimensions[:s.declared]), feeders: make([]feeder, s.options.Threads)}
	s.feeds = append(s.feeds, f)
	return f
}

func (f *feed) start() {
	for _, fold := range f.folds {
		fold.start(f.scan.run)
		for _, k := range fold.keys {
			if d, ok := k.(*dimension); ok && !slices.Contains(f.dimensions, d) {
				f.dimensions = append(f.dimensions, d)
			}
		}
	}
	for i := range f.feeders {
		f.feeders[i].ids, f.feeders[i].values = map[key][]uint32{}, map[*input]*state.Numbers{}
	}
}

func (f *feed) finish() error {
	var err error
	for _, fold := range f.folds {
		err = errors.Join(err, fold.cells.Finish())
	}
	for _, sieve := range f.sieves {
		if err == nil {
			err = f.scan.tolerate(sieve.slip())
		}
	}
	return err
}

func (f *feed) fold(r *reader) error {
	w := &f.feeders[r.worker]
	rows := f.pick(r)
	clear(w.values)
	for _, fold := range f.folds {
		if err := fold.add(r, rows, w); err != nil {
			return err
		}
	}
	return nil
}

// pick returns the rows that stay, with their ids in the worker's feeder, and
// notes the problems of those that no filter and no dimension excuses.
func (f *feed) pick(r *reader) source.Rows {
	w := &f.feeders[r.worker]
	clear(w.ids)
	w.doubts, w.verdicts = w.doubts[:0], w.verdicts[:0]
	rows := f.sift(r, w)
	if batch, ok := r.batch.(faultyBatch); ok {
		var first []source.Fault // they know more than the faults of columns
		for _, fault := range batch.Faults(rows) {
			first = append(first, source.Fault{Row: rowAt(rows, fault.Row), Err: fault.Err})
		}
		w.doubts = slices.Insert(w.doubts, 0, first...)
	}
	for _, d := range f.dimensions {
		ids, troubled := d.encode(r, rows)
		if w.ids[d] = ids; troubled {
			if len(w.verdicts) == 0 {
				w.verdicts = mem.Sized(w.verdicts, len(ids))
				clear(w.verdicts)
			}
			w.doubts = d.judge(r, rows, ids, f.setsAside, w.verdicts, w.doubts)
		}
	}
	for _, doubt := range w.doubts {
		at, picked := doubt.Row, true
		if rows != nil {
			at, picked = slices.BinarySearch(rows, uint32(doubt.Row))
		}
		if picked && (len(w.verdicts) == 0 || w.verdicts[at] == counts) {
			r.faults = append(r.faults, fault{Fault: doubt})
		}
	}
	if len(w.verdicts) > 0 {
		rows = f.without(w, rows, func(i int) bool { return w.verdicts[i] == dropped })
	}
	for _, d := range f.dimensions {
		d.sight(r, rows, w.ids[d])
	}
	if len(f.scan.late) > 0 {
		f.scan.suspect(r, rows, w.ids)
	}
	for i := 0; i < len(f.dimensions) && len(w.doubts) > 0; i++ {
		ids := w.ids[f.dimensions[i]]
		rows = f.without(w, rows, func(i int) bool { return ids[i] >= noMember })
	}
	return rows
}

// sift returns the rows that pass one of the sieves.
func (f *feed) sift(r *reader, w *feeder) source.Rows {
	if len(f.sieves) == 1 {
		return f.sieves[0].sift(r, &w.doubts)
	}
	passes := make([]bool, r.batch.Len())
	for _, sieve := range f.sieves {
		rows := sieve.sift(r, &w.doubts)
		for i := range r.size(rows) {
			passes[rowAt(rows, i)] = true
		}
	}
	rows := make(source.Rows, 0, len(passes))
	for row, pass := range passes {
		if pass {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// without takes some of the picked rows out, and their ids with them.
func (f *feed) without(w *feeder, rows source.Rows, goes func(i int) bool) source.Rows {
	picked := len(w.ids[f.dimensions[0]])
	w.entries = w.entries[:0]
	for i := range picked {
		if !goes(i) {
			w.entries = append(w.entries, uint32(i))
		}
	}
	if len(w.entries) == picked {
		return rows
	}
	if rows == nil {
		rows = cube.Sequence(picked)
	}
	w.rows = mem.Gather(mem.Reserve(w.rows[:0], picked), rows, w.entries)
	for _, d := range f.dimensions {
		w.ids[d] = mem.Gather(w.ids[d], w.ids[d], w.entries)
	}
	return w.rows
}
