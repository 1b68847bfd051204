// Package disclosure is the engine under package confidentiality and under
// confidential jobs.
//
// A [Tester] finds sensitive cells one at a time. A [Study] takes tables that are
// published together, and states them as a problem of package model. Package
// search solves that, and package proof checks the answer.
package disclosure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Study is some facts, in any order and folded or not, and the tables made of them.
type Study struct {
	// Keys are columns of the facts: members' codes, or 1 where a condition holds.
	Keys         [][]uint32
	Contributors []uint32
	// Measures have a row for each fact.
	Measures []Amounts
	Tables   []Table
	Tester   *Tester
	// Memory, if not 0, is about how many bytes the cells may take.
	Memory int64
}

// A Table is the cells over some axes. Those that it does not write are protected too.
type Table struct {
	Axes []Axis
	// Targets, if set, are the only rows that it writes.
	Targets *roll.Targets
	// Withheld says that it writes none.
	Withheld bool
	Columns  []Column
}

// An Axis is a dimension of a table.
type Axis struct {
	Key   int
	Graph *graph.Graph
	// Recode, if set, leads from the key's codes to the graph's.
	Recode []uint32
	// Wanted says by code which members are written. Nil is all of them.
	Wanted []bool
	// StandsAt, if set, has the one member that the table means, without showing the axis.
	StandsAt []uint32
	// Twins are the keys that group the same thing in another way, as fiscal years do calendar years.
	Twins []int
}

// A Column is a measure of the facts that meet some conditions.
type Column struct {
	Measure int
	// Conditions are keys that must be 1.
	Conditions []int
	// Unweighted ignores the weights in hierarchies.
	Unweighted bool
}

// A Pattern has the status of each table's rows. It is safe for concurrent use.
type Pattern []map[string]Status

// Status returns the status of the row that has these members on a table's axes.
func (p Pattern) Status(table int, members []uint32) Status {
	return p[table][string(mem.Bytes(members))]
}

// Protect picks the rows to hide, and proves that they suffice.
func (s *Study) Protect(ctx context.Context) (Pattern, error) {
	b, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	found, err := search.Suppress(ctx, &b.problem)
	if err != nil {
		return nil, err
	}
	gaps, err := proof.Check(ctx, &b.problem, found.Hidden, found.Witnesses)
	if err == nil && len(gaps) > 0 {
		err = errors.New("a sensitive cell has no witness")
	}
	if err != nil {
		return nil, unproved(ctx, err)
	}
	pattern := make(Pattern, len(s.Tables))
	for table := range pattern {
		pattern[table] = map[string]Status{}
	}
	for id, r := range b.rows {
		if found.Hidden[id] {
			pattern[r.table][string(mem.Bytes(r.members))] = r.status.Or(Secondary)
		}
	}
	return pattern, nil
}

func unproved(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the protection failed its own check, which is a fault in marrow: %w", err)
}

// A Finding is a sensitive cell that lacks protection.
type Finding struct {
	Table int
	// Axes are the table's, unless the cell lies between twins.
	Axes []Axis
	// Members has a code for each axis. Own says where just that member's own facts are meant.
	Members []uint32
	Own     []bool
	// Column is the table's column. Partial says that the cell has only some of
	// its facts: those that another column leaves out, for example.
	Column  int
	Partial bool
	// Problem says what a reader can do.
	Problem string
}

var problems = [...]string{
	model.Shown:   "is published",
	model.Above:   "can be bounded too closely from above",
	model.Below:   "can be bounded too closely from below",
	model.Exact:   "can be computed",
	model.Insider: "can be computed by the only contributor to another cell",
}

// Audit lists the sensitive cells that are not protected if just these rows are published.
func (s *Study) Audit(ctx context.Context, published func(table int, members []uint32) bool) ([]Finding, error) {
	b, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	hidden := make([]bool, len(b.rows))
	for id, r := range b.rows {
		hidden[id] = !published(r.table, r.members)
	}
	gaps, witnesses, err := search.Audit(ctx, &b.problem, hidden)
	if err != nil {
		return nil, err
	}
	// The proof says which cells lack protection. The search knows better why.
	lacking, err := proof.Check(ctx, &b.problem, hidden, witnesses)
	if err != nil {
		return nil, unproved(ctx, err)
	}
	reasons := map[int32]model.Kind{}
	for _, gap := range slices.Concat(lacking, gaps) {
		reasons[gap.Cell] = gap.Kind
	}
	var findings []Finding
	for _, gap := range lacking {
		findings = append(findings, b.origins[gap.Cell].finding(problems[reasons[gap.Cell]]))
	}
	return findings, nil
}

// Describe names a finding's cell, as in "region=North, size=Total".
func (f *Finding) Describe() (cell string) {
	for i, a := range f.Axes {
		if i > 0 {
			cell += ", "
		}
		if cell += a.Graph.Name() + "=" + a.Graph.ID(f.Members[i]); f.Own[i] {
			cell += " (its own facts)"
		}
	}
	return cell
}
