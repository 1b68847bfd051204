// Package frame has the hierarchy of one dimension: all its bones, checked and
// put in order. Package factory builds frames.
//
// A frame may be ragged and have several roots. A bone may have several parents,
// and a link may have a weight that multiplies what the child adds to its
// parent's sums. [Frame.RepeatedLabels] and [Frame.Overlaps] point out what is
// allowed, but often a slip.
//
// Every look-up takes a text as it is spelled, or else trimmed and in any letter
// case if that fits just one spelling.
package frame

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

// The errors of a look-up.
var (
	ErrUnknown   = errors.New("has no member")
	ErrAmbiguous = errors.New("has several members labelled")
)

// A Frame is one dimension's bones. It is immutable, and safe for concurrent use.
// A nil or zero Frame has no bones.
type Frame graph.Graph

func (f *Frame) graph() *graph.Graph {
	if g := (*graph.Graph)(f); g != nil && g.Len() > 0 {
		return g
	}
	return graph.Empty()
}

func (f *Frame) at(code uint32) bone.Bone { return bone.Bone(f.graph().Node(code)) }

// Name is the dimension's name.
func (f *Frame) Name() string { return f.graph().Name() }

// String returns the name.
func (f *Frame) String() string { return f.Name() }

// Len counts the positions: one for each bone, and one for each label whose
// facts count under all its bearers.
func (f *Frame) Len() int { return f.graph().Len() }

// At returns the bone at a position, or the zero Bone if there is none.
func (f *Frame) At(position int) bone.Bone {
	if position < 0 || position >= f.Len() {
		return bone.Bone{}
	}
	return f.at(uint32(position))
}

// All yields the bones: parents first, depth first, a shared one at its first place.
func (f *Frame) All() iter.Seq[bone.Bone] { return f.where(func(bone.Bone) bool { return true }) }

// Roots yields the bones without parents.
func (f *Frame) Roots() iter.Seq[bone.Bone] { return slices.Values(f.bones(f.graph().Roots())) }

// Leaves yields the bones without children.
func (f *Frame) Leaves() iter.Seq[bone.Bone] { return f.where(bone.Bone.IsLeaf) }

func (f *Frame) where(keep func(bone.Bone) bool) iter.Seq[bone.Bone] {
	return func(yield func(bone.Bone) bool) {
		for code := range uint32(f.Len()) {
			if !f.graph().Hidden(code) && keep(f.at(code)) && !yield(f.at(code)) {
				return
			}
		}
	}
}

func (f *Frame) bones(codes []uint32) []bone.Bone {
	bones := make([]bone.Bone, len(codes))
	for i, code := range codes {
		bones[i] = f.at(code)
	}
	return bones
}

// Find returns the bone that a fact names. That is [Frame.ByID], unless the
// frame was built to match labels, or from values: each of those names the bone
// that it made, as 111 does 0111, and a day its month.
func (f *Frame) Find(name string) (bone.Bone, error) {
	byLabel := f.graph().Naming().ByLabel
	code, ok := f.graph().Resolve(name, byLabel)
	if !ok {
		return bone.Bone{}, f.miss(name, byLabel)
	}
	return f.at(code), nil
}

// ByID returns the bone with that id.
func (f *Frame) ByID(id string) (bone.Bone, error) {
	if code, ok := f.graph().Find(id, false); ok {
		return f.at(code), nil
	}
	return bone.Bone{}, f.miss(id, false)
}

// ByLabel returns the one bone with that label.
func (f *Frame) ByLabel(label string) (bone.Bone, error) {
	if bearers := f.AllByLabel(label); len(bearers) == 1 {
		return bearers[0], nil
	}
	return bone.Bone{}, f.miss(label, true)
}

// AllByLabel returns every bone with that label.
func (f *Frame) AllByLabel(label string) []bone.Bone { return f.bones(f.graph().Bearers(label)) }

// miss explains why a name is not that of one bone.
func (f *Frame) miss(name string, byLabel bool) error {
	names, bearers := f.graph().IDs(), f.AllByLabel(name)
	switch {
	case byLabel && len(bearers) > 1:
		return fmt.Errorf("%s %w %s, such as %s and %s; name one by its id, or build the frame with factory.AmbiguousAll",
			f.Name(), ErrAmbiguous, text.Quote(name), text.Quote(bearers[0].ID()), text.Quote(bearers[1].ID()))
	case byLabel:
		names = f.graph().Labels()
	case len(bearers) > 0:
		return fmt.Errorf("%s %w %s; that is the label of %s, and facts name labels only with factory.MatchLabels",
			f.Name(), ErrUnknown, text.Quote(name), text.Quote(bearers[0].ID()))
	}
	return &unknownError{f.Name(), name, names}
}

// An unknownError looks for the nearest name only if it is printed, since that
// reads all of them and a caller may skip many unknown facts.
type unknownError struct {
	dimension, name string
	names           iter.Seq[string]
}

func (e *unknownError) Error() string {
	return fmt.Sprintf("%s %v %s%s", e.dimension, ErrUnknown, text.Quote(e.name), text.Suggest(e.name, e.names))
}

func (e *unknownError) Unwrap() error { return ErrUnknown }

// Rename returns the same hierarchy as another dimension, with bones of its own.
// It is cheap, so one hierarchy can serve as both origin and destination.
func (f *Frame) Rename(name string) *Frame { return (*Frame)(f.graph().Renamed(name)) }

// Split returns a frame for each root, with bones of its own and the same name.
func (f *Frame) Split() []*Frame {
	var frames []*Frame
	for _, root := range f.graph().Roots() {
		frames = append(frames, (*Frame)(f.graph().Branch(root)))
	}
	return frames
}
