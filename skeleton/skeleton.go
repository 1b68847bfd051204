package skeleton

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/cellkey"
)

// A Skeleton is the key of a cell. The zero Skeleton has no bones, and belongs to no space.
type Skeleton struct {
	space *Space
	key   cellkey.Key
}

// Space returns the space that made the skeleton.
func (k Skeleton) Space() *Space { return k.space }

// At returns the bone of a dimension, counted from 0, or the zero Bone if there is none.
func (k Skeleton) At(dimension int) bone.Bone {
	if dimension < 0 || dimension >= k.space.Len() {
		return bone.Bone{}
	}
	return bone.Bone((*graph.Graph)(k.space.frames[dimension]).Node(k.space.layout.Code(k.key, dimension)))
}

// Bones returns the bones in the order of their dimensions.
func (k Skeleton) Bones() []bone.Bone {
	bones := make([]bone.Bone, k.space.Len())
	for i := range bones {
		bones[i] = k.At(i)
	}
	return bones
}

// Compare orders the skeletons of one space as results are: by the positions
// of their bones, the first dimension slowest.
func (k Skeleton) Compare(other Skeleton) int { return k.key.Compare(other.key) }

// String joins the ids with |. Within an id, | and \ get a \ before them.
func (k Skeleton) String() string {
	var printed strings.Builder
	for i := range k.space.Len() {
		if i > 0 {
			printed.WriteByte('|')
		}
		for _, c := range []byte(k.At(i).ID()) {
			if c == '|' || c == '\\' {
				printed.WriteByte('\\')
			}
			printed.WriteByte(c)
		}
	}
	return printed.String()
}

func splitIDs(printed string) (ids []string) {
	var id []byte
	for i := 0; i < len(printed); i++ {
		if printed[i] == '|' {
			ids, id = append(ids, string(id)), id[:0]
			continue
		}
		if printed[i] == '\\' && i+1 < len(printed) {
			i++
		}
		id = append(id, printed[i])
	}
	return append(ids, string(id))
}

// MarshalText is [Skeleton.String], so that skeletons can be values and keys in JSON.
func (k Skeleton) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Add returns the skeleton with one more dimension, at the end.
func (k Skeleton) Add(b bone.Bone) (Skeleton, error) { return assemble(append(k.Bones(), b)) }

// Replace returns the skeleton with another bone, of any frame, in a dimension's place.
func (k Skeleton) Replace(dimension string, b bone.Bone) (Skeleton, error) {
	i, err := k.space.Index(dimension)
	if err != nil {
		return Skeleton{}, err
	}
	return assemble(slices.Replace(k.Bones(), i, i+1, b))
}

// Keep returns the skeleton of just these dimensions, in this order.
func (k Skeleton) Keep(dimensions ...string) (Skeleton, error) {
	bones := make([]bone.Bone, len(dimensions))
	for kept, dimension := range dimensions {
		i, err := k.space.Index(dimension)
		if err != nil {
			return Skeleton{}, err
		}
		bones[kept] = k.At(i)
	}
	return assemble(bones)
}

// Drop returns the skeleton without these dimensions.
func (k Skeleton) Drop(dimensions ...string) (Skeleton, error) {
	for _, dimension := range dimensions {
		if _, err := k.space.Index(dimension); err != nil {
			return Skeleton{}, err
		}
	}
	return assemble(slices.DeleteFunc(k.Bones(), func(b bone.Bone) bool { return slices.Contains(dimensions, b.Dimension()) }))
}

// assemble returns the skeleton of some bones in the space of their frames.
func assemble(bones []bone.Bone) (Skeleton, error) {
	frames := make([]*frame.Frame, len(bones))
	for i, b := range bones {
		if frames[i] = frameOf(b); b.ID() == "" {
			return Skeleton{}, fmt.Errorf("dimension %d has the zero Bone", i)
		}
	}
	space, err := NewSpace(frames...)
	if err != nil {
		return Skeleton{}, err
	}
	return space.Of(bones...)
}
