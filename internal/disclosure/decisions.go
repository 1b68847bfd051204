package disclosure

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Decision is what the office has settled about a row.
type Decision struct {
	// Publish and Hide leave the search no choice.
	Publish, Hide bool
	// Sensitive has the row protected, whatever the rules say. Passes says that they must find it safe.
	Sensitive, Passes bool
	// Cost, if set, is what hiding the row loses, in place of its value.
	Cost *decimal.Decimal
	// Level is the least protection level of the row, if it is sensitive.
	Level decimal.Decimal
}

// Decisions are those of a table, by [RowKey].
type Decisions map[string]Decision

// RowKey names the row that has these members in a table's By.
func RowKey(members []uint32) string { return string(mem.Bytes(members)) }

// decision returns what is settled about a row. A release has hidden all that it does not show.
func (t *Table) decision(members []uint32) Decision {
	d := t.Decisions[RowKey(members)]
	d.Hide = d.Hide || d.Sensitive || t.Released && !d.Publish
	return d
}

// manualMargin is the protection level of a cell that only a decision makes sensitive, as a share of it.
const manualMargin = 10

// decide applies a row's decision to one of its cells.
func (b *builder) decide(a *atoms, cell *model.Cell, found *verdict) {
	r := &b.rows[cell.Row]
	d := b.Tables[r.table].decision(r.members)
	switch {
	case d.Publish:
		b.problem.Decided[cell.Row], b.forced = model.Publish, true
	case d.Hide:
		b.problem.Decided[cell.Row] = model.Hide
	}
	if a.derived {
		return
	}
	cell.Sensitive = cell.Sensitive || d.Sensitive
	found.level = b.decidedLevel(a, d, *found)
	if d.Cost != nil {
		found.size = d.Cost.Float64()
	}
}

// decidedLevel returns the protection level that a decision leaves the cell which was last tested.
func (b *builder) decidedLevel(a *atoms, d Decision, found verdict) exact.Number {
	level := found.level
	switch {
	case a.derived || found.status == Safe && !d.Sensitive:
		return level
	case found.status == Safe && a.Count:
		level = exact.Int(1)
	case found.status == Safe:
		level = exact.Decimal(b.tester.cell.Total).Div(exact.Int(manualMargin))
	}
	if least := exact.Decimal(d.Level); least.Cmp(level) > 0 {
		return least
	}
	return level
}

// An UnsafeError lists the sensitive cells that released rows, and those that must be published, leave unprotected.
type UnsafeError struct{ Findings []Finding }

func (e *UnsafeError) Error() string {
	var out strings.Builder
	out.WriteString("what is released or must be published cannot be made safe")
	for _, f := range e.Findings[:min(len(e.Findings), mostNamed)] {
		out.WriteString("\n  " + f.String())
	}
	if more := len(e.Findings) - mostNamed; more > 0 {
		out.WriteString("\n  and more, which an audit lists")
	}
	return out.String()
}

// mostNamed is how many cells an error or an explanation names.
const mostNamed = 50

// lost returns the gaps, from some cell on, that remain if all is hidden but what must be published.
func (b *builder) lost(ctx context.Context, from int) ([]model.Gap, error) {
	if !b.forced {
		return nil, nil
	}
	hidden := make([]bool, len(b.rows))
	for row := range hidden {
		hidden[row] = b.problem.Decided[int32(row)] != model.Publish
	}
	p := b.only(func(cell int32) bool { return int(cell) >= from })
	gaps, _, err := search.Audit(ctx, &p, hidden)
	return gaps, err
}

// only returns the problem with just some of its secrets.
func (b *builder) only(kept func(cell int32) bool) model.Problem {
	p := b.problem
	p.Lines = nil
	p.Decided = maps.Clone(p.Decided)
	p.Cells = slices.Clone(p.Cells)
	for id := range p.Cells {
		p.Cells[id].Sensitive = p.Cells[id].Sensitive && kept(int32(id))
	}
	return p
}

// checkDecisions fails if the rows that must be published leave a cell unprotected. The
// remainders, which start at some cell, may never arise, so those that are lost are let go.
func (b *builder) checkDecisions(ctx context.Context, remainders int) error {
	gaps, err := b.lost(ctx, 0)
	var findings []Finding
	for _, gap := range gaps {
		if int(gap.Cell) >= remainders {
			b.letGo(gap.Cell)
		} else {
			findings = append(findings, b.finding(gap.Cell, problems[gap.Kind]))
		}
	}
	for id, c := range b.problem.Cells {
		if c.Row == model.Unwritten || !c.Sensitive {
			continue
		}
		if r := b.rows[c.Row]; b.Tables[r.table].decision(r.members).Passes {
			findings = append(findings, b.finding(int32(id), "is declared safe, but the rules find it sensitive"))
		}
	}
	if err == nil && findings != nil {
		return &UnsafeError{findings}
	}
	return err
}

// avoid deals with new remainders that the rows which must be published already tell
// too much about. They cannot be protected like cells, but the tables need not spell them out.
func (b *builder) avoid(ctx context.Context, exposed []remainder, from int) error {
	gaps, err := b.lost(ctx, from)
	if err != nil {
		return err
	}
	var findings []Finding
	for _, gap := range gaps {
		b.letGo(gap.Cell)
		rows := exposed[slices.IndexFunc(exposed, func(r remainder) bool { return r.cell == gap.Cell })].rows
		rows = slices.DeleteFunc(rows, func(row int32) bool { return b.problem.Decided[row] == model.Publish })
		if len(rows) == 0 {
			findings = append(findings, b.finding(gap.Cell, problems[model.Exact]))
		} else {
			b.problem.Decided[rows[len(rows)-1]] = model.Hide
		}
	}
	if findings != nil {
		return &UnsafeError{findings}
	}
	return nil
}

func (b *builder) letGo(id int32) {
	cell := &b.problem.Cells[id]
	cell.Sensitive = false
	if cell.Weights == nil {
		delete(b.secrets, string(mem.Bytes(cell.Atoms)))
	}
}
