package confidentiality

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/skeleton"
)

func decisionsOf(space *skeleton.Space, t Table) (disclosure.Decisions, error) {
	if t.Released != nil && len(t.Publish)+len(t.Hide) > 0 {
		return nil, errors.New("a table that is released is public already, so it takes no decisions")
	}
	targets := map[skeleton.Skeleton]bool{}
	for _, key := range t.Targets {
		targets[key] = true
	}
	decisions, public := disclosure.Decisions{}, slices.Concat(t.Publish, t.releasedKeys())
	for i, key := range slices.Concat(public, t.Hide) {
		if err := checkTarget(space, key); err != nil {
			return nil, err
		}
		if t.Targets != nil && !targets[key] {
			return nil, fmt.Errorf("%v is not among the targets", key)
		}
		members := make([]uint32, space.Len())
		for dimension := range members {
			members[dimension] = codeAt(key, dimension)
		}
		row, hide := disclosure.RowKey(members), i >= len(public)
		if hide && decisions[row].Publish {
			return nil, fmt.Errorf("%v is both to be published and to be hidden", key)
		}
		decisions[row] = disclosure.Decision{Publish: !hide, Hide: hide}
	}
	return decisions, nil
}

// releasedKeys come in one order, so that an error is always the same.
func (t Table) releasedKeys() []skeleton.Skeleton {
	return slices.SortedFunc(maps.Keys(t.Released), func(a, b skeleton.Skeleton) int { return strings.Compare(a.String(), b.String()) })
}

// checkReleases fails if a released value is not the present one.
func (s *study) checkReleases(ctx context.Context) error {
	for number, t := range s.given {
		now := map[skeleton.Skeleton]decimal.Decimal{}
		if t.Released != nil && s.space != nil {
			err := s.Sums(ctx, number, 0, func(members []uint32, sum decimal.Decimal) { now[keyIn(s.spaces[number], members)] = sum })
			if err != nil {
				return err
			}
		}
		for _, key := range t.releasedKeys() {
			if t.Released[key].Cmp(now[key]) != 0 {
				return fmt.Errorf("table %d: %v was released as %v, but it is now %v; the change may be one respondent's", number, key, t.Released[key], now[key])
			}
		}
	}
	return nil
}
