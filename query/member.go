package query

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A finding is what a fact's values come to: a member, or else one of the ids that stand for none.
type finding struct {
	member
	none uint32
}

// identify says what a fact's values come to, and why if that is noMember.
func (d *dimension) identify(values []string) (finding, error) {
	if d.isDeclared() {
		return d.identifyDeclared(values[0])
	}
	path, isTotal, err := d.shape.Path(values)
	switch {
	case errors.Is(err, implied.ErrCrossTotal) && d.Inner == Drop:
		return finding{none: unknownDrop}, nil
	case errors.Is(err, implied.ErrCrossTotal):
		return finding{none: noMember}, d.fault(strings.Join(values, " > "), "is a total across members", "; inner: drop leaves it out")
	case err != nil:
		return finding{none: noMember}, d.inColumn(err)
	}
	blank := !slices.ContainsFunc(values, func(value string) bool { return value != "" })
	return finding{member: member{path: path, inner: isTotal, blank: blank}}, nil
}

func (d *dimension) identifyDeclared(value string) (finding, error) {
	if code, ok := d.graph.Find(value, d.MatchLabel); ok {
		return d.declaredMember(code), nil
	}
	switch bearers := d.graph.Match(value, d.MatchLabel); {
	case len(bearers) > 1:
		return finding{none: noMember}, d.fault(value, "is the label of several members",
			fmt.Sprintf(" (%s, %s); name them by id, or say ambiguous: all to count the fact under each",
				text.Quote(d.graph.ID(bearers[0])), text.Quote(d.graph.ID(bearers[1]))))
	case d.Unknown == Drop:
		return finding{none: unknownDrop}, nil
	case d.Unknown == Keep:
		code, _ := d.graph.Find(graph.Unknown, false)
		return d.declaredMember(code), nil
	}
	fault := d.fault(value, "is no member of "+d.Name, "")
	fault.Advice = func() string {
		return cmp.Or(d.suggest(value), ";") + " unknown: drop leaves such facts out, and unknown: keep gathers them"
	}
	return finding{none: noMember}, fault
}

func (d *dimension) declaredMember(code uint32) finding {
	inner := d.hasChildren(code)
	if d.graph.Hidden(code) {
		inner = slices.ContainsFunc(d.graph.Parents(code), func(bearer graph.Edge) bool { return d.hasChildren(bearer.Member) })
	}
	return finding{member: member{code: code, inner: inner}}
}

// hasChildren does not count the member that gathers unknown facts under the first root.
func (d *dimension) hasChildren(code uint32) bool {
	if code == 0 {
		return !(*graph.Graph)(d.Frame).IsLeaf(0)
	}
	return !d.graph.IsLeaf(code)
}

// number appends the id of each of the worker's findings, taking the lock once for all.
func (d *dimension) number(e *encoder, ids []uint32) []uint32 {
	for i := 0; i < len(e.findings) && !d.isDeclared(); i++ {
		if f := &e.findings[i]; f.none == 0 {
			e.keys.Close(f.appendKey(e.keys.Open()))
		}
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	numbers := e.keys.AddTo(&d.idOfKey)
	for _, f := range e.findings {
		var id uint32
		switch {
		case f.none != 0:
			ids = append(ids, f.none|troubled)
			continue
		case d.isDeclared():
			d.idOfCode[f.code] = cmp.Or(d.idOfCode[f.code], uint32(len(d.members)+1))
			id = d.idOfCode[f.code] - 1
		default:
			id, numbers = numbers[0], numbers[1:]
		}
		if int(id) == len(d.members) {
			d.members = append(mem.Reserve(d.members, len(d.members)+1), f.member)
		}
		if e.limit = max(e.limit, id+1); f.blank || f.inner && d.Inner != Add {
			id |= troubled
		}
		ids = append(ids, id)
	}
	e.findings = e.findings[:0]
	return ids
}

// appendKey appends what tells a found member from the others.
func (m *member) appendKey(key []byte) []byte {
	for i, id := range m.path {
		if i == len(m.path)-1 {
			key = append(key, id...)
		} else { // a value may hold the mark that joins the steps
			key = binary.AppendUvarint(key, uint64(len(id)))
		}
	}
	key = binary.BigEndian.AppendUint16(key, uint16(len(m.path)))
	return append(key, byte(asInt(m.inner)+2*asInt(m.blank)))
}

// known returns the members so far, by id.
func (d *dimension) known() []member {
	d.lock.Lock()
	defer d.lock.Unlock()
	return d.members
}

func (d *dimension) suggest(value string) string {
	if d.MatchLabel {
		return text.Suggest(value, d.graph.Labels())
	}
	return text.Suggest(value, d.graph.IDs())
}

func (d *dimension) columnNames() string { return strings.Join(d.columns(), " > ") }

func (d *dimension) inColumn(err error) error {
	return fmt.Errorf("column %s: %w", text.Quote(d.columnNames()), err)
}

func (d *dimension) fault(value, problem, advice string) *source.ValueError {
	return &source.ValueError{Column: d.columnNames(), Value: value, Problem: problem, Advice: func() string { return advice }}
}

// innerFault is the error for a fact that names a member with children.
func (d *dimension) innerFault(m member) error {
	const advice = "; say inner: drop if the fact is a total that was worked out already, or inner: add if it is that member's own"
	switch {
	case d.isDeclared() && d.MatchLabel:
		return d.fault(d.graph.Label(m.code), "has members under it", advice)
	case d.isDeclared():
		return d.fault(d.graph.ID(m.code), "has members under it", advice)
	case len(m.path) == 0:
		return d.fault(d.shape.Root(), "stands for all members of "+d.Name, advice)
	}
	return d.fault(m.path[len(m.path)-1], "has members under it", advice)
}
