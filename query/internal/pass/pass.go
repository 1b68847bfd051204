// Package pass holds what the stages share during one pass over the facts.
//
// Each stage comes in two halves. The prepared half, such as a dimension or a
// filter set, follows from the plan alone and never changes. The working half,
// such as the dimension's encoder, belongs to one [Pass]. So a prepared plan can
// run any number of times, even at once.
package pass

import (
	"context"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/source"
)

// A Pass is one reading of a source.
type Pass struct {
	// Request gathers the columns that keys and filters read.
	Request  source.Request
	Problems *Problems
	// Budget, unless nil, bounds the values that keys hold.
	Budget *cube.Budget

	byDay  map[int]bool
	halves map[any]any
}

// New returns a pass for that many workers.
func New(workers int, problems *Problems) *Pass {
	return &Pass{Request: source.Request{Workers: workers}, Problems: problems, byDay: map[int]bool{}, halves: map[any]any{}}
}

// Workers is how many batches may be at work at once.
func (p *Pass) Workers() int { return p.Request.Workers }

// Need adds a column to the request. One that is optional has a need of its own, so
// that it cannot excuse a missing column which something else reads.
func (p *Pass) Need(column string, kind source.Kind, optional bool) int {
	if !optional {
		return p.Request.Need(column, kind)
	}
	p.Request.Needs = append(p.Request.Needs, source.Need{Column: column, Kind: kind, Optional: true})
	return len(p.Request.Needs) - 1
}

// NeedDays notes that a need of kind Date must keep its days. Otherwise a source
// that adds up its own rows may deliver one day for all of a month.
func (p *Pass) NeedDays(need int) { p.byDay[need] = true }

// NeedsDays reports what [Pass.NeedDays] noted.
func (p *Pass) NeedsDays(need int) bool { return p.byDay[need] }

// Working returns the pass's working half of a prepared one, which the first call
// starts. All first calls come before the first batch.
func Working[W any](p *Pass, prepared any, start func() W) W {
	if half, ok := p.halves[prepared]; ok {
		return half.(W)
	}
	half := start()
	p.halves[prepared] = half
	return half
}

// A Key is something by which facts are folded: a dimension, the values of a
// distinct count, the outcome of a filter. Implementations are pointers.
type Key interface {
	// Columns lists the columns that the key reads.
	Columns() []string
	// Start returns the key's working half.
	Start(p *Pass) (KeyReader, error)
}

// A KeyReader gives each fact a small id.
type KeyReader interface {
	// Read returns the ids of the picked rows, which are valid until the worker's next
	// call. It omits a row that takes no part in the key's folds, as an empty value
	// takes none in a distinct count, by giving it the id [cube.Omitted].
	Read(c *Cursor, rows source.Rows) (ids []uint32, omits bool)
	// Finish follows the last Read.
	Finish()
}

// A Recoder is a [KeyReader] whose ids need more work once all are known.
type Recoder interface {
	// Recode follows Finish. It takes the cells of the folds that end in its key, and how many
	// keys each has. It returns the cells that replace them, or nil if they stay.
	Recode(ctx context.Context, folds []cube.Cells, keys []int) ([]cube.Cells, error)
}
