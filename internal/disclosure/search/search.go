// Package search picks the rows to hide, and finds the witnesses that justify them.
//
// It starts with everything hidden, and publishes row after row, the most
// valuable first. Each sensitive cell holds on to its witnesses. When a row would
// show one of them up, the cell must find another among the changes that are
// still invisible; if it cannot, the row stays hidden. So the pattern is safe
// at every moment, and in the end no row is hidden that could be published,
// unless finding that out would have taken too long.
//
// Witnesses are exact. Floats only guide choices that do not bear on safety.
package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A Pattern says which rows are hidden, and why that is enough.
type Pattern struct {
	Hidden    []bool
	Witnesses []model.Witness
}

const (
	fanOut     = 8  // the parts into which rows are split when they cannot all be published
	leastBatch = 16 // fewer rows are tried one by one
)

// A secret with a very high level needs a long witness, which nearly every row
// would show up, at great expense. So the work that is spent on one secret is
// limited, in proportion to the size of the problem and to the cost of the row at
// stake. Past the limit, a row is hidden unless a few steps clear it.
const (
	fewSteps      = 2
	workPerSecret = 40_000 // for a row of median cost
	mostWork      = 300_000_000
	leastWork     = 60_000_000

	// In some tables every witness is long, so there is a limit for all together too.
	totalWork          = 300_000_000
	totalWorkPerSecret = 200_000
)

type searcher struct {
	*guard
	cells  [][]int32 // by row
	hidden []bool
	// workPerCost turns the cost of a row into the work that it is worth.
	workPerCost float64
	shaken      []int32 // the secrets whose witnesses the rows on trial would show up
}

func newSearcher(ctx context.Context, p *model.Problem) *searcher {
	s := &searcher{guard: newGuard(ctx, p), cells: make([][]int32, len(p.Costs)), hidden: make([]bool, len(p.Costs))}
	for row, decision := range p.Decided {
		s.hidden[row] = decision == model.Hide
	}
	for id, c := range p.Cells {
		if c.Row != model.Unwritten {
			s.cells[c.Row] = append(s.cells[c.Row], int32(id))
			s.hidden[c.Row] = s.hidden[c.Row] || c.Sensitive
		}
	}
	return s
}

// Suppress finds a pattern that protects every sensitive cell.
func Suppress(ctx context.Context, p *model.Problem) (Pattern, error) {
	s := newSearcher(ctx, p)
	if len(s.secrets) == 0 {
		return Pattern{Hidden: s.hidden}, nil
	}
	var order, public []int32
	for row, hidden := range s.hidden {
		if p.Decided[int32(row)] == model.Publish {
			public = append(public, int32(row))
		} else if !hidden {
			order = append(order, int32(row))
		}
	}
	ranker := newRanker(p, s.hidden)
	ranker.sort(order, s.hidden)
	s.simplex.basis = newBasis(s.outlooks(order))
	s.workPerCost = float64(min(mostWork, max(leastWork, workPerSecret*len(s.secrets)))) / medianCost(p.Costs)
	s.simplex.basis.complete = true
	if err := s.publish(ctx, public); err != nil {
		return Pattern{}, err
	}
	s.simplex.basis.commit()
	s.simplex.basis.complete = false
	// While nothing else is published, every secret can be protected.
	if _, err := s.protectAll(ctx); err != nil {
		return Pattern{}, err
	}
	for len(order) > 0 {
		// What is decided changes what the other rows are worth, so they are ranked
		// anew. But while they far outnumber the secrets, hardly any is hidden.
		stride := min(len(order), max(len(order)/3, len(order)-2*len(s.secrets), len(s.secrets)/50+1))
		if err := s.decide(ctx, order[:stride]); err != nil {
			return Pattern{}, err
		}
		order = order[stride:]
		ranker.sort(order, s.hidden)
		s.simplex.basis.outlook = s.outlooks(order)
	}
	return Pattern{s.hidden, s.needed()}, nil
}

// Audit looks for witnesses in a given pattern, and lists the cells that lack one.
func Audit(ctx context.Context, p *model.Problem, hidden []bool) ([]model.Gap, []model.Witness, error) {
	s := newSearcher(ctx, p)
	var published []int32
	for row := range hidden {
		if !hidden[row] {
			published = append(published, int32(row))
		}
	}
	s.simplex.basis = newBasis(s.outlooks(nil))
	s.simplex.basis.complete = true
	if err := s.publish(ctx, published); err != nil {
		return nil, nil, err
	}
	s.simplex.basis.commit()
	gaps, err := s.protectAll(ctx)
	for i, gap := range gaps {
		c := &p.Cells[gap.Cell]
		if c.Row != model.Unwritten && !hidden[c.Row] {
			gaps[i].Kind = model.Shown
		} else if len(s.simplex.basis.moving(c)) == 0 {
			gaps[i].Kind = model.Exact
		}
	}
	slices.SortFunc(gaps, func(a, b model.Gap) int { return cmp.Compare(a.Cell, b.Cell) })
	return gaps, s.needed(), err
}

