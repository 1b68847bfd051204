package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A dimension numbers the members that one scan's facts name, as they appear.
// These ids become codes of a graph when the dimension is sealed.
type dimension struct {
	Dimension
	shape implied.Shape
	needs []int
	// graph is the declared one, or nil until the found members are sealed.
	graph *graph.Graph

	lock     sync.Mutex
	members  []member         // by id
	idOfCode []uint32         // plus 1, for declared members
	idOfKey  dictionary.Table // for found ones

	encoders []encoder // by worker
}

// A member is what one or more spellings in the facts come to.
type member struct {
	path []string // of a found member
	code uint32   // of a declared member, or once sealed
	// inner says that the member has children, or is a word for a total. Of some
	// found members, only sealing shows it.
	inner bool
	blank bool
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
		shape: implied.Shape{
			Levels: len(given.Levels), Prefixes: given.Prefixes, Pad: given.Pad, Ragged: given.Ragged, Separator: given.Separator,
			Calendar: given.Calendar, YearStarts: given.YearStarts, Total: given.Total, Case: implied.Case(given.Case),
		},
		graph:    (*graph.Graph)(given.Frame),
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
	d.MatchLabel = d.MatchLabel || d.graph.Naming().ByLabel
	if d.Unknown == Keep {
		d.graph = d.graph.WithUnknown()
	}
	if d.Ambiguous == All && d.MatchLabel {
		var err error
		if d.graph, err = d.graph.WithSharedLabels(); err != nil {
			return nil, err
		}
	}
	d.idOfCode = make([]uint32, d.graph.Len())
	return d, nil
}

func (d *dimension) validate() error {
	if d.Name == "" {
		return errors.New("it needs a name")
	}
	if d.isDeclared() && d.Frame.Len() == 0 {
		return errors.New("its frame is empty; package factory builds frames")
	}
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

func (d *dimension) isFlat() bool {
	return !d.isDeclared() && len(d.Levels)+len(d.Prefixes)+len(d.Separator)+len(d.Calendar) == 0
}

// hasWeights reports whether a table's sums depend on where it stands in this dimension.
func (d *dimension) hasWeights() bool {
	return d.isDeclared() && (d.graph.HasWeights() || d.graph.Weighted())
}
