package rollup

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// roll delivers the cells in order. Each stretch is the receiver's to keep.
func roll[R any](ctx context.Context, space *skeleton.Space, spec *cube.Spec, deliver func(stretch[R])) error {
	if spec == nil {
		return nil
	}
	return cube.Roll(ctx, *spec, func() cube.Part { return &part[R]{keys: newDecoder(space), deliver: deliver} })
}

// A stretch is consecutive cells, and the targets among them that have no facts.
type stretch[R any] struct {
	cells []skeleton.Keyed[R]
	empty []skeleton.Skeleton
}

// A part turns the engine's blocks into stretches.
type part[R any] struct {
	stretch[R]
	keys    decoder
	deliver func(stretch[R])
}

func (p *part[R]) Add(block *cube.Block) error {
	values := block.States[0].(column[R])
	p.cells = slices.Grow(p.cells, block.Len)
	for row := range block.Len {
		key := p.keys.decode(func(axis int) uint32 { return block.Codes[axis][row] })
		switch value, ok, err := values.get(row); {
		case err != nil:
			return fmt.Errorf("cell %v: %w", key, err)
		case ok:
			p.cells = append(p.cells, skeleton.Keyed[R]{Key: key, Value: value})
		default:
			p.empty = append(p.empty, key)
		}
	}
	return nil
}

func (p *part[R]) Flush() error {
	p.deliver(p.stretch)
	p.stretch = stretch[R]{}
	return nil
}

// A decoder makes skeletons of the engine's codes, for one goroutine.
type decoder struct {
	space  *skeleton.Space
	graphs []*graph.Graph
	bones  []bone.Bone
}

func newDecoder(space *skeleton.Space) decoder {
	return decoder{space, graphsOf(space), make([]bone.Bone, space.Len())}
}

func (d decoder) decode(code func(axis int) uint32) skeleton.Skeleton {
	for axis, g := range d.graphs {
		d.bones[axis] = bone.Bone(g.Node(code(axis)))
	}
	key, _ := d.space.Of(d.bones...) // they are the space's own
	return key
}

// handOver rolls up in the background, and yields the cells on the caller's
// goroutine. However that ends, the workers are gone by then.
func handOver[R any](ctx context.Context, space *skeleton.Space, spec *cube.Spec, yield func(skeleton.Keyed[R]) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	stretches := make(chan stretch[R])
	var err error
	go func() {
		defer close(stretches)
		err = roll(ctx, space, spec, func(s stretch[R]) { stretches <- s })
	}()
	defer func() {
		cancel()
		for range stretches { //nolint:revive // lets the workers finish
		}
	}()
	for s := range stretches {
		for _, cell := range s.cells {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !yield(cell) {
				return nil
			}
		}
	}
	return err
}
