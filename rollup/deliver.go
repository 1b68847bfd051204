package rollup

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// deliver delivers the cells in order. Each block is the receiver's to keep.
func deliver[R any](ctx context.Context, space *skeleton.Space, spec *roll.Spec, deliver func(*block[R])) error {
	if spec == nil {
		return nil
	}
	return roll.Run(ctx, *spec, func() roll.Part { return &part[R]{space: space, deliver: deliver} })
}

// A block is at least one cell. Its keys stay as codes, which are smaller than
// skeletons and give the garbage collector nothing to scan.
type block[R any] struct {
	codes  [][]uint32 // by dimension
	values []R
	// filled is false for a target without facts.
	filled []bool
}

// cells yields the cells that have facts.
func (b *block[R]) cells(space *skeleton.Space) iter.Seq[skeleton.Keyed[R]] {
	return func(yield func(skeleton.Keyed[R]) bool) {
		keys := newDecoder(space)
		for row, value := range b.values {
			if b.filled[row] && !yield(skeleton.Keyed[R]{Key: b.key(keys, row), Value: value}) {
				return
			}
		}
	}
}

func (b *block[R]) key(keys decoder, row int) skeleton.Skeleton {
	return keys.decode(func(axis int) uint32 { return b.codes[axis][row] })
}

// compare orders a row and the codes of a key.
func (b *block[R]) compare(row int, codes []uint32) int {
	for axis, code := range codes {
		if order := cmp.Compare(b.codes[axis][row], code); order != 0 {
			return order
		}
	}
	return 0
}

// A part copies the engine's blocks, and reads their values.
type part[R any] struct {
	space   *skeleton.Space
	blocks  []*block[R]
	deliver func(*block[R])
}

func (p *part[R]) Add(from *roll.Block) (err error) {
	b := &block[R]{values: make([]R, from.Len), filled: make([]bool, from.Len)}
	for _, codes := range from.Codes {
		b.codes = append(b.codes, slices.Clone(codes))
	}
	values := from.States[0].(column[R])
	for row := range from.Len {
		if b.values[row], b.filled[row], err = values.get(row); err != nil {
			return fmt.Errorf("cell %v: %w", b.key(newDecoder(p.space), row), err)
		}
	}
	p.blocks = append(p.blocks, b)
	return nil
}

func (p *part[R]) Flush() error {
	for _, b := range p.blocks {
		p.deliver(b)
	}
	p.blocks = nil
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
