// Package frequency reads a table of counts as the file that has a row for each respondent.
package frequency

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// Expand returns the source in which each row stands as often as a column says.
func Expand(counts source.Source, column string) source.Source {
	return &expanded{counts, column, math.MaxInt32}
}

// WithoutZeros returns the source in which each row stands once, unless the column says 0.
func WithoutZeros(counts source.Source, column string) source.Source {
	return &expanded{counts, column, 1}
}

type expanded struct {
	counts source.Source
	column string
	most   int64 // times that a row stands
}

func (e *expanded) Columns(ctx context.Context, likely []string) ([]string, error) {
	return e.counts.Columns(ctx, append(slices.Clip(likely), e.column))
}

func (e *expanded) Origins(ctx context.Context, likely []string) ability.Origins {
	return ability.OriginsOf(ctx, e.counts, append(slices.Clip(likely), e.column))
}

func (e *expanded) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	// The need is its own, so that reading it leaves those of the measures as they are.
	need := len(request.Needs)
	request.Needs = append(slices.Clip(request.Needs), source.Need{Column: e.column, Kind: source.Number})
	if request.Summed != nil { // the counts are, in effect, and so a file of them may end in notes
		request.Summed = append(slices.Clip(request.Summed), e.column)
	}
	batches := make([]batch, max(1, request.Workers))
	return e.counts.Scan(ctx, request, func(worker int, whole source.Batch) error {
		b := &batches[worker]
		b.Batch = whole
		b.readCounts(whole.Numbers(need, nil), e.column, e.most)
		source.RowFaults(whole, source.Rows{}) // a row that stands for nobody cannot be wrong
		return b.deliver(ctx, func() error { return b.guard.Visit(visit, worker, b, request.Skip) })
	})
}

// A batch is a stretch of the respondents that one batch of counts stands for.
type batch struct {
	sourcekit.Subset
	guard  sourcekit.FaultGuard
	counts []int64
	// faults are by row of the counts. Such a row comes once, so that a filter can excuse it.
	faults map[uint32]error
}

func (b *batch) readCounts(counts source.Numbers, column string, most int64) {
	b.counts, b.faults = b.counts[:0], map[uint32]error{}
	for row := range counts.Len() {
		count, ok := wholeNumber(counts, row)
		if !ok {
			count = 1
			problem := fmt.Sprintf("is no number of respondents, which must be whole and from 0 to %d", math.MaxInt32)
			b.faults[uint32(row)] = &source.ValueError{Column: column, Value: string(counts.Append(nil, row, 0)), Problem: problem}
		}
		b.counts = append(b.counts, min(count, most))
	}
	for _, fault := range counts.Faults {
		b.faults[uint32(fault.Row)] = fault.Err
	}
}

func wholeNumber(numbers source.Numbers, row int) (int64, bool) {
	if exact, ok := numbers.Exact(row); ok {
		whole, isWhole := exact.Trim(0).Scaled(0)
		return whole, isWhole && whole >= 0 && whole <= math.MaxInt32
	}
	value := numbers.Float64(row)
	return int64(value), value == math.Trunc(value) && value >= 0 && value <= math.MaxInt32
}

func (b *batch) deliver(ctx context.Context, visit func() error) error {
	const size = 4096
	for row := 0; row < len(b.counts) && ctx.Err() == nil; {
		b.Kept = b.Kept[:0]
		for row < len(b.counts) && len(b.Kept) < size {
			if b.counts[row] == 0 {
				row++
				continue
			}
			b.Kept = append(b.Kept, uint32(row))
			b.counts[row]--
		}
		if len(b.Kept) == 0 {
			break
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Faults adds the bad counts to [source.RowFaults].
func (b *batch) Faults(rows source.Rows) []source.Fault {
	b.guard.Asked()
	faults := slices.Clone(b.Subset.Faults(rows))
	for i := 0; len(b.faults) > 0 && (rows == nil && i < b.Len() || i < len(rows)); i++ {
		if err := b.faults[b.Kept[sourcekit.RowAt(rows, i)]]; err != nil {
			faults = append(faults, source.Fault{Row: i, Err: err})
		}
	}
	slices.SortStableFunc(faults, func(a, b source.Fault) int { return a.Row - b.Row })
	return faults
}
