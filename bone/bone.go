// Package bone has the member of a hierarchy.
package bone

import "github.com/marrow-olap/marrow/internal/graph"

// A Bone is a member of one frame. It is small and comparable.
type Bone graph.Node

func (b Bone) parts() (*graph.Graph, uint32) { return graph.Node(b).Graph(), graph.Node(b).Code() }

// ID is unique within the bone's frame.
func (b Bone) ID() string { g, c := b.parts(); return g.ID(c) }

// Label is the bone's name for people, or its id if it has none.
func (b Bone) Label() string { g, c := b.parts(); return g.Label(c) }

// Depth counts the links up to a root, from the bone's first place.
func (b Bone) Depth() int { g, c := b.parts(); return g.Level(c) }

// IsLeaf reports whether the bone has no children.
func (b Bone) IsLeaf() bool { g, c := b.parts(); return g.IsLeaf(c) }
