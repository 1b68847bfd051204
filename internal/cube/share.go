package cube

import (
	"context"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A Share is one of so many equal parts of some cells, counted from 0.
type Share struct{ Part, Of int }

// Whole is the share that has all cells.
var Whole = Share{0, 1}

// Range returns the share of n things: part 1 of 2 has 5 up to 10 of ten.
func (s Share) Range(n int) (from, to int) { return n * s.Part / s.Of, n * (s.Part + 1) / s.Of }

// EachOf is [Cells.Each] for a share. Cells without a method of this name all lie in the first.
func EachOf(cells Cells, share Share, visit func(*Chunk) error) error {
	if divisible, ok := cells.(interface {
		EachOf(Share, func(*Chunk) error) error
	}); ok {
		return divisible.EachOf(share, visit)
	}
	if share.Part > 0 {
		return nil
	}
	return cells.Each(visit)
}

// Readers is how many of the workers it pays to read some cells with.
func Readers(cells Cells, workers int) int {
	const least = 8 * ChunkSize
	return max(1, min(workers, cells.Len()/least))
}

// EachAtOnce is [Cells.Each] by so many readers side by side. It stops when the context ends.
func EachAtOnce(ctx context.Context, cells Cells, readers int, visit func(reader int, chunk *Chunk) error) error {
	return parallel.Each(ctx, readers, readers, func(_, reader int) error {
		return EachOf(cells, Share{reader, readers}, func(chunk *Chunk) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(reader, chunk)
		})
	})
}
