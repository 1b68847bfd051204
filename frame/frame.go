// Package frame has the validated hierarchy of one dimension.
package frame

import (
	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A Frame is one dimension's bones. It is immutable.
type Frame graph.Graph

func (f *Frame) graph() *graph.Graph { return (*graph.Graph)(f) }

// Name is the dimension's name.
func (f *Frame) Name() string { return f.graph().Name() }

// Len counts the bones.
func (f *Frame) Len() int { return f.graph().Len() }

// At returns the bone at a position in depth-first order.
func (f *Frame) At(position int) bone.Bone { return bone.Bone(f.graph().Node(uint32(position))) }
