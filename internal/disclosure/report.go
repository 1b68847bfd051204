package disclosure

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
	"github.com/marrow-olap/marrow/internal/disclosure/search"
)

// A Report has the reasons for a pattern, so that an office can sign it off.
type Report struct {
	b     *builder
	found search.Pattern
}

// Explain finds the pattern that [Study.Protect] finds, and keeps the reasons.
func (s *Study) Explain(ctx context.Context) (*Report, error) {
	b, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	found, err := b.solve(ctx)
	return &Report{b, found}, err
}

// A Loss is what protection takes from a table.
type Loss struct {
	// Rows counts those that have a value.
	Rows, Primary, Secondary int
	// PrimaryShare and SecondaryShare are of the value of all the rows, totals included.
	PrimaryShare, SecondaryShare float64
}

// Loss returns that of a table.
func (r *Report) Loss(table int) (loss Loss) {
	var all float64
	for id, row := range r.b.rows {
		if row.table != table {
			continue
		}
		loss.Rows++
		all += row.worth
		switch {
		case row.status != Safe:
			loss.Primary++
			loss.PrimaryShare += row.worth
		case r.found.Hidden[id]:
			loss.Secondary++
			loss.SecondaryShare += row.worth
		}
	}
	loss.PrimaryShare /= cmp.Or(all, 1)
	loss.SecondaryShare /= cmp.Or(all, 1)
	return loss
}

// An Account is all about one row.
type Account struct {
	Status   Status
	Decision Decision
	Tests    []Test
	// Protects has what a reader could do if the row were published.
	Protects []Finding
}

// A Test is what the rules say of one sum or count in a row.
type Test struct {
	Name         string
	Contributors int
	Status       Status
	Level        decimal.Decimal
	Largest      []Share
}

// A Share is a contributor's sum, without sampling weights.
type Share struct {
	Contributor uint32
	Value       string
}

// Account explains the row that has these members in a table's By.
func (r *Report) Account(ctx context.Context, table int, members []uint32) (account Account, err error) {
	b := r.b
	account.Decision = b.Tables[table].decision(members)
	for _, a := range b.quantities {
		for _, c := range a.columns {
			if c.table != table {
				continue
			}
			if account.Tests, err = b.appendTest(account.Tests, a, c, members); err != nil {
				return account, err
			}
		}
	}
	for _, test := range account.Tests {
		account.Status = account.Status.Or(test.Status)
	}
	row, known := b.rowNumbers[table][RowKey(members)]
	hidden := known && row != model.Unwritten && r.found.Hidden[row]
	if hidden || account.Decision.Hide {
		account.Status = account.Status.Or(Secondary)
	}
	if hidden {
		account.Protects, err = r.protectedBy(ctx, row)
	}
	return account, err
}

// appendTest adds the test of a column's cell, if it has facts. A difference or a rest is only of note if it is sensitive.
func (b *builder) appendTest(tests []Test, a *atoms, c shown, members []uint32) ([]Test, error) {
	taken := slices.DeleteFunc(a.all(), func(atom int32) bool { return !b.takes(c.Column, a.sample(atom)) })
	w := &walk{view: view{shown: c, atoms: taken}, keys: b.keys, source: a}
	if _, err := w.prepare(); err != nil || len(taken) == 0 {
		return tests, err
	}
	w.visit = func(at []uint32, parts []part) error {
		if !slices.Equal(at[:len(members)], members) || isElsewhere(c.axes, at) {
			return nil
		}
		found, err := b.test(a, parts)
		if err == nil {
			found.level = b.decidedLevel(a, b.Tables[c.table].decision(members), found)
		}
		switch {
		case err != nil:
		case found.rest != nil:
			tests = append(tests, Test{found.rest.name, b.count, found.status, asLevel(found.level), b.largest(found.rest.sums)})
		case a.difference == nil && a.rests == nil || found.status != Safe:
			tests = append(tests, Test{c.Name, b.count, found.status, asLevel(found.level), b.largest(b.sums(&a.adder))})
		}
		return err
	}
	err := w.run()
	return tests, err
}

// largest returns the greatest shares in the cell that was last gathered: all that the rules look at, and one more.
func (b *builder) largest(amounts Amounts) (shares []Share) {
	const fewest = 3
	sums, who, rows := amounts.Plain, make([]uint32, b.count), make([]int, b.count)
	for i, row := range b.into {
		who[row], rows[row] = b.Contributors[b.from[i]], int(row)
	}
	rows = slices.DeleteFunc(rows, sums.IsEmpty)
	size := func(row int) float64 { return max(sums.Float64(row), -sums.Float64(row)) }
	slices.SortStableFunc(rows, func(x, y int) int { return cmp.Compare(size(y), size(x)) })
	for _, row := range rows[:min(len(rows), max(fewest, b.tester.looks+1))] {
		shares = append(shares, Share{who[row], string(sums.Append(nil, row, 0))})
	}
	return shares
}

// protectedBy audits the pattern with one more row published. Only the cells that lose a witness need a search.
func (r *Report) protectedBy(ctx context.Context, row int32) (findings []Finding, err error) {
	b, hidden := r.b, slices.Clone(r.found.Hidden)
	hidden[row] = false
	if _, err := b.addRemainders(ctx, hidden); err != nil {
		return nil, err
	}
	cells := slices.DeleteFunc(slices.Clone(b.problem.Cells), func(c model.Cell) bool { return c.Row != row })
	witnesses := slices.DeleteFunc(slices.Clone(r.found.Witnesses), func(w model.Witness) bool {
		return slices.ContainsFunc(cells, func(c model.Cell) bool { return moves(w, &c) })
	})
	shaken, err := proof.Check(ctx, &b.problem, hidden, witnesses)
	if err != nil {
		return nil, unproved(ctx, err)
	}
	doubtful := map[int32]bool{}
	for _, gap := range shaken {
		doubtful[gap.Cell] = gap.Kind != model.Shown
	}
	p := b.only(func(cell int32) bool { return doubtful[cell] })
	gaps, _, err := search.Audit(ctx, &p, hidden)
	for _, gap := range gaps {
		findings = append(findings, b.finding(gap.Cell, problems[gap.Kind]))
	}
	return findings, err
}

func moves(w model.Witness, c *model.Cell) bool {
	var by exact.Number
	for _, move := range w {
		if at, found := slices.BinarySearch(c.Atoms, move.Index); found {
			by = by.Add(move.Value.Mul(c.Weight(at)))
		}
	}
	return !by.IsZero()
}
