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
type Pattern struct {
	statuses []map[string]Status
	// Untried counts the hidden rows that may be needless, since the search met a limit on its work.
	Untried int
}

// Status returns the status of the row that has these members in a table's By.
func (p *Pattern) Status(table int, members []uint32) Status {
	return p.statuses[table][string(mem.Bytes(members))]
}

// Protect picks the rows to hide, and proves that they suffice.
func (s *Study) Protect(ctx context.Context) (*Pattern, error) {
	report, err := s.Explain(ctx)
	if err != nil {
		return nil, err
	}
	return report.Pattern(), nil
}

// Pattern returns the status of each row.
func (r *Report) Pattern() *Pattern {
	b, found, s := r.b, r.found, r.b.Study
	pattern := make([]map[string]Status, len(s.Tables))
	for table := range pattern {
		pattern[table] = map[string]Status{}
		for key, d := range s.Tables[table].Decisions {
			if d.Hide || d.Sensitive { // even if it has no facts
				pattern[table][key] = Secondary
			}
		}
	}
	for id, row := range b.rows {
		if found.Hidden[id] {
			pattern[row.table][RowKey(row.members)] = row.status.Or(Secondary)
		}
	}
	return &Pattern{pattern, found.Untried}
}

// A Finding is a sensitive cell that lacks protection.
type Finding struct {
	Table     int
	TableName string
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
	// Interval is set by an audit.
	Interval Interval
}

var problems = [...]string{
	model.Shown:   "is published",
	model.Above:   "can be bounded too closely from above",
	model.Below:   "can be bounded too closely from below",
	model.Exact:   "can be computed",
	model.Insider: "can be computed by the only contributor to another cell",
}

// Audit lists the sensitive cells that are not protected if just these rows are published,
// beside those that are released.
func (s *Study) Audit(ctx context.Context, published func(table int, members []uint32) bool) ([]Finding, error) {
	b, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	hidden := make([]bool, len(b.rows))
	for id, r := range b.rows {
		if r.table == noTable || s.Tables[r.table].Released {
			hidden[id] = b.problem.Decided[int32(id)] != model.Publish
		} else {
			hidden[id] = !published(r.table, r.members)
		}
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
	for i, gap := range lacking {
		lacking[i].Kind = reasons[gap.Cell]
	}
	intervals, err := b.intervals(ctx, hidden, lacking)
	var findings []Finding
	for i, interval := range intervals {
		f := b.finding(lacking[i].Cell, problems[lacking[i].Kind])
		f.Interval = interval
		findings = append(findings, f)
	}
	return findings, err
}

// String reads as "sales: region=North: sum(v) can be computed".
func (f *Finding) String() string {
	parts := []string{f.TableName, f.Describe(), f.Sentence()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Sentence says what a reader can do with what.
func (f *Finding) Sentence() string {
	subject := f.Subject
	if f.Partial {
		subject = "a part of " + subject + " that filters or conditions set apart"
	}
	if f.Less != "" {
		subject += ", less the published cells beneath it along " + f.Less + ","
	}
	return subject + " " + f.Problem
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
