// Package members turns what facts say into members of dimensions, and applies
// the policies for facts that name no member, or a total.
//
// Members that come from the facts are known only after the scan. So an [Encoder]
// gives each member an id when it first appears, and facts are folded by those
// ids. Sealing then makes the graph, in which each member has a code, and an
// [Axis] says which of those members a table shows.
//
//	"Costs:Travel"  →  id 7  →  (after the scan)  code 2, under Costs, under Total
package members

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Spec is a dimension as a plan describes it.
type Spec struct {
	Name    string
	Columns []string
	// Optional reads a column that a source lacks as empty.
	Optional bool
	// Hierarchy declares the members. Without one, they are implied by the values,
	// in the way that Shape says.
	Hierarchy  *graph.Graph
	MatchLabel bool
	Shape      implied.Shape
	// Partner is the column that names the other party to a fact.
	Partner string
	// Date is the column by which facts follow dated links, and periods reads it.
	Date    string
	periods calendar.Calendar

	// These are for facts that name no member, a member with children, and a label
	// that several members bear.
	Unknown, Inner, Ambiguous Policy
	// Additive is nil until the job says whether the members may be added.
	Additive *bool
	// Until ends a calendar, and Stale is for a reporter that has stopped reporting in it.
	Until      string
	Stale      Policy
	Calculated []Calculated

	At source.Place
}

// A Policy settles a doubtful fact.
type Policy string

// The policies.
const (
	Refuse Policy = ""
	Add    Policy = "add"
	All    Policy = "all"
	Drop   Policy = "drop"
	Keep   Policy = "keep"
	Rest   Policy = "rest"
)

// A Dimension is a prepared [Spec].
type Dimension struct {
	Spec
	// Partners is nil without a Partner.
	Partners *PartnerKey
	// declared is the hierarchy with the members that the policies add to it.
	declared *graph.Graph
	// Rows has the formula of each calculated row.
	Rows []*formula.Row

	lastDay  calendar.Day
	needsRun bool
}

// Prepare checks a dimension.
func Prepare(spec Spec) (*Dimension, error) {
	d := &Dimension{Spec: spec, declared: spec.Hierarchy}
	if err := errors.Join(d.Shape.Validate(), d.validate(), d.prepareCalendar()); err != nil {
		return nil, d.At.Errorf("dimension %s: %w", d.Name, err)
	}
	d.Shape.AllWords = d.Inner != Refuse || d.IsCalendar()
	if !d.IsDeclared() {
		return d, d.prepareCalculated()
	}
	d.MatchLabel = d.MatchLabel || d.declared.Naming().ByLabel
	if d.Unknown == Keep {
		d.declared = d.declared.WithUnknown()
	}
	if d.Ambiguous == All && d.MatchLabel {
		shared, err := d.declared.WithSharedLabels()
		if err != nil {
			return nil, &source.Error{Place: d.At, Err: err}
		}
		d.declared = shared
	}
	stretched, err := d.declared.WithStretches()
	if err != nil {
		return nil, &source.Error{Place: d.At, Err: err}
	}
	d.declared = stretched
	d.preparePartner()
	return d, d.prepareCalculated()
}

func (d *Dimension) validate() error {
	switch {
	case d.Name == "":
		return errors.New("it needs a name")
	case d.IsDeclared() && d.Hierarchy.Len() == 0:
		return errors.New("its frame is empty; package factory builds frames")
	case !d.IsDeclared() && (d.Partner != "" || d.Date != ""):
		return errors.New("partner and date go only with a hierarchy")
	case d.IsDated() && d.Inner == Rest:
		return errors.New("inner: rest does not go with dated links, since the parts of a total change with its date")
	case d.IsDeclared() && d.hasShape():
		return errors.New("a hierarchy does not go with levels, prefixes, separator or calendar")
	}
	return errors.Join(oneOf("unknown", d.Unknown, Drop, Keep), oneOf("inner", d.Inner, Add, Drop, Rest), oneOf("ambiguous", d.Ambiguous, All))
}

func oneOf(key string, policy Policy, allowed ...Policy) error {
	if policy == Refuse || slices.Contains(allowed, policy) {
		return nil
	}
	return fmt.Errorf("%s must be one of %v, not %s", key, allowed, text.Quote(string(policy)))
}

func (d *Dimension) hasShape() bool {
	return d.Shape.Levels > 0 || len(d.Shape.Prefixes) > 0 || d.Shape.Separator != "" || d.IsCalendar()
}

// IsDeclared reports whether the members are known before the facts are read.
func (d *Dimension) IsDeclared() bool { return d.Hierarchy != nil }

// IsFlat reports whether the members are simply the values of one column.
func (d *Dimension) IsFlat() bool { return !d.IsDeclared() && !d.hasShape() }

// IsCalendar reports whether the members are periods.
func (d *Dimension) IsCalendar() bool { return len(d.Shape.Calendar) > 0 }

// IsDateFrame reports whether the declared members are periods, as from factory.FromDates.
func (d *Dimension) IsDateFrame() bool { return d.IsDeclared() && d.declared.Naming().Dates }

// NeverAdded reports whether the members are units, currencies or the like, which have no total.
func (d *Dimension) NeverAdded() bool { return d.Additive != nil && !*d.Additive }

// HasWeights reports whether a table's sums depend on where it stands in this dimension.
func (d *Dimension) HasWeights() bool {
	return d.IsDeclared() && d.declared.SumsDependOnMember()
}

// Declared returns the members of a declared dimension, and else nil.
func (d *Dimension) Declared() *graph.Graph { return d.declared }

// Columns lists the columns in which facts name their member.
func (d *Dimension) Columns() []string { return d.Spec.Columns }

// ColumnNames is [Dimension.Columns] for people.
func (d *Dimension) ColumnNames() string { return strings.Join(d.Columns(), " > ") }

// Reads reports whether a column is one of the dimension's.
func (d *Dimension) Reads(column string) bool {
	return slices.ContainsFunc(d.Columns(), func(own string) bool { return sourcekit.SameColumn(own, column) })
}