func (s *searcher) protectAll(ctx context.Context) (gaps []model.Gap, err error) {
	for id := range s.secrets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if gap, result := s.protect(int32(id), endless); result != found {
			gaps = append(gaps, gap)
		}
	}
	return gaps, ctx.Err()
}

// decide publishes those of the rows that it can, in order. It first tries them
// all at once. Even if that fails, most secrets come away with witnesses that
// outlast these rows, and are left in peace while the rows are tried in parts.
func (s *searcher) decide(ctx context.Context, rows []int32) error {
	if len(rows) == 1 || len(rows) >= leastBatch {
		if ok, err := s.try(ctx, rows); ok || err != nil {
			return err
		}
	}
	if len(rows) == 1 {
		s.hidden[rows[0]] = true
		return nil
	}
	for part := range slices.Chunk(rows, 1+(len(rows)-1)/fanOut) {
		if err := s.decide(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// try publishes the rows if every secret stays protected.
func (s *searcher) try(ctx context.Context, rows []int32) (ok bool, err error) {
	if err := s.publish(ctx, rows); err != nil {
		return false, err
	}
	slices.Sort(s.shaken)
	exposed, hopeless := slices.Compact(s.shaken), false
	if len(rows) == 1 { // one row is mostly refused for a plain reason, so look for that first
		exposed, hopeless = s.repair(ctx, exposed, patience{steps: fewSteps}, true)
	}
	if !hopeless {
		exposed, _ = s.repair(ctx, exposed, s.patienceFor(rows[0]), len(rows) == 1)
	}
	s.pool.settle(func(id int32) bool {
		w := &s.witnesses[id]
		w.protects = sift(w.protects, exposed, true)
		return len(w.protects) > 0
	})
	if len(exposed) > 0 {
		s.simplex.basis.undo()
		return false, ctx.Err()
	}
	s.simplex.basis.commit()
	return true, nil
}

func (s *searcher) patienceFor(row int32) patience {
	return patience{fewSteps, max(int(min(1e18, s.problem.Costs[row]*s.workPerCost)), leastWork/50)}
}

// repair protects secrets anew, and returns those that it could not. It may stop
// at the first for which that is impossible.
func (s *searcher) repair(ctx context.Context, secrets []int32, p patience, stop bool) (exposed []int32, stopped bool) {
	exposed = slices.DeleteFunc(secrets, func(id int32) bool {
		if stopped || ctx.Err() != nil {
			return false
		}
		left := totalWork + totalWorkPerSecret*len(s.secrets) - s.work
		_, result := s.protect(id, patience{p.steps, min(p.work, s.secrets[id].work+left/4)})
		stopped = stop && result == impossible
		return result == found
	})
	return exposed, stopped
}

// medianCost leaves out the rows that cost nothing.
func medianCost(costs []float64) float64 {
	costs = slices.DeleteFunc(slices.Clone(costs), func(cost float64) bool { return cost == 0 })
	if len(costs) == 0 {
		return 1
	}
	slices.Sort(costs)
	return costs[len(costs)/2]
}

// publish eliminates the rows' cells, the small ones first, which keeps the
// basis sparse and often leaves nothing to do for their totals.
func (s *searcher) publish(ctx context.Context, rows []int32) error {
	var cells []int32
	for _, row := range rows {
		cells = append(cells, s.cells[row]...)
	}
	all := s.problem.Cells
	slices.SortFunc(cells, func(a, b int32) int { return cmp.Or(len(all[a].Atoms)-len(all[b].Atoms), int(a-b)) })
	s.shaken = s.shaken[:0]
	for _, id := range cells {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.simplex.basis.publish(&all[id])
		s.shaken = s.disturb(&all[id], s.shaken)
	}
	return nil
}

// outlooks describes the atoms, given the order in which rows are to be published.
func (s *searcher) outlooks(order []int32) []outlook {
	p := s.problem
	levels := map[int32][]exact.Number{} // by measure, descending
	for _, secret := range s.secrets {
		if measure := p.Atoms[p.Cells[secret.cell].Atoms[0]].Measure; !secret.up.IsZero() {
			levels[measure] = append(levels[measure], secret.up)
		}
	}
	outlooks := make([]outlook, len(p.Atoms))
	for id, atom := range p.Atoms {
		outlooks[id] = outlook{room: atom.Room.Float64(), typical: 1, burden: 1}
		if atom.Owner != model.Nobody {
			outlooks[id].burden = ownedBurden
		}
		if atom.Unbounded {
			outlooks[id].room = math.Inf(1)
		}
		if levels := levels[atom.Measure]; len(levels) > 0 {
			outlooks[id].typical = levels[len(levels)/10].Float64()
		}
	}
	for place, row := range slices.Backward(order) {
		for _, id := range s.cells[row] {
			if atoms := p.Cells[id].Atoms; len(atoms) == 1 {
				outlooks[atoms[0]].early = math.Log2(1 + float64(len(order)-place)/float64(len(s.secrets))*4)
			}
		}
	}
	return outlooks
}
