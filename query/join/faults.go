package join

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

const unmatchedAdvice = "; say unmatched: drop to leave such facts out, or unmatched: keep to count them with empty columns"

// errUnmatched is the fault in the columns of a lost row, which serves all facts.
// [batch.Faults] tells more.
var errUnmatched = errors.New("the fact has no match in a joined table" + unmatchedAdvice)

// A toldError says more than errUnmatched, and stands in for it.
type toldError struct{ error }

func (e toldError) Unwrap() []error { return []error{e.error, errUnmatched} }

// checkKeys refuses a joined table whose keys cannot be read, or repeat where they must not.
func (p *plan) checkKeys(ctx context.Context, m *relation) error {
	for _, other := range p.relations {
		for _, l := range other.links {
			for _, r := range l {
				if r.relation == m && len(r.column().faults) > 0 {
					return r.column().faults[0].Err
				}
			}
		}
	}
	if m.Many {
		return nil
	}
	key := m.lookupKey()
	x, err := newCompound(ctx, p.workers(), columnsOf(key))
	if err != nil || !x.repeats {
		return err
	}
	firsts := make([]uint32, x.size) // by group, counting from 1
	for row, group := range x.groups {
		switch {
		case group >= x.size:
		case firsts[group] == 0:
			firsts[group] = uint32(row + 1)
		case p.request.Skip == nil:
			return m.repeatedKey(key, row, int(firsts[group]-1))
		default: // whoever takes malformed rows is listing all problems
			p.problems = append(p.problems, *m.repeatedKey(key, row, int(firsts[group]-1)))
		}
	}
	return nil
}

func (m *relation) repeatedKey(key []ref, row, first int) *source.Error {
	problem := keyError(key, func(r ref) string { return r.textAt(uint32(row)) }, "is a key of the join "+text.Quote(m.Name)+" twice")
	problem.Advice = func() string {
		return fmt.Sprintf(" (first at %s), which would count its facts twice; remove one, or say many: true", m.table.place(first))
	}
	return &source.Error{Place: m.table.place(row), Err: problem}
}

func (r ref) textAt(row uint32) string {
	return textOf(r.column().lexicon, r.column().keys.keyAt(int(row)))
}

func keyError(key []ref, value func(ref) string, problem string) *source.ValueError {
	var names, values []string
	for _, r := range key {
		names, values = append(names, r.String()), append(values, value(r))
	}
	return &source.ValueError{Column: strings.Join(names, ", "), Value: strings.Join(values, ", "), Problem: problem}
}

// findLost reads at once what errors would need of the driver's batch, because to
// read it later would spoil columns that the batch has given out.
func (b *batch) findLost() {
	b.lost = b.lost[:0]
	for row := range b.length {
		if b.lacking(row) != nil {
			b.lost = append(b.lost, uint32(row))
		}
	}
	b.lostKeys = map[ref]source.Texts{}
	for _, m := range b.order {
		for _, r := range m.from {
			if r.relation == b.driver && len(b.lost) > 0 {
				texts := b.driven.Texts(r.need, compose(&b.scratch, b.at[0], b.lost))
				b.lostKeys[r] = source.Texts{Codes: slices.Clone(texts.Codes), Dict: texts.Dict}
			}
		}
	}
}

// lacking returns the first relation in which a row is lost, if any.
func (b *batch) lacking(row int) *relation {
	for _, m := range b.order {
		if b.rowOf(m, row) == m.table.lost() {
			return m
		}
	}
	return nil
}

// Faults lists the rows that are errors whichever columns are read: those of
// facts that lack a match.
func (b *batch) Faults(rows source.Rows) []source.Fault {
	b.guard.Asked()
	inherited := source.RowFaults(b.driven, compose(&b.scratch, b.at[0], rows))
	if !b.faulty {
		return inherited
	}
	var faults []source.Fault
	for i := range b.count(rows) {
		if len(inherited) > 0 && inherited[0].Row == i {
			faults, inherited = append(faults, inherited[0]), inherited[1:]
		} else if n, lost := slices.BinarySearch(b.lost, uint32(sourcekit.RowAt(rows, i))); lost {
			faults = append(faults, source.Fault{Row: i, Err: b.noMatch(n)})
		}
	}
	return faults
}

// noMatch says why the n-th lost row has no match.
func (b *batch) noMatch(n int) error {
	row := int(b.lost[n])
	m := b.lacking(row)
	var unreadable error
	var origin source.Place
	problem := keyError(m.from, func(r ref) string {
		if r.relation != b.driver {
			origin = r.relation.table.place(int(b.rowOf(r.relation, row)))
			return r.textAt(b.rowOf(r.relation, row))
		}
		texts := b.lostKeys[r]
		if err := texts.Dict.Fault(texts.Codes[n]); err != nil {
			unreadable = err
		}
		return texts.Dict.Text(texts.Codes[n])
	}, "has no match in "+m.Name)
	if unreadable != nil {
		return toldError{unreadable}
	}
	if m.isAsOf() && strings.HasSuffix(problem.Value, ", ") {
		return toldError{fmt.Errorf("column %s is empty, but the join %s needs each fact's date", text.Quote(m.AsOf.Fact), text.Quote(m.Name))}
	}
	problem.Advice = func() string { return m.adviceOn(problem.Value, origin) }
	return toldError{problem}
}

func (m *relation) adviceOn(value string, origin source.Place) string {
	advice := ""
	if origin.File != "" {
		advice = fmt.Sprintf(" (the key is from %s)", origin)
	}
	if m.isAsOf() {
		advice += " on or before that date"
	}
	if len(m.own) == 1 {
		look := filter.Look(value)
		for row := range m.table.blank() {
			if key := m.own[0].textAt(row); key != "" && filter.Look(key) == look {
				advice += fmt.Sprintf(", which has %s (keys compare as text)", text.Quote(key))
				break
			}
		}
	}
	return advice + unmatchedAdvice
}
