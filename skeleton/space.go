// Package skeleton has the key of a cell: one bone from each frame of a space.
//
// A [Space] is some frames in order, and makes the skeletons over them:
//
//	space, err := skeleton.NewSpace(geo, sector)
//	key, err := space.Find("FR", "Retail")
//
// A [Skeleton] is small, comparable with ==, and fit to be a map key. It prints
// as FR|Retail, which [Space.Parse] reads back. From a skeleton one can reach
// the cells above and below it, or the same cell with other dimensions.
//
// A [Stream] is values with their skeletons. Facts go into a rollup as one, and
// cells can come out as one.
package skeleton

import (
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/cellkey"
	"github.com/marrow-olap/marrow/internal/text"
)

// MaxDimensions is the most frames that a space may have.
const MaxDimensions = 32

// A Space is frames in order. The same frames in the same order always give the
// same *Space, so skeletons are equal however they were come by.
type Space struct {
	frames []*frame.Frame
	layout cellkey.Layout
}

// spaces leads from a spaceKey to a weak pointer, for as long as that space is in use.
var spaces sync.Map

type spaceKey [MaxDimensions]*frame.Frame

// NewSpace returns the space of frames that have different names.
func NewSpace(frames ...*frame.Frame) (*Space, error) {
	if len(frames) > MaxDimensions {
		return nil, fmt.Errorf("%d dimensions are more than the limit of %d", len(frames), MaxDimensions)
	}
	for i, f := range frames {
		if f.Len() == 0 {
			return nil, fmt.Errorf("dimension %d has no frame; package factory builds them", i)
		}
		if slices.ContainsFunc(frames[:i], func(other *frame.Frame) bool { return other.Name() == f.Name() }) {
			return nil, fmt.Errorf("two dimensions are named %s; rename one of the frames", text.Quote(f.Name()))
		}
	}
	var key spaceKey
	copy(key[:], frames)
	for {
		held, ok := spaces.Load(key)
		if !ok {
			fresh := newSpace(frames)
			if held, ok = spaces.LoadOrStore(key, weak.Make(fresh)); !ok {
				runtime.AddCleanup(fresh, func(stale spaceKey) { spaces.CompareAndDelete(stale, held) }, key)
				return fresh, nil
			}
		}
		if s := held.(weak.Pointer[Space]).Value(); s != nil {
			return s, nil
		}
		spaces.CompareAndDelete(key, held)
	}
}

func newSpace(frames []*frame.Frame) *Space {
	sizes := make([]int, len(frames))
	for i, f := range frames {
		sizes[i] = f.Len()
	}
	return &Space{slices.Clone(frames), cellkey.NewLayout(sizes)}
}

// Len counts the dimensions.
func (s *Space) Len() int {
	if s == nil {
		return 0
	}
	return len(s.frames)
}

// Frames returns the dimensions in order.
func (s *Space) Frames() []*frame.Frame {
	if s == nil {
		return nil
	}
	return slices.Clone(s.frames)
}

// String lists the dimensions' names, as in (geo, sector).
func (s *Space) String() string { return "(" + strings.Join(s.names(), ", ") + ")" }

func (s *Space) names() (names []string) {
	for _, f := range s.Frames() {
		names = append(names, f.Name())
	}
	return names
}

// Cells counts the possible skeletons.
func (s *Space) Cells() *big.Int {
	cells := big.NewInt(1)
	for _, f := range s.Frames() {
		var bones int64
		for range f.All() {
			bones++
		}
		cells.Mul(cells, big.NewInt(bones))
	}
	return cells
}

// Of returns the skeleton of one bone from each frame, in order.
func (s *Space) Of(bones ...bone.Bone) (Skeleton, error) {
	if err := s.expect(len(bones), "bones"); err != nil {
		return Skeleton{}, err
	}
	var codes [MaxDimensions]uint32
	for i, b := range bones {
		if frameOf(b) != s.frames[i] {
			return Skeleton{}, fmt.Errorf("%s is a bone of another frame than this space's %s", text.Quote(b.ID()), s.frames[i])
		}
		codes[i] = uint32(b.Position())
	}
	return Skeleton{s, s.layout.Pack(codes[:len(bones)])}, nil
}

func frameOf(b bone.Bone) *frame.Frame { return (*frame.Frame)(graph.Node(b).Graph()) }

// Find returns the skeleton of the bones that a fact names, one for each frame
// in order; see [frame.Frame.Find].
func (s *Space) Find(names ...string) (Skeleton, error) { return s.find(names, (*frame.Frame).Find) }

// Parse reads what [Skeleton.String] prints.
func (s *Space) Parse(printed string) (Skeleton, error) {
	if printed == "" {
		return s.Of()
	}
	return s.find(splitIDs(printed), (*frame.Frame).ByID)
}

func (s *Space) find(names []string, lookUp func(*frame.Frame, string) (bone.Bone, error)) (Skeleton, error) {
	if err := s.expect(len(names), "names"); err != nil {
		return Skeleton{}, err
	}
	var codes [MaxDimensions]uint32
	for i, name := range names {
		b, err := lookUp(s.frames[i], name)
		if err != nil {
			return Skeleton{}, err
		}
		codes[i] = uint32(b.Position())
	}
	return Skeleton{s, s.layout.Pack(codes[:len(names)])}, nil
}

func (s *Space) expect(given int, what string) error {
	if s == nil {
		return errors.New("there is no space; skeleton.NewSpace makes one")
	}
	if given != len(s.frames) {
		return fmt.Errorf("the space %v needs %d %s, not %d", s, len(s.frames), what, given)
	}
	return nil
}

// Index returns where a dimension stands in the space.
func (s *Space) Index(dimension string) (int, error) {
	for i := range s.Len() {
		if s.frames[i].Name() == dimension {
			return i, nil
		}
	}
	return 0, fmt.Errorf("the space %v has no dimension %s%s", s, text.Quote(dimension), text.Suggest(dimension, slices.Values(s.names())))
}

// Check returns an error unless the skeleton belongs to the space.
func (s *Space) Check(k Skeleton) error {
	switch {
	case k.space == nil:
		return errors.New("the zero Skeleton belongs to no space")
	case k.space == s:
		return nil
	case k.space.String() == s.String():
		return fmt.Errorf("%v belongs to other frames of the same names %v; build each frame once", k, s)
	}
	return fmt.Errorf("%v belongs to the space %v, not %v", k, k.space, s)
}
