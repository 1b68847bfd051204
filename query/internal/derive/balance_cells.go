package derive

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// Whether a report counts in a window is the same in every cell. So a balance is settled on the
// base cells: each goes to the windows in which its report counts, and most go to none.
// What is left is a plain sum, with the windows for an axis.

// uses say in which windows each report counts.
type uses struct {
	windows []uint32 // the codes of those that are wanted, in order
	// The stretches of a report are positions in windows. They start at starts[report].
	stretches []stretch
	starts    []uint32
}

func (r *route) usesOfReports(axis *windowAxis) *uses {
	all, u := r.reports, &uses{}
	var found []stretch
	var reportOf []uint32
	latest := slices.Repeat([]uint32{absent}, all.count) // in found
	l := ledger{reports: all}
	for number, w := range r.windows {
		if !axis.Wanted[axis.codeOf[number]] {
			continue
		}
		at := uint32(len(u.windows))
		u.windows = append(u.windows, axis.codeOf[number])
		for _, report := range l.countingIn(w, all.starts[number]) {
			if latest[report] == absent || found[latest[report]].to != at {
				latest[report] = uint32(len(found))
				found = append(found, stretch{at, at})
				reportOf = append(reportOf, report)
			}
			found[latest[report]].to++
		}
	}
	order := make([]uint32, len(found))
	u.starts = append([]uint32{0}, radix.Order(order, reportOf, all.count)...)
	for _, i := range order {
		u.stretches = append(u.stretches, found[i])
	}
	return u
}

// A ledger finds the reports that count in one window after another.
type ledger struct {
	*reports
	// open are those up to the last window's end that no later report had replaced by then.
	open []uint32
	end  int
	last calendar.Day
}

func (l *ledger) countingIn(w window, starts []calendar.Day) []uint32 {
	if w.days == nil || l.count == 0 {
		return nil
	}
	days := w.days.Span()
	// Only a carried balance reaches back past the period, and it keeps what it has seen.
	if l.clock.Stale != members.Carry || days.Last < l.last {
		l.open, l.end = l.open[:0], 0
	}
	if l.clock.Stale != members.Carry {
		l.end = l.endingBy(max(days.First, slices.Min(starts)) - 1)
	}
	l.last = days.Last
	for end := l.endingBy(days.Last); l.end < end; l.end++ {
		l.open = append(l.open, uint32(l.end))
	}
	l.open = slices.DeleteFunc(l.open, func(report uint32) bool { return !l.counts(report, w, starts) })
	return l.open
}

// foldByWindow takes base cells with that many keys, of which the last is a report. It
// returns them with a window in its place.
func (w *work) foldByWindow(base cube.Cells, keys int, u *uses, budget *cube.Budget) (*fold.Fold, error) {
	readers := make([]spreader, cube.Readers(base, w.Scan.Workers))
	folded := fold.New(keys, base.Blank(), len(readers), budget)
	err := cube.EachAtOnce(w.ctx, base, len(readers), func(reader int, chunk *cube.Chunk) error {
		return readers[reader].spread(chunk, u, func(some *cube.Chunk) error { return folded.Add(reader, some) })
	})
	if err == nil {
		err = folded.Finish()
	}
	return folded, err
}

// A spreader has entries of a chunk on their way to windows.
type spreader struct {
	entries, windows []uint32
	picked           cube.Chunk
}

func (s *spreader) spread(chunk *cube.Chunk, u *uses, visit func(*cube.Chunk) error) error {
	for entry, report := range chunk.Codes[len(chunk.Codes)-1] {
		for _, some := range u.stretches[u.starts[report]:u.starts[report+1]] {
			for _, window := range u.windows[some.from:some.to] {
				s.entries = append(s.entries, uint32(entry))
				s.windows = append(s.windows, window)
			}
		}
		if len(s.entries) < cube.ChunkSize {
			continue
		}
		if err := s.flush(chunk, visit); err != nil {
			return err
		}
	}
	return s.flush(chunk, visit)
}

func (s *spreader) flush(from *cube.Chunk, visit func(*cube.Chunk) error) (err error) {
	for first := 0; first < len(s.entries) && err == nil; first += cube.ChunkSize {
		s.picked.Pick(from, s.entries[first:min(first+cube.ChunkSize, len(s.entries))])
		copy(s.picked.Codes[len(from.Codes)-1], s.windows[first:])
		err = visit(&s.picked)
	}
	s.entries, s.windows = s.entries[:0], s.windows[:0]
	return err
}
