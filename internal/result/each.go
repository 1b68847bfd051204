package result

import (
	"context"
	"errors"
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
	if r == nil || r.Stream == nil {
		return ErrNone
	}
	return r.Stream(ctx, func() Part { return &holder{visit: visit} })
}

// ErrNone is the error of reading a result that is nil, as a review is unless it was asked for.
var ErrNone = errors.New("there is no such result: the table was not asked to make it")

// Collect returns all the rows of a result of numbers as one block.
func Collect(ctx context.Context, r *Result) (*Block, error) {
	all := &Block{Members: make([][]uint32, len(r.Keys))}
	for range r.Columns {
		all.Values = append(all.Values, Values{Numbers: new(decimal.Vector)})
	}
	return all, r.Each(ctx, func(block *Block) error {
		for key, members := range block.Members {
			all.Members[key] = append(all.Members[key], members...)
		}
		for i, values := range block.Values {
			into := all.Values[i].Numbers
			into.Widen(values.Numbers.Form)
			into.Resize(all.Len + block.Len)
			for row := range block.Len {
				into.SetFrom(all.Len+row, values.Numbers, row)
			}
		}
		all.Len += block.Len
		return nil
	})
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
