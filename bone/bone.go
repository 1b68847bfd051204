// Package bone has the member of a hierarchy: a country, an account, a month.
//
// Bones come from a frame, which package factory builds. From any bone one can
// go up, down and sideways:
//
//	france, err := geo.Find("FR")
//	for ancestor := range france.Ancestors() {
//		fmt.Println(ancestor.Label())
//	}
//
// A bone may be shared by several parents. It then has its first place under the
// parent that comes first, depth first, and [Bone.Depth] and [Bone.Path] tell of
// that place. All else follows every link, and gives each bone once.
package bone

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

// ErrNotUnder reports that facts do not reach what was given as their ancestor.
var ErrNotUnder = errors.New("does not count in")

// A Bone is a member of one frame. It is small, and comparable with ==. The
// zero Bone has no id and no relatives, and belongs to no frame.
type Bone graph.Node

func (b Bone) graph() *graph.Graph { return graph.Node(b).Graph() }
func (b Bone) code() uint32        { return graph.Node(b).Code() }
func (b Bone) at(code uint32) Bone { return Bone(b.graph().Node(code)) }

// ID is unique within the bone's frame.
func (b Bone) ID() string { return b.graph().ID(b.code()) }

// String returns the id.
func (b Bone) String() string { return b.ID() }

// MarshalText is the id, so that bones can be values and keys in JSON.
func (b Bone) MarshalText() ([]byte, error) { return []byte(b.ID()), nil }

// Label is the bone's name for people, or its id if it has none.
func (b Bone) Label() string { return b.graph().Label(b.code()) }

// Dimension is the name of the bone's frame.
func (b Bone) Dimension() string { return b.graph().Name() }

// Position is where the bone stands in its frame: parents first, depth first.
func (b Bone) Position() int { return int(b.code()) }

// Depth counts the links up to a root, from the bone's first place.
func (b Bone) Depth() int { return b.graph().Level(b.code()) }

// IsRoot reports whether the bone has no parents.
func (b Bone) IsRoot() bool { return b.Depth() == 0 }

// IsLeaf reports whether the bone has no children.
func (b Bone) IsLeaf() bool { return b.graph().IsLeaf(b.code()) }

// Path returns the bones from a root down to the bone's first place.
func (b Bone) Path() []Bone {
	path := []Bone{b}
	for !b.IsRoot() {
		b = b.at(b.graph().Parents(b.code())[0].Member)
		path = append(path, b)
	}
	slices.Reverse(path)
	return path
}

// Parents yields each parent, and the weight that b has in it.
func (b Bone) Parents() iter.Seq2[Bone, decimal.Decimal] {
	return b.linked(b.graph().Parents(b.code()))
}

// Children yields each child, and the weight that it has in b.
func (b Bone) Children() iter.Seq2[Bone, decimal.Decimal] {
	return b.linked(b.graph().Children(b.code()))
}

func (b Bone) linked(edges []graph.Edge) iter.Seq2[Bone, decimal.Decimal] {
	return func(yield func(Bone, decimal.Decimal) bool) {
		for _, edge := range edges {
			if !b.graph().Hidden(edge.Member) && !yield(b.at(edge.Member), edge.Weight) {
				return
			}
		}
	}
}

// Ancestors yields all bones above b, in the frame's order.
func (b Bone) Ancestors() iter.Seq[Bone] { return b.among(b.above(), b.differs) }

// Roots yields the roots above b, or b if it is one.
func (b Bone) Roots() iter.Seq[Bone] { return b.among(b.above(), Bone.IsRoot) }

// Descendants yields all bones below b, in the frame's order.
func (b Bone) Descendants() iter.Seq[Bone] { return b.among(b.below(), b.differs) }

// Leaves yields the leaves below b, or b if it is one.
func (b Bone) Leaves() iter.Seq[Bone] { return b.among(b.below(), Bone.IsLeaf) }

// Siblings yields the other children of b's parents, or the other roots.
func (b Bone) Siblings() iter.Seq[Bone] {
	if b.IsRoot() {
		return b.among(b.graph().Roots(), b.differs)
	}
	var family []uint32
	for parent := range b.Parents() {
		for child := range parent.Children() {
			family = append(family, child.code())
		}
	}
	slices.Sort(family)
	return b.among(slices.Compact(family), b.differs)
}

func (b Bone) above() []uint32         { return b.graph().Closure(b.code(), (*graph.Graph).Parents) }
func (b Bone) below() []uint32         { return b.graph().Closure(b.code(), (*graph.Graph).Children) }
func (b Bone) differs(other Bone) bool { return other.code() != b.code() }

func (b Bone) among(codes []uint32, keep func(Bone) bool) iter.Seq[Bone] {
	return func(yield func(Bone) bool) {
		for _, code := range codes {
			if !b.graph().Hidden(code) && keep(b.at(code)) && !yield(b.at(code)) {
				return
			}
		}
	}
}

// WeightIn returns what b's values are multiplied by in an ancestor's sums, and
// 1 for b itself. The error is [ErrNotUnder] if b lies elsewhere in the frame,
// or below a link of weight 0.
func (b Bone) WeightIn(ancestor Bone) (decimal.Decimal, error) {
	if ancestor.graph() != b.graph() {
		return decimal.Decimal{}, fmt.Errorf("%s and %s are bones of different frames", text.Quote(b.ID()), text.Quote(ancestor.ID()))
	}
	over, err := b.graph().Over(b.code(), nil)
	if err != nil {
		return decimal.Decimal{}, err
	}
	for _, edge := range over {
		if edge.Member == ancestor.code() {
			return edge.Weight, nil
		}
	}
	return decimal.Decimal{}, fmt.Errorf("%s %w %s", text.Quote(b.ID()), ErrNotUnder, text.Quote(ancestor.ID()))
}
