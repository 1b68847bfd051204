package parquet

import (
	"context"
	"fmt"
	"io"
	"sort"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

const (
	batchRows = 8192
	// A row group is split over several tasks only if it has more rows than this,
	// and the workers would otherwise have fewer than so many tasks each.
	leastTaskRows  = 16 * batchRows
	tasksPerWorker = 8
)

// A scan is one pass over a file.
type scan struct {
	*file
	*layout
	data    io.ReaderAt
	request source.Request
	wanted  [][]filter.Filter
	// used has the index of each column that is needed, -1 for a missing one, or a [markerIndex].
	// slots says, for each need, where in used its column is.
	used, slots []int
	currencies  *sourcekit.Currencies
	stretches   []*stretch
}

// A task is consecutive rows of one row group.
type task struct {
	// chunks has the group's chunk of each column that is used.
	chunks []chunk
	group  int
	// The rows from and to count within the group, which has so many rows before it.
	before, from, to int64
}

func newScan(f *file, data io.ReaderAt, l *layout, request source.Request) (*scan, error) {
	if err := f.options.Spelling.Validate(); err != nil {
		return nil, err
	}
	found, err := request.Locate(l.names())
	if err != nil {
		return nil, err
	}
	s := &scan{file: f, layout: l, data: data, request: request, wanted: filter.Wanted(request)}
	slotOf := map[int]int{}
	for _, index := range found {
		if c := s.column(index); c.problem != nil {
			return nil, fmt.Errorf("column %s cannot be read: %w", text.Quote(c.name), c.problem)
		}
		if _, ok := slotOf[index]; !ok {
			slotOf[index], s.used = len(s.used), append(s.used, index)
			if m := l.mixtureOf(s.column(index).name); m >= 0 {
				s.used = append(s.used, markerIndex(m))
			}
		}
		s.slots = append(s.slots, slotOf[index])
	}
	for _, origin := range l.origins {
		s.stretches = append(s.stretches, s.newStretch(origin))
	}
	return s, nil
}

func (s *scan) column(index int) *column {
	if index < -1 {
		return &s.mixtures[markerIndex(index)].marker
	}
	if index < 0 {
		return &column{constant: nullPage()}
	}
	return &s.columns[index]
}

func (s *scan) run(ctx context.Context, caches []ability.WorkerCache, visit source.Visit) error {
	s.currencies = sourcekit.WatchCurrencies(s.request)
	workers := max(1, s.request.Workers)
	tasks, rows := s.tasks(workers)
	err := parallel.Each(ctx, workers, len(tasks), func(worker, i int) error {
		return s.batchFor(s.stretchAt(tasks[i].before), &caches[worker]).walk(ctx, &tasks[i], func(b *batch) error {
			if s.request.Progress != nil {
				s.request.Progress(float64(b.rows) / float64(rows))
			}
			return visit(worker, b)
		})
	})
	if rows == 0 && s.request.Progress != nil {
		s.request.Progress(1)
	}
	return s.currencies.Check(err)
}

// tasks returns the work in the order of the file, and how many rows it covers.
func (s *scan) tasks(workers int) (tasks []task, rows int64) {
	var groups []task
	var before int64
	for i, group := range s.RowGroups {
		if group.Rows > 0 && s.mayBeWanted(&s.RowGroups[i], s.stretchAt(before)) {
			groups = append(groups, s.wholeGroup(i, before))
			rows += group.Rows
		}
		before += group.Rows
	}
	if rows < before && s.request.Skipped != nil {
		s.request.Skipped()
	}
	if rows == 0 && s.Rows > 0 {
		// One batch still has to tell the reader the scales of the columns.
		first := s.groupAt(0)
		first.to = 1
		return []task{first}, 1
	}
	most := max(leastTaskRows, rows/int64(workers*tasksPerWorker)/batchRows*batchRows)
	for _, t := range groups {
		for end := t.to; t.from < end; t.from = t.to {
			t.to = t.from + min(most, end-t.from)
			tasks = append(tasks, t)
		}
	}
	return tasks, rows
}

func (s *scan) wholeGroup(index int, before int64) task {
	group := &s.RowGroups[index]
	t := task{chunks: make([]chunk, len(s.used)), group: index, before: before, to: group.Rows}
	for slot, column := range s.used {
		if column < -1 {
			column = s.mixtures[markerIndex(column)].chunk
		}
		if column >= 0 && column < len(group.Columns) {
			t.chunks[slot].meta, t.chunks[slot].rows = &group.Columns[column].Meta, group.Rows
		}
	}
	return t
}

// groupAt is the task for the whole group that holds a row of the file.
func (s *scan) groupAt(row int64) task {
	var before int64
	for i, group := range s.RowGroups {
		if row < before+group.Rows {
			return s.wholeGroup(i, before)
		}
		before += group.Rows
	}
	return task{}
}

func (s *scan) stretchAt(row int64) *stretch {
	return s.stretches[max(0, sort.Search(len(s.stretches), func(i int) bool { return s.stretches[i].From > row })-1)]
}
