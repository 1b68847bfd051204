package where

import (
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A memberSet is some members of a dimension, and everything under them.
type memberSet struct {
	dimension *members.Dimension
	// under is by code, for declared members. Implied ones are known by the ids in
	// their paths, which leave out the root.
	under []bool
	ids   textSet
	root  bool
}

func newMemberSet(d *members.Dimension, names []string) (*memberSet, error) {
	if !d.IsDeclared() {
		ids := newTextSet(idsOf(d, names), d.Shape.Case)
		return &memberSet{dimension: d, ids: ids, root: ids.has(d.Shape.Root())}, nil
	}
	var tops []uint32
	for _, name := range names {
		codes, err := d.LookUp(d.Declared(), name)
		if err != nil {
			return nil, err
		}
		tops = append(tops, codes...)
	}
	return &memberSet{dimension: d, under: d.Declared().Descendants(tops)}, nil
}

// idsOf spells names as ids are, which have no spaces around a separator.
func idsOf(d *members.Dimension, names []string) []string {
	ids := slices.Clone(names)
	for i, name := range names {
		if name == "" || d.Shape.Separator != "" {
			ids[i] = d.IDOf(name)
		}
	}
	return ids
}

func (s *memberSet) has(m members.Member) bool {
	if s.under != nil {
		return s.under[m.Code]
	}
	return s.root || slices.ContainsFunc(m.Path, s.ids.has)
}

func (s *memberSet) hasValue(value string) bool {
	if s.dimension.IsDated() {
		name, date, _ := strings.Cut(value, formula.Separator)
		m, ok := s.dimension.MemberOn(name, date)
		return ok && s.has(m)
	}
	m, ok := memberOf(s.dimension, value)
	return ok && s.has(m)
}

// memberOf takes a value of the [formula.Tuple] of a dimension's columns.
func memberOf(d *members.Dimension, value string) (members.Member, bool) {
	return d.MemberOf(strings.SplitN(value, formula.Separator, len(d.Columns())))
}

// A memberList tests whether a fact lies under one of some members.
type memberList struct {
	*memberSet
	not bool
}

func onMembers(f Filter, d *members.Dimension) (meaning, error) {
	set, err := newMemberSet(d, f.Values)
	m := meaning{test: memberList{set, f.Not}, subject: formula.Tuple(d.Columns())}
	if d.IsDated() {
		m.subject = formula.Dated(m.subject, d.Date)
	}
	if !d.IsDeclared() && d.Shape.Case == "" {
		m.watched = slices.DeleteFunc(idsOf(d, f.Values), func(id string) bool { return id == d.Shape.Root() })
	}
	return m, err
}

func (t memberList) isPlain() bool { return false }

func (t memberList) asTest() formula.Test {
	if t.dimension.IsDateFrame() { // a value that is no date is left to the dimension
		return formula.Test{Reads: formula.Date, Holds: func(value string, _ error) (bool, error) { return t.hasValue(value), nil }}
	}
	return formula.Test{Reads: formula.Text, Holds: func(value string, fault error) (bool, error) { return t.hasValue(value), fault }}
}

func (t memberList) start(p *pass.Pass, s *Selector) {
	s.testers = append(s.testers, &memberTester{t, t.dimension.Encoder(p), make([]verdicts, p.Workers())})
}

// A memberTester judges each member of a dimension once. A fact that names no
// member passes, so that the dimension drops or refuses it.
type memberTester struct {
	memberList
	encoder *members.Encoder
	workers []verdicts
}

// verdicts are by position.
type verdicts struct {
	judged, passes []bool
	count          int // of the judged
}

func (v *verdicts) judge(position uint32, passes bool) {
	v.judged[position] = true
	v.passes[position] = passes
	v.count++
}

func (t *memberTester) narrow(c *pass.Cursor, rows source.Rows, passed []uint32, _ *[]source.Fault) []uint32 {
	positions, v := t.encoder.Positions(c, rows), &t.workers[c.Worker]
	known := t.encoder.Known()
	v.judged = append(v.judged, make([]bool, known.Len()+1-len(v.judged))...)
	v.passes = append(v.passes, make([]bool, known.Len()+1-len(v.passes))...)
	if v.count == 0 {
		v.judge(0, true)
	}
	for i := 0; i < len(positions) && v.count < len(v.judged); i++ {
		if position := positions[i]; !v.judged[position] {
			v.judge(position, t.has(known.At(position-1)) != t.not)
		}
	}
	return keep(passed, rows, positions, v.passes)
}
