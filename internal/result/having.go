package result

import (
	"context"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// Having keeps the rows whose last column is 1, and takes that column away.
type Having struct {
	// Condition is what that column was worked out from.
	Condition string
}

func (h Having) String() string { return "keep the rows where " + h.Condition }

// Apply implements [Stage].
func (h Having) Apply(_ context.Context, in *Result) (*Result, error) {
	last := len(in.Columns) - 1
	out := *in
	out.Columns = in.Columns[:last]
	out.Stream = func(ctx context.Context, newPart func() Part) error {
		return in.Stream(ctx, func() Part {
			kept := Block{Members: make([][]uint32, len(in.Keys)), Values: make([]Values, last)}
			return &rowFilter{Part: newPart(), kept: kept, numbers: make([]decimal.Vector, last)}
		})
	}
	return &out, nil
}

type rowFilter struct {
	Part
	rows    []uint32
	numbers []decimal.Vector
	kept    Block
}

func (f *rowFilter) Add(block *Block) error {
	passes := block.Values[len(f.numbers)].Numbers
	f.rows = f.rows[:0]
	for row := range block.Len {
		if passes.Float64(row) == 1 {
			f.rows = append(f.rows, uint32(row))
		}
	}
	if len(f.rows) == 0 {
		return nil
	}
	f.kept.Len = len(f.rows)
	for key := range f.kept.Members {
		f.kept.Members[key] = mem.Gather(f.kept.Members[key], block.Members[key], f.rows)
	}
	for column := range f.numbers {
		f.numbers[column].Take(block.Values[column].Numbers, f.rows)
		f.kept.Values[column].Numbers = &f.numbers[column]
	}
	return f.Part.Add(&f.kept)
}
