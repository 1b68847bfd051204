package confidentiality

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/skeleton"
)

// A Fact is a value that a respondent gave.
type Fact struct {
	// Contributor names the respondent, and must not be empty. Spaces around it do not count.
	Contributor string
	Value       decimal.Decimal
	// Weight is the sampling weight, or nil for 1.
	Weight *decimal.Decimal
	// Exact says that Contributor is spelled as it is meant. Contributors that differ only
	// in letter case or leading zeros are an error, unless their facts say so.
	Exact bool
}

// A Table is some sums of the facts. The zero value has every cell that has facts.
type Table struct {
	// By names the table's dimensions. Nil is all of them, and an empty list none.
	// The table stands at the root of each other dimension that has weights, so these
	// apply to its sums. One with several roots must be among By.
	By []string
	// Where, if set, says by their keys which facts the table takes.
	Where func(key skeleton.Skeleton) bool
	// Targets, unless nil, are the only cells to publish, keyed by the table's
	// dimensions. The others are protected all the same.
	Targets []skeleton.Skeleton
	// Publish and Hide are cells about which the office has decided. It is an error if
	// those to publish cannot be made safe. A cell is not protected for being in Hide.
	Publish, Hide []skeleton.Skeleton
	// Released, unless nil, says that the table is public already, with these cells and
	// no others. It is an error if a value has changed since, as that may be one respondent's doing.
	Released map[skeleton.Skeleton]decimal.Decimal
}

// The statuses of cells that are not sensitive. One that is has the name of a rule.
const (
	Safe      = "safe"
	Secondary = "secondary"
)

// A Cell is a sum, and whether it may be published.
type Cell struct {
	Value  decimal.Decimal
	Status string
}

// A Result is a protected table. Its cells are in the order of a result in package rollup.
type Result struct {
	cells []skeleton.Keyed[Cell]
}

// Published yields the cells that are safe.
func (r *Result) Published() iter.Seq2[skeleton.Skeleton, decimal.Decimal] {
	return func(yield func(skeleton.Skeleton, decimal.Decimal) bool) {
		for key, cell := range r.Review() {
			if cell.Status == Safe && !yield(key, cell.Value) {
				return
			}
		}
	}
}

// Review yields all the cells. It is for the office alone: even the reason why
// a cell is hidden helps a reader to work it out.
func (r *Result) Review() iter.Seq2[skeleton.Skeleton, Cell] {
	return func(yield func(skeleton.Skeleton, Cell) bool) {
		if r == nil {
			return
		}
		for _, cell := range r.cells {
			if !yield(cell.Key, cell.Value) {
				return
			}
		}
	}
}

// Protect works out tables that are to be published together, and picks the
// cells to hide. It returns a result for each table, or for the zero [Table] if
// none is given. The same facts, in any order, give the same results.
func Protect(ctx context.Context, facts skeleton.Stream[Fact], rules Rules, tables ...Table) ([]*Result, error) {
	s, err := newStudy(ctx, facts, rules, tables)
	if err != nil {
		return nil, err
	}
	if err := s.checkReleases(ctx); err != nil {
		return nil, err
	}
	pattern, err := s.Protect(ctx)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(s.given))
	for table := range results {
		if results[table], err = s.result(ctx, table, pattern); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (s *study) result(ctx context.Context, table int, pattern *disclosure.Pattern) (*Result, error) {
	r, words := &Result{}, disclosure.Words(s.Rules)
	if s.space == nil {
		return r, nil
	}
	err := s.Sums(ctx, table, 0, func(members []uint32, sum decimal.Decimal) {
		cell := Cell{sum, words[pattern.Status(table, members)]}
		r.cells = append(r.cells, skeleton.Keyed[Cell]{Key: keyIn(s.spaces[table], members), Value: cell})
	})
	return r, err
}

// A Finding is a sensitive cell that lacks protection.
type Finding struct {
	// Table is the index of the table, and Key the cell in it.
	Table int
	Key   skeleton.Skeleton
	// Part says that the finding is about some of the cell's facts: a parent's
	// own, those that another table's filter sets apart, those that the published
	// cells beneath it leave, or those under one bone of a
	// dimension with weights that the table does not show.
	Part bool
	// Problem says, for people, what a reader can do.
	Problem string
	// Interval is what that reader can tell about the cell.
	Interval Interval
}

// An Interval is the bounds that a reader can find for a sensitive cell, to its last digit.
//
//	Value, Level decimal.Decimal  // the truth, and how far from it the bounds should stay
//	Low, High    *decimal.Decimal // nil where there is no bound
type Interval = disclosure.Interval

// Audit lists the sensitive cells that are not protected if the tables are
// published with just those cells for which the function returns true. It is not asked
// about released tables.
func Audit(ctx context.Context, facts skeleton.Stream[Fact], rules Rules, published func(table int, key skeleton.Skeleton) bool, tables ...Table) ([]Finding, error) {
	if published == nil {
		return nil, errors.New("the function that says which cells are published is nil")
	}
	s, err := newStudy(ctx, facts, rules, tables)
	if err != nil {
		return nil, err
	}
	found, err := s.Audit(ctx, func(table int, members []uint32) bool {
		return published(table, keyIn(s.spaces[table], members))
	})
	var findings []Finding
	for _, f := range found {
		members := make([]uint32, s.spaces[f.Table].Len())
		for i := range members {
			members[i] = f.Members[i].Code()
		}
		isPart := f.Partial || f.Less != "" || f.Elsewhere || slices.Contains(f.Own, true)
		findings = append(findings, Finding{f.Table, keyIn(s.spaces[f.Table], members), isPart, f.Problem, f.Interval})
	}
	return findings, err
}
