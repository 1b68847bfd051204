package result

import "context"

// A Stage makes one result of another.
type Stage interface {
	// Apply may read the result that it is given, but does not change it.
	Apply(ctx context.Context, in *Result) (*Result, error)
	// String says what the stage does, for marrow explain.
	String() string
}

// Through applies stages in turn.
func Through(ctx context.Context, r *Result, stages ...Stage) (_ *Result, err error) {
	for _, stage := range stages {
		if r, err = stage.Apply(ctx, r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Map returns a result with other columns, whose blocks each pass through a function.
// Every worker gets a function of its own, which may keep memory between blocks.
// It may set the block's Values, but must not write into the vectors that it finds.
func Map(in *Result, columns []Column, newEdit func() func(*Block)) *Result {
	stream := func(ctx context.Context, newPart func() Part) error {
		return in.Stream(ctx, func() Part { return editor{newPart(), newEdit()} })
	}
	return &Result{Name: in.Name, Keys: in.Keys, Columns: columns, Stream: stream}
}

type editor struct {
	Part
	edit func(*Block)
}

func (e editor) Add(block *Block) error {
	e.edit(block)
	return e.Part.Add(block)
}
