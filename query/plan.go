package query

import (
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A Plan says which tables to make from which facts. Running it does not
// change it. Each At is where a part was written, for errors, and may be zero.
type Plan struct {
	Facts      source.Source
	Dimensions []Dimension
	Measures   []Measure
	Tables     []Table
	// Confidentiality, if set, protects all the tables together.
	Confidentiality *Confidentiality
	// NoTotals says that no fact is a total of others, whatever it looks like: see [TotalError].
	NoTotals bool
}

// A Dimension says how facts name their members. Of Frame, Levels, Prefixes,
// Separator and Calendar at most one is set; with none, the dimension is flat.
type Dimension struct {
	Name string
	// Column defaults to the name.
	Column string

	// Frame declares the members. In every other form they are found in the facts.
	Frame *frame.Frame
	// MatchLabel has facts name declared members by label, not by id.
	MatchLabel bool
	// Partner is the column that names the other party to a fact: a member of the
	// frame, or nothing. The function consolidated reads it.
	Partner string
	// Date is the column that dates the facts, if the frame has dated links. It
	// defaults to that of the plan's one calendar.
	Date string

	// Levels are columns, widest first.
	Levels []string

	// Prefixes are the lengths at which a code is cut to give its ancestors.
	Prefixes []int
	// Pad restores leading zeros up to that length. Ragged accepts codes of
	// digits that differ in length.
	Pad    int
	Ragged bool

	// Separator splits a path such as Costs:Travel.
	Separator string

	// Calendar holds any of "year", "quarter", "month", "week" and "day".
	Calendar []string
	// YearStarts is the first month of a fiscal year; 0 is January too.
	YearStarts int
	// Until is the period with which a calendar ends, such as "2026-03". Later facts are dropped.
	Until string
	// Stale is for a reporter of balances that has stopped reporting.
	Stale StalePolicy

	// Calculated are rows whose formulas name members.
	Calculated []Calculated

	// Total renames the root over members found in the facts.
	Total string
	// Case is for implied members that differ only in letter case.
	Case CasePolicy
	// Unknown is for facts that name no member.
	Unknown UnknownPolicy
	// Inner is for facts that name a member with children.
	Inner InnerPolicy
	// Ambiguous is for labels that several members bear.
	Ambiguous AmbiguousPolicy
	// Additive says whether the members may be added. With new(false) they are units,
	// currencies or scenarios, and have no total. Nil allows it, unless the column's name is that of a unit.
	Additive *bool

	At source.Place
}

// A Calculated is a row of a dimension such as Margin, with the formula
// round(100 * Profit / Revenue, 1). It follows the rows of the member After, or comes last.
type Calculated struct {
	Name, Formula, After string
	At                   source.Place
}

// The policies settle doubtful cases. The zero value of each makes its case an error.
type (
	// A CasePolicy is [Fold] or [Keep].
	CasePolicy string
	// An UnknownPolicy is [Drop] or [Keep].
	UnknownPolicy string
	// An InnerPolicy is [Add], [Drop] or [Rest].
	InnerPolicy string
	// An AmbiguousPolicy is [All].
	AmbiguousPolicy string
	// A StalePolicy is [Drop] or [Carry].
	StalePolicy string
)

// The choices that one policy has.
const (
	Fold  CasePolicy      = "fold"  // merge web and Web
	Add   InnerPolicy     = "add"   // count the fact as the member's own
	Rest  InnerPolicy     = "rest"  // take the fact for a total that is right, though its parts may be incomplete
	All   AmbiguousPolicy = "all"   // count the fact under each member that bears the label
	Carry StalePolicy     = "carry" // keep the reporter's latest balance
)

// The choices that two policies share.
const (
	Drop = "drop" // leave the fact out
	Keep = "keep" // keep both spellings, or gather the facts in (unknown)
)

// A Measure is a named formula, such as sum(price * quantity).
type Measure struct {
	Name, Formula string
	At            source.Place
}

// A Table is one result.
type Table struct {
	Name string
	// Facts replaces the plan's.
	Facts source.Source
	By    []By
	// Targets has a column per dimension, and a row for each cell that is wanted.
	Targets source.Source
	// Measures names the plan's measures to write. Nil is all of them.
	Measures []string
	// Where lists filters that must all hold.
	Where []Filter
	// Having is a condition on the measures, such as revenue > 1000. Only the rows
	// that pass it are written, and no value changes.
	Having string
	// Empty also writes the cells that have no facts.
	Empty                bool
	ShowLabel, ShowLevel bool
	// Pivot names the dimension whose members become columns.
	Pivot string
	// Check compares the totals that Inner: Drop set aside with the computed ones.
	Check *Check
	// Publish and Review say which results a confidential plan must make. With
	// neither, the table is published.
	Publish, Review bool
	// Released is the table as it was published earlier, in place of Publish. Its numbers
	// must be the present ones, and its sensitive cells stay protected.
	Released source.Source
	// Decisions has a column per dimension and a status, publish or hide, for cells of a confidential table.
	Decisions source.Source
	// NoTotalsAt, if set, says of some of the facts what [Plan.NoTotals] says of all. It
	// holds for all the tables over the same source.
	NoTotalsAt func(source.Place) bool

	At source.Place
}

// By is a dimension of a table, and which of its members to write: all of them,
// unless one of the other fields is set.
type By struct {
	Dimension string
	Leaves    bool
	// Levels count from 0 at the roots.
	Levels  []int
	Members []string
	// Under takes a member and all below it.
	Under string
	// Top takes the root, so many leaves with the greatest values of the measure Of, and (other).
	Top int
	Of  string

	At source.Place
}

// A Filter lets facts through by a column or a declared dimension.
type Filter struct {
	Name string
	// Values lists what passes. A member stands for everything under it.
	Values []string
	// Min and Max, in place of Values, are inclusive numbers or dates.
	Min, Max string
	Not      bool

	At source.Place
}

// String writes the filter for people.
func (f Filter) String() string { return where.Filter(f).String() }

// A Check says how far a reported total may be from the computed one.
type Check struct {
	// Tolerance is an amount such as "0.5", or a share such as "1%".
	Tolerance string
}
