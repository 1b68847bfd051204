package search

import (
	"context"
	"slices"
)

// Tables that differ only in their filters share their base cells, and most of their
// rows must be hidden for what one base cell gives away between the tables. That can be
// settled cell by cell, which is fast while no total ties the cells together.

const (
	leastRows  = 2000 // fewer are soon settled together, which may hide a little less
	mostLocal  = 64   // atoms that base cells may tie together
	leastLocal = 10   // unless one row in so many is hidden for local reasons, the totals should have their say
)

// hideLocally hides the rows that could not be published even if no total were. It reports whether it did.
func (s *searcher) hideLocally(ctx context.Context, order []int32) (bool, error) {
	if len(order) < leastRows {
		return false, nil
	}
	rows := s.localRows(order)
	if len(rows)*leastLocal < len(order) {
		return false, nil
	}
	inner := s.inner(newGuard(s.problem))
	if _, err := inner.begin(ctx, s.allAtoms(), rows, endless(ctx)); err != nil {
		return false, err
	}
	if err := inner.decide(ctx, rows); err != nil {
		return false, err
	}
	hidden := slices.DeleteFunc(rows, func(row int32) bool { return !inner.hidden[row] })
	if len(hidden)*leastLocal < len(order) {
		return false, nil
	}
	s.hidden, s.untried = inner.hidden, inner.untried
	return true, nil
}

// localRows returns the rows that are no totals, and share their atoms with some such rows, but not with many.
func (s *searcher) localRows(order []int32) []int32 {
	p, isTotal := s.problem, make([]bool, len(s.problem.Cells))
	for _, line := range p.Lines {
		isTotal[line[0]] = true
	}
	rows := slices.DeleteFunc(slices.Clone(order), func(row int32) bool {
		return slices.ContainsFunc(s.cells[row], func(cell int32) bool { return isTotal[cell] })
	})
	groups := newGroups(len(p.Atoms))
	for _, row := range rows {
		for _, cell := range s.cells[row] {
			groups.join(p.Cells[cell].Atoms)
		}
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		size := 0
		for _, cell := range s.cells[row] {
			if atoms := p.Cells[cell].Atoms; len(atoms) > 0 {
				size = max(size, groups.size(atoms[0]))
			}
		}
		return size < 2 || size > mostLocal
	})
}

// groups has for each number another of its group, or for one of each the size of the group, negated.
type groups []int32

func newGroups(count int) groups { return slices.Repeat(groups{-1}, count) }

func (g groups) head(n int32) int32 {
	for g[n] >= 0 {
		n = g[n]
	}
	return n
}

func (g groups) size(n int32) int { return int(-g[g.head(n)]) }

func (g groups) join(numbers []int32) {
	for _, n := range numbers {
		large, small := g.head(numbers[0]), g.head(n)
		if g[large] > g[small] {
			large, small = small, large
		}
		if large != small {
			g[large], g[small] = g[large]+g[small], large
		}
	}
}
