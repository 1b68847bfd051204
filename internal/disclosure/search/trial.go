package search

import (
	"cmp"
	"context"
	"slices"
)

// try publishes the rows if every secret stays protected.
func (s *searcher) try(ctx context.Context, rows []int32) (outcome, error) {
	cells := s.cellsOf(rows)
	exposed, result := s.shake(cells), impossible
	if len(rows) > 1 || !s.betrays(cells, exposed) {
		if err := s.publish(ctx, cells); err != nil {
			return tiring, err
		}
		exposed, result = s.repair(ctx, exposed, rows)
	}
	s.restore(exposed)
	if result == impossible && s.basis.hasLost() {
		result = tiring
	}
	if result != found {
		s.basis.undo()
		return result, ctx.Err()
	}
	s.basis.commit()
	for _, row := range rows {
		s.shown[row] = true
	}
	return found, nil
}

// cellsOf returns the cells of some rows, the small ones first. To publish them in
// that order keeps the basis sparse, and often leaves nothing to do for their totals.
func (s *searcher) cellsOf(rows []int32) (cells []int32) {
	for _, row := range rows {
		cells = append(cells, s.cells[row]...)
	}
	all := s.problem.Cells
	slices.SortFunc(cells, func(a, b int32) int { return cmp.Or(len(all[a].Atoms)-len(all[b].Atoms), int(a-b)) })
	return cells
}

// shake sets aside the witnesses that move some cells, and returns the secrets that relied on them, ascending.
func (s *searcher) shake(cells []int32) []int32 {
	s.shaken = s.shaken[:0]
	for _, id := range cells {
		s.shaken = s.disturb(&s.problem.Cells[id], s.shaken)
	}
	slices.Sort(s.shaken)
	return slices.Compact(s.shaken)
}

// betrays reports whether one of the cells would give one of the secrets away
// outright. That is why most rows are refused, and it is far quicker to see than to try.
func (s *searcher) betrays(cells, secrets []int32) bool {
	return len(secrets) > 0 && slices.ContainsFunc(cells, func(id int32) bool {
		rates := s.basis.gauge.moving(&s.basis.pool, &s.problem.Cells[id])
		return slices.ContainsFunc(secrets, func(secret int32) bool {
			return s.basis.movesAlike(rates, &s.problem.Cells[s.secrets[secret].cell], &s.gauge)
		})
	})
}

func (s *searcher) publish(ctx context.Context, cells []int32) error {
	for _, id := range cells {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.basis.publish(&s.problem.Cells[id])
	}
	return nil
}

// repair protects secrets anew while some rows are on trial, and returns those that it has not, ascending.
func (s *searcher) repair(ctx context.Context, secrets, rows []int32) (exposed []int32, result outcome) {
	p := s.effort.patience(ctx, rows)
	if len(rows) > 1 && !s.distancesOnly {
		return s.protectEach(secrets, p, func(outcome) bool { return false })
	}
	// One failure is enough here, and the secrets that have failed of late are likely to do so again.
	slices.SortStableFunc(secrets, func(a, b int32) int { return s.secrets[b].failed - s.secrets[a].failed })
	exposed, result = secrets, tiring
	if !s.distancesOnly { // a row is mostly refused for a plain reason, so look for that first
		exposed, result = s.protectEach(exposed, patience{ctx, fewSteps, 0}, func(o outcome) bool { return o == impossible })
	}
	if result == tiring {
		exposed, result = s.protectEach(exposed, p, func(outcome) bool { return true })
	}
	slices.Sort(exposed)
	return exposed, result
}

// protectEach protects secrets until one fails in a way that makes it stop. It returns the others, and the last failure.
func (s *searcher) protectEach(secrets []int32, p patience, stops func(outcome) bool) (exposed []int32, failure outcome) {
	exposed = secrets[:0]
	for i, id := range secrets {
		result := s.protect(id, p)
		if result == found {
			continue
		}
		exposed, failure = append(exposed, id), result
		if stops(result) || p.ctx.Err() != nil {
			s.failures++
			s.secrets[id].failed = s.failures
			return append(exposed, secrets[i+1:]...), failure
		}
	}
	return exposed, failure
}

func (s *searcher) protect(id int32, p patience) outcome {
	s.seeker.defend(id, p, &s.defence)
	s.adopt(id, &s.defence)
	s.effort.left -= s.defence.work
	s.watch(id, s.defence.estimating)
	return s.defence.outcome
}
