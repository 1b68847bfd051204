package query

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
)

// clone returns a block that has memory of its own.
func (b *Block) clone() *Block {
	own := &Block{Len: b.Len}
	for _, members := range b.Members {
		own.Members = append(own.Members, slices.Clone(members))
	}
	for _, values := range b.Values {
		if numbers := values.Numbers; numbers != nil {
			values.Numbers = new(decimal.Vector)
			values.Numbers.Take(numbers, cube.Sequence(b.Len))
		}
		own.Values = append(own.Values, Values{values.Numbers, slices.Clone(values.Marks)})
	}
	return own
}

// Each calls visit with the result's blocks, one at a time and in order. They
// are copies, which it may keep. Stream is faster, and [Result.Rows] is plainer.
func (r *Result) Each(ctx context.Context, visit func(*Block) error) error {
	return r.Stream(ctx, func() Part { return &holder{visit: visit} })
}

// A holder keeps the blocks of a stretch until it is their turn.
type holder struct {
	visit  func(*Block) error
	blocks []*Block
}

func (h *holder) Add(block *Block) error {
	h.blocks = append(h.blocks, block.clone())
	return nil
}

func (h *holder) Flush() error {
	blocks := h.blocks
	h.blocks = nil
	for _, block := range blocks {
		if err := h.visit(block); err != nil {
			return err
		}
	}
	return nil
}

// deliver hands a part one block as a stretch of its own.
func deliver(part Part, block *Block) error {
	if block.Len == 0 {
		return nil
	}
	if err := part.Add(block); err != nil {
		return err
	}
	return part.Flush()
}
