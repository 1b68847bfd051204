package scan

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A feeder is a [Feed] at work.
type feeder struct {
	*Feed
	scan      *Scan
	selectors []*where.Selector
	// encoders judge the facts: those of all declared dimensions, and the tables' own.
	encoders []*members.Encoder
	folders  []*folder
	workers  []feedWorker
}

// A feedWorker is the memory in which one worker feeds a batch.
type feedWorker struct {
	members.Judgement
	rows    []uint32
	ids     [][]uint32 // by encoder, for the picked rows
	values  measure.Cache
	chunk   cube.Chunk
	picked  cube.Chunk
	entries []uint32
}

func (s *Scan) startFeed(feed *Feed) (*feeder, error) {
	f := &feeder{Feed: feed, scan: s, encoders: slices.Clone(s.encoders[:len(s.Declared)]), workers: make([]feedWorker, s.Workers)}
	for _, set := range feed.Filters {
		f.selectors = append(f.selectors, set.Selector(s.Pass))
	}
	for _, set := range feed.marks {
		set.Selector(s.Pass)
	}
	for _, planned := range feed.folds {
		started, err := f.startFold(planned)
		if err != nil {
			return nil, err
		}
		f.folders = append(f.folders, started)
	}
	for i := range f.workers {
		f.workers[i] = feedWorker{ids: make([][]uint32, len(f.encoders)), values: measure.Cache{}}
		f.workers[i].SetsAside = feed.setsAside
		f.workers[i].Uncounted = feed.side
	}
	return f, nil
}

func (f *feeder) feed(c *pass.Cursor) error {
	w := &f.workers[c.Worker]
	if f.lenient {
		defer c.Forgive(c.Refused())
	}
	rows := f.pick(c)
	clear(w.values)
	f.scan.fractions.check(f.scan.Pass, c, rows, w.values)
	for _, folder := range f.folders {
		if err := folder.add(c, rows, w); err != nil {
			return err
		}
	}
	if observer := f.scan.Observer; observer != nil {
		observer.Fed(c, Fed{f.Feed, rows, f.encoders, w.ids, f.scan.Pass, w.values})
	}
	return nil
}

func (f *feeder) finish() error {
	var err error
	for _, folder := range f.folders {
		err = errors.Join(err, folder.cells.Finish())
	}
	return err
}

// pick returns the rows that stay, with their ids in the worker's memory, and
// refuses those whose problems no filter and no dimension excuses.
func (f *feeder) pick(c *pass.Cursor) source.Rows {
	w := &f.workers[c.Worker]
	w.Doubts = w.Doubts[:0]
	w.Verdicts = w.Verdicts[:0]
	rows := f.filter(c, w)
	f.mark(c, w)
	w.doubtRows(c, rows)
	f.encode(c, rows, w)
	w.Close()
	w.refuseDoubts(c, rows)
	if len(w.Verdicts) > 0 {
		rows = w.without(rows, func(i int) bool { return w.Verdicts[i] == members.Dropped })
	}
	if !f.side {
		f.noteMembers(c, rows, w)
	}
	// A refused fact has no member to be folded under, should the run go on to find more problems.
	for e := 0; e < len(w.ids) && len(w.Doubts) > 0; e++ {
		ids := w.ids[e]
		rows = w.without(rows, func(i int) bool { return ids[i] >= members.None })
	}
	return rows
}

// filter returns the rows that pass one of the sets.
func (f *feeder) filter(c *pass.Cursor, w *feedWorker) source.Rows {
	if len(f.selectors) == 1 {
		return f.selectors[0].Select(c, &w.Doubts)
	}
	passes := make([]bool, c.Batch.Len())
	for _, selector := range f.selectors {
		rows := selector.Select(c, &w.Doubts)
		for i := range c.Size(rows) {
			passes[sourcekit.RowAt(rows, i)] = true
		}
	}
	rows := make(source.Rows, 0, len(passes))
	for row, passed := range passes {
		if passed {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// doubtRows puts the faults of whole rows first, since they know more than those of columns.
func (w *feedWorker) doubtRows(c *pass.Cursor, rows source.Rows) {
	var first []source.Fault
	for _, fault := range source.RowFaults(c.Batch, rows) {
		first = append(first, source.Fault{Row: sourcekit.RowAt(rows, fault.Row), Err: fault.Err})
	}
	w.Doubts = slices.Insert(w.Doubts, 0, first...)
}

func (f *feeder) encode(c *pass.Cursor, rows source.Rows, w *feedWorker) {
	for i, e := range f.encoders {
		ids, inDoubt := f.readMembers(e, c, rows)
		w.ids[i] = ids
		if !inDoubt {
			continue
		}
		if len(w.Verdicts) == 0 {
			w.Verdicts = mem.Zeroed(w.Verdicts, len(ids))
		}
		e.Judge(c, rows, ids, &w.Judgement)
	}
}

// refuseDoubts makes errors of the doubts about rows that count.
func (w *feedWorker) refuseDoubts(c *pass.Cursor, rows source.Rows) {
	for _, doubt := range w.Doubts {
		at, picked := doubt.Row, true
		if rows != nil {
			at, picked = slices.BinarySearch(rows, uint32(doubt.Row))
		}
		if picked && (len(w.Verdicts) == 0 || w.Verdicts[at] <= members.Reported) {
			c.Refuse(doubt)
		}
	}
}

func (f *feeder) noteMembers(c *pass.Cursor, rows source.Rows, w *feedWorker) {
	var deferred [][]uint32
	for i, e := range f.encoders {
		e.Keep(c, rows, w.ids[i])
		if e.DefersTotals() {
			deferred = append(deferred, w.ids[i])
		}
	}
	if deferred != nil {
		f.scan.deferred.Group(c, rows, deferred)
	}
}

// without takes some of the picked rows out, and their ids with them.
func (w *feedWorker) without(rows source.Rows, goes func(i int) bool) source.Rows {
	picked := len(w.ids[0])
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
	for i, ids := range w.ids {
		w.ids[i] = mem.Gather(ids, ids, w.entries)
	}
	return w.rows
}
