package members

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// IsDated reports whether a fact's date decides along which links it counts.
func (d *Dimension) IsDated() bool { return d.IsDeclared() && d.Hierarchy.IsDated() }

// DateBy gives a dated hierarchy without a Date the column of the one calendar among some dimensions.
func (s *Spec) DateBy(all []Spec) error {
	if s.Hierarchy == nil || !s.Hierarchy.IsDated() {
		return nil
	}
	var columns []string
	for _, other := range all {
		isCalendar := len(other.Shape.Calendar) > 0 || other.Hierarchy != nil && other.Hierarchy.Naming().Dates
		if isCalendar && (s.Date == "" || s.Date == other.Columns[0]) {
			columns = append(columns, other.Columns[0])
			s.periods = other.Shape.Periods()
		}
	}
	switch columns = slices.Compact(columns); {
	case s.Date != "":
	case len(columns) == 1:
		s.Date = columns[0]
	default:
		return s.At.Errorf("dimension %s: %w", s.Name,
			advice.Errorf("its links are dated, and there is not just one calendar to date the facts; name their column with %v", advice.Key("date")))
	}
	return nil
}

// MemberOn is [Dimension.MemberOf] for a fact of some date.
func (d *Dimension) MemberOn(value, date string) (Member, bool) {
	m, ok := d.MemberOf([]string{value})
	day := d.dayOf(date)
	if !ok || day == undated {
		return m, ok
	}
	dated := d.onDay(m, day)
	return dated.Member, dated.noID == 0
}

const undated = calendar.FirstDay - 1

// dayOf returns the day of a fact, which for a month or another period is its last.
func (d *Dimension) dayOf(date string) calendar.Day {
	days, _, ok := d.periods.ParseDate(date)
	if !ok {
		return undated
	}
	return days.Last
}

// onDay returns a member's stretch, or what becomes of a fact that has no way up to a root.
func (d *Dimension) onDay(m Member, day calendar.Day) match {
	stretch := d.declared.StretchOn(m.Code, day)
	switch {
	case stretch.Rooted:
		m.Code = stretch.Code
		return match{Member: m}
	case d.Unknown == Drop:
		return match{noID: droppedID}
	case d.Unknown == Keep:
		code, _ := d.declared.Find(graph.Unknown, false)
		return d.declaredMember(code)
	}
	return match{noID: None}
}

// A dater moves the ids that an encoder gives from members to their stretches.
type dater struct {
	need    int
	workers []dateWorker
}

type dateWorker struct {
	dates source.Texts
	days  source.Memo[calendar.Day]
	// The stretches of the members so far lie end to end, so that a fact's is found in the cache.
	stretches []datedID
	ofMember  []stretchList // by id
}

// A datedID is that of a stretch, plus 1. It is 0 until a fact falls there.
type datedID struct {
	from calendar.Day
	id   uint32
}

// A stretchList has no stretches for a reported total, which is compared with all of its member.
type stretchList struct{ first, count uint32 }

func (d *Dimension) newDater(p *pass.Pass) *dater {
	if !d.IsDated() {
		return nil
	}
	need := p.Request.Need(d.Date, source.Date)
	p.NeedDays(need)
	return &dater{need: need, workers: make([]dateWorker, p.Workers())}
}

// read returns the dates of the picked rows, and the day of each of their codes.
func (t *dater) read(c *pass.Cursor, rows source.Rows, d *Dimension) (source.Texts, []calendar.Day) {
	w := &t.workers[c.Worker]
	w.dates = c.Batch.Texts(t.need, rows)
	return w.dates, w.days.Table(w.dates.Dict, func(code uint32) calendar.Day {
		if w.dates.Dict.Fault(code) != nil {
			return undated
		}
		return d.dayOf(w.dates.Dict.Text(code))
	})
}

// date replaces the ids of the picked rows, and returns their flags.
func (e *Encoder) date(c *pass.Cursor, rows source.Rows, ids []uint32) (flags uint32) {
	w := &e.dater.workers[c.Worker]
	dates, days := e.dater.read(c, rows, e.Dimension)
	known := e.Known()
	for id := len(w.ofMember); id < known.Len(); id++ {
		w.list(e.Dimension, known.At(uint32(id)))
	}
	for i, id := range ids {
		id &^= doubtful
		switch day := days[dates.Codes[i]]; {
		case id >= None || w.ofMember[id].count == 0:
		case day == undated:
			ids[i] = None | doubtful
		default:
			stretch := w.find(w.ofMember[id], day)
			if stretch.id == 0 {
				stretch.id = e.idOn(c.Worker, known.At(id), day) + 1
			}
			ids[i] = stretch.id - 1
		}
		flags |= ids[i]
	}
	return flags
}

// list adds the stretches of the member with the next id.
func (w *dateWorker) list(d *Dimension, m Member) {
	first := len(w.stretches)
	if !d.Drops(m) {
		for _, stretch := range d.declared.Stretches(m.Code) {
			w.stretches = append(w.stretches, datedID{from: stretch.From})
		}
	}
	w.ofMember = append(w.ofMember, stretchList{uint32(first), uint32(len(w.stretches) - first)})
}

// find is a binary search without a branch on the day, which could not be foreseen.
func (w *dateWorker) find(in stretchList, day calendar.Day) *datedID {
	at := in.first
	for left := in.count; left > 1; left -= left / 2 {
		at += left / 2 & -uint32(mem.Bit(w.stretches[at+left/2].from <= day))
	}
	return &w.stretches[at]
}

func (e *Encoder) idOn(worker int, m Member, day calendar.Day) uint32 {
	w := &e.workers[worker]
	w.pending = append(w.pending, e.onDay(m, day))
	return e.number(w, nil)[0]
}

// dateFault says why a picked row that names a member has no id.
func (e *Encoder) dateFault(worker, picked int, m Member) error {
	dates := e.dater.workers[worker].dates
	date, member := dates.Dict.Text(dates.Codes[picked]), e.declared.ID(m.Code)
	if err := dates.Dict.Fault(dates.Codes[picked]); err != nil {
		return err
	}
	if date == "" {
		return fmt.Errorf("column %s is empty, but the links of %s are dated, so each fact needs a date", text.Quote(e.Date), e.Name)
	}
	return e.fault(member, fmt.Sprintf("has no way up to a root of %s on %v", e.Name, e.dayOf(date)),
		"; correct the dates of its links, or else unknown: drop leaves such facts out, and unknown: keep gathers them")
}
