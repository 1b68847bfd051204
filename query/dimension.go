package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/found"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A dimension numbers the members that one scan's facts name, as they appear.
// These ids become codes of a graph when the dimension is sealed.
type dimension struct {
	Dimension
	shape found.Shape
	needs []int
	// graph is the declared one, or nil until the found members are sealed.
	graph *graph.Graph

	lock     sync.Mutex
	members  []*member // by id
	idOfCode map[uint32]uint32
	idOfPath map[pathKey]uint32

	encoders []encoder // by worker
}

// A member is what one or more spellings in the facts come to.
type member struct {
	path []string // of a found member
	code uint32   // of a declared member, or once sealed
	// inner says that the member has children, or is a word for a total, and late
	// that only sealing showed it.
	inner, late bool
	blank       bool
	// first is where a fact that stays first names a found member.
	first source.Place
	used  bool
}

type pathKey struct {
	id      string
	isTotal bool
}

// An id may have this bit, which says that its fact needs a closer look. Two such
// ids stand for no member.
const (
	troubled    = 1 << 31
	noMember    = troubled - 2 // the fact is an error
	unknownDrop = troubled - 1
)

func (d *Dimension) columns() []string {
	if len(d.Levels) > 0 {
		return d.Levels
	}
	return []string{cmp.Or(d.Column, d.Name)}
}

func newDimension(given Dimension, request *source.Request, workers int) (*dimension, error) {
	d := &dimension{
		Dimension: given,
		shape: found.Shape{
			Levels: len(given.Levels), Prefixes: given.Prefixes, Pad: given.Pad, Ragged: given.Ragged, Separator: given.Separator,
			Calendar: given.Calendar, YearStarts: given.YearStarts, Total: given.Total, Case: found.Case(given.Case),
		},
		graph:    (*graph.Graph)(given.Frame),
		idOfCode: map[uint32]uint32{}, idOfPath: map[pathKey]uint32{},
		encoders: make([]encoder, workers),
	}
	if err := errors.Join(d.shape.Validate(), d.validate()); err != nil {
		return nil, fmt.Errorf("dimension %s: %w", given.Name, err)
	}
	kind := source.Text
	if len(given.Calendar) > 0 {
		kind = source.Date
	}
	for _, column := range given.columns() {
		d.needs = append(d.needs, request.Need(column, kind))
	}
	if !d.isDeclared() {
		return d, nil
	}
	if d.Unknown == Keep {
		d.graph = d.graph.WithUnknown()
	}
	var err error
	if d.Ambiguous == All && d.MatchLabel {
		d.graph, err = d.graph.WithSharedLabels()
	}
	return d, err
}

func (d *dimension) validate() error {
	if d.isDeclared() && len(d.Levels)+len(d.Prefixes)+len(d.Separator)+len(d.Calendar) > 0 {
		return errors.New("a hierarchy does not go with levels, prefixes, separator or calendar")
	}
	for _, choice := range []struct {
		key     string
		policy  Policy
		allowed []Policy
	}{{"unknown", d.Unknown, []Policy{Drop, Keep}}, {"inner", d.Inner, []Policy{Add, Drop}}, {"ambiguous", d.Ambiguous, []Policy{All}}} {
		if choice.policy != "" && !slices.Contains(choice.allowed, choice.policy) {
			return fmt.Errorf("%s must be one of %v, not %s", choice.key, choice.allowed, text.Quote(string(choice.policy)))
		}
	}
	return nil
}

func (d *dimension) isDeclared() bool { return d.Frame != nil }

// hasWeights reports whether a table's sums depend on where it stands in this dimension.
func (d *dimension) hasWeights() bool {
	return d.isDeclared() && (d.graph.HasWeights() || d.graph.Weighted())
}

// dropsLate reports whether facts are dropped that only the sealed graph shows to
// be inner ones. Until then, every fold must keep the members apart.
func (d *dimension) dropsLate() bool {
	return d.Inner == Drop && (len(d.Prefixes) > 0 || d.Separator != "" || len(d.Calendar) > 1)
}

// resolve returns the id for a fact's values, and the error if it is noMember.
func (d *dimension) resolve(values []string) (uint32, error) {
	if d.isDeclared() {
		return d.resolveDeclared(values[0])
	}
	path, isTotal, err := d.shape.Path(values)
	switch {
	case errors.Is(err, found.ErrCrossTotal) && d.Inner == Drop:
		return unknownDrop | troubled, nil
	case errors.Is(err, found.ErrCrossTotal):
		return noMember | troubled, d.fault(strings.Join(values, " > "), "is a total across members", "; inner: drop leaves it out")
	case err != nil:
		return noMember | troubled, d.inColumn(err)
	}
	key := pathKey{isTotal: isTotal}
	if len(path) > 0 {
		key.id = path[len(path)-1]
	}
	blank := !slices.ContainsFunc(values, func(value string) bool { return value != "" })
	return intern(d, d.idOfPath, key, member{path: path, inner: isTotal, blank: blank}), nil
}

func (d *dimension) resolveDeclared(value string) (uint32, error) {
	code, ok := d.graph.Find(value, d.MatchLabel)
	if !ok {
		switch bearers := d.graph.Match(value, d.MatchLabel); {
		case len(bearers) > 1:
			return noMember | troubled, d.fault(value, "is the label of several members",
				fmt.Sprintf(" (%s, %s); name them by id, or say ambiguous: all to count the fact under each",
					text.Quote(d.graph.ID(bearers[0])), text.Quote(d.graph.ID(bearers[1]))))
		case d.Unknown == Drop:
			return unknownDrop | troubled, nil
		case d.Unknown == Keep:
			code, _ = d.graph.Find(graph.Unknown, false)
		default:
			fault := d.fault(value, "is no member of "+d.Name, "")
			fault.Advice = func() string {
				return cmp.Or(d.suggest(value), ";") + " unknown: drop leaves such facts out, and unknown: keep gathers them"
			}
			return noMember | troubled, fault
		}
	}
	inner := !d.graph.IsLeaf(code)
	if d.graph.Hidden(code) {
		inner = slices.ContainsFunc(d.graph.Parents(code), func(bearer graph.Edge) bool { return !d.graph.IsLeaf(bearer.Member) })
	}
	return intern(d, d.idOfCode, code, member{code: code, inner: inner, used: true}), nil
}

func intern[K comparable](d *dimension, ids map[K]uint32, key K, m member) uint32 {
	d.lock.Lock()
	defer d.lock.Unlock()
	id, known := ids[key]
	if !known {
		id, d.members = uint32(len(d.members)), append(d.members, new(m))
		ids[key] = id
	}
	if m.blank || m.inner && d.Inner != Add {
		return id | troubled
	}
	return id
}

// known returns the members so far, by id.
func (d *dimension) known() []*member {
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
func (d *dimension) innerFault(m *member) error {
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
