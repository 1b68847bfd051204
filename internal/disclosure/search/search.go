// Package search picks the rows to hide, and finds the witnesses that justify them.
//
// It starts with everything hidden, and publishes row after row, the most
// valuable first. Each sensitive cell holds on to its witnesses. When a row would
// show one of them up, the cell must find another among the changes that are
// still invisible; if it cannot, the row stays hidden. So the pattern is safe
// at every moment.
//
// Witnesses are exact. Floats only propose them, and guide choices that do not bear on safety.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A Pattern says which rows are hidden, and why that is enough.
type Pattern struct {
	Hidden    []bool
	Witnesses []model.Witness
	// Untried counts the hidden rows that may be needless, since a limit on work was met.
	Untried int
}

// On tables of 7,000 to 40,000 rows, these take a tenth to a fifth less time than 8 and 16.
const (
	fanOut     = 20 // the parts into which rows are split when they cannot all be published
	leastBatch = 32 // fewer rows are tried one by one
)

type searcher struct {
	*guard
	cells         [][]int32 // by row
	hidden, shown []bool    // by row; one that is neither is open
	basis         *basis
	seeker        *seeker
	defence       defence
	ranker        *ranker
	effort        *effort
	untried       int
	failures      int     // of secrets, that have kept rows hidden
	hard          int32   // a secret that has turned out to be a giant, or -1
	shaken        []int32 // the secrets whose witnesses the rows on trial would show up
}

func newSearcher(p *model.Problem) *searcher {
	rows := len(p.Costs)
	s := &searcher{guard: newGuard(p), cells: make([][]int32, rows), hidden: make([]bool, rows), shown: make([]bool, rows)}
	s.effort = newEffort(p.Costs, len(s.secrets))
	for id, c := range p.Cells {
		if c.Row != model.Unwritten {
			s.cells[c.Row] = append(s.cells[c.Row], int32(id))
			s.hidden[c.Row] = s.hidden[c.Row] || c.Sensitive
		}
	}
	return s
}

// inner returns a search for some other guard, which starts from the same decisions.
func (s *searcher) inner(g *guard) *searcher {
	return &searcher{guard: g, cells: s.cells, hidden: slices.Clone(s.hidden), shown: slices.Clone(s.shown), ranker: s.ranker, effort: s.effort}
}

// Suppress finds a pattern that protects every sensitive cell.
func Suppress(ctx context.Context, p *model.Problem) (Pattern, error) {
	s := newSearcher(p)
	for row, decision := range p.Decided {
		s.hidden[row] = s.hidden[row] || decision == model.Hide
		s.shown[row] = decision == model.Publish
	}
	if len(s.secrets) == 0 {
		return Pattern{Hidden: s.hidden}, nil
	}
	s.ranker = newRanker(p, s.hidden)
	if err := s.run(ctx); err != nil {
		return Pattern{}, err
	}
	return Pattern{s.hidden, s.needed(), s.untried}, nil
}

func (s *searcher) run(ctx context.Context) error {
	order := s.rank(numbers(len(s.hidden), s.isOpen))
	mostlyDone, err := s.hideLocally(ctx, order)
	if err != nil {
		return err
	}
	order = slices.DeleteFunc(order, func(row int32) bool { return s.hidden[row] })
	// While no open row is published, every secret can be protected.
	if _, err := s.begin(ctx, s.allAtoms(), order, endless(ctx)); err != nil {
		return err
	}
	if mostlyDone && len(order) > 1 {
		if _, err := s.try(ctx, order); err != nil {
			return err
		}
		order = s.rank(order)
	}
	return s.decideAll(ctx, order)
}

