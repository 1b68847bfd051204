// Package disclosure protects tables, for package confidentiality, for confidential
// jobs and for audits alike. Each of those only describes its facts and tables as a
// [Study]. What follows from that description is decided here, once.
//
// A [Tester] finds sensitive cells one at a time. A study takes tables that are
// published together, and states them as a problem of package model. Package
// search solves that, and package proof checks the answer.
package disclosure

import (
	"context"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Pattern has the status of each table's rows. It is safe for concurrent use.
type Pattern []map[string]Status

// Status returns the status of the row that has these members in a table's By.
func (p Pattern) Status(table int, members []uint32) Status {
	return p[table][string(mem.Bytes(members))]
}

// Protect picks the rows to hide, and proves that they suffice.
func (s *Study) Protect(ctx context.Context) (Pattern, error) {
	b, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	found, err := b.solve(ctx)
	if err != nil {
		return nil, err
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

// A Finding is a sensitive cell that lacks protection.
type Finding struct {
	Table int
	// Members are those of the table's By, and then those of the weighted dimensions
	// that it does not show, unless the cell lies between twins. Own says where just
	// that member's own facts are meant.
	Members []graph.Node
	Own     []bool
	// Elsewhere says that the table stands at other members of the dimensions that it does not show.
	Elsewhere bool
	// Subject names the column, or what is made of several. Partial says that the cell has only some of
	// its facts: those that another column leaves out, for example.
	Subject string
	Partial bool
	// Less, if set, says that the finding is about what the cell leaves once the
	// published cells beneath it are taken away, and along what.
	Less string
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
		hidden[id] = r.table != noTable && !published(r.table, r.members)
	}
	if _, err := b.addRemainders(ctx, hidden); err != nil {
		return nil, err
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
func (f *Finding) Describe() string {
	names := make([]string, len(f.Members))
	for i, member := range f.Members {
		names[i] = member.Graph().Name() + "=" + member.Graph().ID(member.Code())
		if f.Own[i] {
			names[i] += " (its own facts)"
		}
	}
	return strings.Join(names, ", ")
}
