package members

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A match is what a fact's values come to: a member, or else None or droppedID.
type match struct {
	Member
	// own, if set, is an id that stands for its path.
	own  string
	noID uint32
}

func (m *match) isOther() bool { return m.noID == 0 && m.own == "" }

func (e *Encoder) matchRow(w *worker, picked int) (match, error) {
	if !slices.ContainsFunc(w.columns, func(c column) bool { return c.isSpelled }) {
		return e.matchCodes(w, func(column int) uint32 { return w.columns[column].texts.Codes[picked] })
	}
	w.values = w.values[:0]
	for i := range w.columns {
		w.values = append(w.values, w.spelled.copies.Text(w.spelled.copies.Add(w.columns[i].valueAt(picked))))
	}
	return e.matchOwn(w)
}

// matchCodes is match for an entry of each column's dictionary.
func (e *Encoder) matchCodes(w *worker, codeIn func(column int) uint32) (match, error) {
	w.values = w.values[:0]
	for i := range w.columns {
		dict, code := w.columns[i].texts.Dict, codeIn(i)
		w.values = append(w.values, dict.Text(code))
		if err := dict.Fault(code); err != nil && !e.meansPeriod(w.values[i]) {
			return match{noID: None}, err
		}
	}
	return e.matchOwn(w)
}

// matchOwn is matchValues for the worker's values. It makes no path where the id spells that,
// since each of a million would be an object for the collector to trace.
func (e *Encoder) matchOwn(w *worker) (match, error) {
	id := w.values[0]
	for _, value := range w.values[1:] {
		id = cmp.Or(id, implied.Blank) + implied.LevelJoiner + cmp.Or(value, implied.Blank)
	}
	if !e.IsDeclared() && e.Shape.IsOwnPath(id) {
		return match{own: id}, nil
	}
	return e.matchValues(w.values)
}

func (d *Dimension) matchValues(values []string) (match, error) {
	if d.IsDeclared() {
		return d.matchDeclared(values[0])
	}
	if d.Until != "" {
		if m, isPast, err := d.pastEnd(values[0]); isPast {
			return m, err
		}
	}
	return d.matchImplied(values)
}

// meansPeriod reports whether a value that is no date has a meaning all the same, as
// Total has in a calendar, and 2024/25-Q1 in a frame of periods.
func (d *Dimension) meansPeriod(value string) bool {
	if d.IsDateFrame() {
		_, ok := d.declared.Find(value, false)
		return ok
	}
	return d.IsCalendar() && d.Shape.IsTotal(value)
}

// MemberOf returns the member that a fact names with these values, if it names one.
func (d *Dimension) MemberOf(values []string) (Member, bool) {
	m, _ := d.matchValues(values)
	return m.Member, m.noID == 0
}

func (d *Dimension) matchImplied(values []string) (match, error) {
	path, isTotal, err := d.Shape.Path(values)
	switch {
	case errors.Is(err, implied.ErrCrossTotal) && d.Inner == Drop:
		return match{noID: droppedID}, nil
	case errors.Is(err, implied.ErrCrossTotal):
		return match{noID: None}, d.fault(strings.Join(values, " > "), "is a total across members", "; inner: drop leaves it out")
	case err != nil:
		return match{noID: None}, d.inColumn(err)
	}
	blank := !slices.ContainsFunc(values, func(value string) bool { return value != "" })
	return match{Member: Member{Path: path, inner: isTotal, blank: blank}}, nil
}

func (d *Dimension) matchDeclared(value string) (match, error) {
	g := d.declared
	if code, ok := g.Resolve(value, d.MatchLabel); ok {
		return d.declaredMember(code), nil
	}
	switch bearers := g.Match(value, d.MatchLabel); {
	case len(bearers) > 1:
		return match{noID: None}, d.fault(value, "is the label of several members",
			fmt.Sprintf(" (%s, %s); name them by id, or say ambiguous: all to count the fact under each",
				text.Quote(g.ID(bearers[0])), text.Quote(g.ID(bearers[1]))))
	case d.Unknown == Drop:
		return match{noID: droppedID}, nil
	case d.Unknown == Keep:
		code, _ := g.Find(graph.Unknown, false)
		return d.declaredMember(code), nil
	}
	fault := d.fault(value, "is no member of "+d.Name, "")
	fault.Advice = func() string {
		return cmp.Or(d.suggest(value), ";") + " unknown: drop leaves such facts out, and unknown: keep gathers them"
	}
	return match{noID: None}, fault
}

func (d *Dimension) declaredMember(code uint32) match {
	inner := d.hasChildren(code)
	if d.declared.Hidden(code) {
		inner = slices.ContainsFunc(d.declared.Parents(code), func(bearer graph.Edge) bool { return d.hasChildren(bearer.Member) })
	}
	// Empty values find (blank) only in a frame that was made of values.
	blank := d.declared.Naming().Respell != nil && d.declared.ID(code) == implied.Blank
	return match{Member: Member{Code: code, inner: inner, blank: blank}}
}

// hasChildren does not count (unknown), which unknown: keep puts under the first root.
func (d *Dimension) hasChildren(code uint32) bool {
	if code == 0 {
		return !d.Hierarchy.IsLeaf(0)
	}
	return !d.declared.IsLeaf(code)
}

func (d *Dimension) suggest(value string) string {
	if d.MatchLabel {
		return text.Suggest(value, d.declared.Labels())
	}
	return text.Suggest(value, d.declared.IDs())
}

func (d *Dimension) inColumn(err error) error {
	return fmt.Errorf("column %s: %w", text.Quote(d.ColumnNames()), err)
}

func (d *Dimension) fault(value, problem, advice string) *source.ValueError {
	return &source.ValueError{Column: d.ColumnNames(), Value: value, Problem: problem, Advice: func() string { return advice }}
}