// Audit looks for witnesses in a given pattern, and lists the cells that lack one.
func Audit(ctx context.Context, p *model.Problem, hidden []bool) ([]model.Gap, []model.Witness, error) {
	s := newSearcher(p)
	for row := range hidden {
		s.hidden[row], s.shown[row] = hidden[row], !hidden[row]
	}
	gaps, err := s.begin(ctx, s.allAtoms(), nil, endless(ctx))
	for i, gap := range gaps {
		c := &p.Cells[gap.Cell]
		if c.Row != model.Unwritten && !hidden[c.Row] {
			gaps[i].Kind = model.Shown
		} else if len(s.gauge.moving(&s.basis.pool, c)) == 0 {
			gaps[i].Kind = model.Exact
		}
	}
	slices.SortFunc(gaps, func(a, b model.Gap) int { return cmp.Compare(a.Cell, b.Cell) })
	return gaps, s.needed(), err
}

func (s *searcher) allAtoms() []int32 { return numbers(len(s.rooms), func(int32) bool { return true }) }

func (s *searcher) isOpen(row int32) bool { return !s.hidden[row] && !s.shown[row] }

// numbers lists those below a count that pass a test.
func numbers(count int, passes func(int32) bool) (list []int32) {
	for n := range int32(count) {
		if passes(n) {
			list = append(list, n)
		}
	}
	return list
}

// rank returns those of the rows that are open, in the order in which to publish them.
func (s *searcher) rank(rows []int32) []int32 {
	rows = slices.DeleteFunc(rows, func(row int32) bool { return !s.isOpen(row) })
	s.ranker.sort(rows, s.hidden)
	return rows
}

func (s *searcher) decideAll(ctx context.Context, order []int32) error {
	for len(order) > 0 {
		// What is decided changes what the other rows are worth, so they are ranked
		// anew. But while they far outnumber the secrets, hardly any is hidden.
		stride := min(len(order), max(len(order)/3, len(order)-2*len(s.secrets), len(s.secrets)/50+1))
		if err := s.decide(ctx, order[:stride]); err != nil {
			return err
		}
		order = s.rank(order[stride:])
		s.basis.outlook = s.outlooks(order)
	}
	return nil
}

// begin makes a basis in which some atoms move and the shown rows do not, and protects the secrets in it.
func (s *searcher) begin(ctx context.Context, atoms, order []int32, p patience) (gaps []model.Gap, err error) {
	s.basis, s.hard = newBasis(s.rooms, s.outlooks(order), atoms), -1
	s.seeker = newSeeker(s.guard, s.basis)
	s.basis.complete = true
	if err := s.publish(ctx, s.cellsOf(numbers(len(s.shown), func(row int32) bool { return s.shown[row] }))); err != nil {
		return nil, err
	}
	s.basis.commit()
	s.basis.complete = false
	for id := range int32(len(s.secrets)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.protect(id, p) != found {
			gaps = append(gaps, s.defence.gap)
		}
	}
	return gaps, ctx.Err()
}

// decide publishes those of the rows that it can, in order. It first tries them
// all at once. Even if that fails, most secrets come away with witnesses that
// outlast these rows, and are left in peace while the rows are tried in parts.
func (s *searcher) decide(ctx context.Context, rows []int32) error {
	if err := s.narrow(ctx); err != nil {
		return err
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return s.hidden[row] })
	if len(rows) == 1 || len(rows) >= leastBatch {
		result, err := s.try(ctx, rows)
		if result == found || err != nil {
			return err
		}
		if len(rows) == 1 {
			s.hide(rows[0], result)
			return nil
		}
	}
	for _, part := range s.split(rows) {
		if err := s.decide(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// split cuts rows into parts. The most valuable rows of all are totals, which on their own make the
// basis dense, and every later row slow. So the first part of most of the rows reaches well below them.
func (s *searcher) split(rows []int32) (parts [][]int32) {
	if len(rows) > len(s.shown)/2 && len(rows) > fanOut*leastBatch {
		third := len(rows) / 3
		parts, rows = [][]int32{rows[:third]}, rows[third:]
	}
	return slices.AppendSeq(parts, slices.Chunk(rows, max(1, (len(rows)+fanOut-1)/fanOut)))
}

func (s *searcher) hide(row int32, why outcome) {
	s.hidden[row] = true
	if why == tiring {
		s.untried++
	}
}
