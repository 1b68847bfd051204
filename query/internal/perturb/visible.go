package perturb

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// Published returns a table without the members that only its facts would give away. If
// the one person of a village falls to 0, the village is neither an empty row nor
// a name in a report's picker. A member stays if the job names it, or if some written
// cell above 0 has it.
func (p *Plan) Published(ctx context.Context, t *table.Table) (*table.Table, error) {
	visible := make([][]bool, len(t.By))
	var implied []int
	for axis, a := range t.Axes[:len(t.By)] {
		if !a.IsDeclared() {
			visible[axis] = t.Mentioned(axis)
			implied = append(implied, axis)
		}
	}
	if t.Targets != nil || implied == nil {
		return t.Narrowed(visible)
	}
	large, err := p.largeCells(ctx, t, implied)
	for _, axis := range implied {
		if err == nil {
			t.Axes[axis].MarkWantedAbove(large[axis], visible[axis])
			err = p.markRest(ctx, t, axis, visible[axis])
		}
	}
	if err != nil {
		return nil, err
	}
	return t.Narrowed(visible)
}

// largeCells marks, on some axes, the members that lie in a written cell which is too large
// to fall to 0. That settles nearly all of them, and mostly long before the last base cell.
func (p *Plan) largeCells(ctx context.Context, t *table.Table, axes []int) (large [][]bool, err error) {
	base := t.BaseCells()
	searches := make([]*search, cube.Readers(base, t.Workers()))
	for i := range searches {
		searches[i] = newSearch(t, axes, p.leastSafeCount())
	}
	err = cube.EachAtOnce(ctx, base, len(searches), func(reader int, chunk *cube.Chunk) error { return searches[reader].add(chunk) })
	large = make([][]bool, len(t.Axes))
	for i, axis := range axes {
		large[axis] = make([]bool, t.Axes[axis].Graph.Len())
		for _, s := range searches {
			for code, lacking := range s.axes[i].lacking {
				large[axis][code] = large[axis][code] || lacking <= 0
			}
		}
	}
	if errors.Is(err, errAllLarge) {
		err = nil
	}
	return large, err
}

var errAllLarge = errors.New("every member lies in a large cell")

// A search is one reader's look for large cells.
type search struct {
	safe    int64
	covered [][]bool // by axis of the table
	axes    []searchedAxis
	left    int // members with facts that are in no large cell so far
}

type searchedAxis struct {
	key int
	// hasMargin says that a member's facts are all in one written cell.
	hasMargin bool
	// lacking is how many more facts would make each member's cell large.
	lacking []int64
}

func newSearch(t *table.Table, axes []int, safe int64) *search {
	s := &search{safe: max(1, safe)}
	for _, a := range t.Axes {
		s.covered = append(s.covered, a.Covered())
	}
	for _, axis := range axes {
		hasMargin := !slices.ContainsFunc(others(t, axis), func(other *members.Axis) bool { return !other.WantsAllFacts() })
		s.axes = append(s.axes, searchedAxis{axis, hasMargin, slices.Repeat([]int64{s.safe}, t.Axes[axis].Graph.Len())})
		s.left += len(t.Axes[axis].Codes())
	}
	return s
}

func (s *search) add(chunk *cube.Chunk) error {
	counts := chunk.States[0].(*state.Numbers).Values.Ints
	for _, a := range s.axes {
		for entry, code := range chunk.Codes[a.key] {
			if a.lacking[code] <= 0 {
				continue
			}
			if count := counts[chunk.Rows[entry]]; a.hasMargin || count >= s.safe && s.isWritten(chunk, entry) {
				a.lacking[code] -= count
				s.left -= mem.Bit(a.lacking[code] <= 0)
			}
		}
	}
	if s.left == 0 {
		return errAllLarge
	}
	return nil
}

func (s *search) isWritten(chunk *cube.Chunk, entry int) bool {
	for axis, codes := range chunk.Codes {
		if !s.covered[axis][codes[entry]] {
			return false
		}
	}
	return true
}

// leastSafeCount is above every count that may be published as 0.
func (p *Plan) leastSafeCount() (safe int64) {
	for _, row := range p.noise.Rows() {
		safe = max(safe, 1-row.Noise)
	}
	return safe
}

func others(t *table.Table, axis int) []*members.Axis {
	return slices.Delete(slices.Clone(t.Axes), axis, axis+1)
}

// markRest rolls up the cells of the members that are not yet known to be visible.
func (p *Plan) markRest(ctx context.Context, t *table.Table, axis int, visible []bool) error {
	rest := t.Axes[axis].Without(visible)
	if !slices.Contains(rest.Wanted, true) {
		return nil
	}
	return p.each(ctx, t, t.Rollup().Over(slices.Insert(others(t, axis), 0, rest)), func(block *result.Block, c *counts) {
		for _, row := range c.rowsAboveZero() {
			visible[block.Members[0][row]] = true
		}
	})
}
