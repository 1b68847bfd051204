// Package load reads the links of a hierarchy from rows and files, and keeps
// where each was written, so that an error in the graph can name its line.
//
//	var h load.Hierarchy
//	err := h.ReadLinks(ctx, rows, load.Columns{})
//	...
//	g, err := h.Build("region", graph.Options{})
package load

import (
	"errors"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Hierarchy gathers links from any number of parts. The zero value is empty.
type Hierarchy struct {
	// Workers read a list of links: by default, one for each core.
	Workers int
	// Namesakes lets a leaf in levels bear the name of a wider member, as a city may its
	// state's. Facts with that name are then the leaf's, so none of them may be a total.
	Namesakes bool

	aliases map[string]string
	list    graph.List[origin]
	files   []string
}

// An origin is a place in one of the files, at a quarter of the size.
type origin struct{ file, line uint32 }

func (h *Hierarchy) origin(at source.Place) origin {
	if len(h.files) == 0 || h.files[len(h.files)-1] != at.File {
		h.files = append(h.files, at.File)
	}
	return origin{uint32(len(h.files) - 1), uint32(at.Line)}
}

func (h *Hierarchy) place(o origin) source.Place {
	return source.Place{File: h.files[o.file], Line: int64(o.line)}
}

// Add adds a link as it is.
func (h *Hierarchy) Add(link graph.Link, at source.Place) { h.list.Add(link, h.origin(at)) }

// AddRoot adds the member under which levels and .hrc files hang. Several parts may share it.
func (h *Hierarchy) AddRoot(id string, at source.Place) error { return h.addOnce(id, "", at) }

// addOnce adds a member that may be listed again, but only under the same parent.
func (h *Hierarchy) addOnce(id, parent string, at source.Place) error {
	return h.explain(h.list.AddOnce(id, parent, h.origin(at)), at)
}

func (h *Hierarchy) explain(clash *graph.Clash[origin], at source.Place) error {
	switch {
	case clash == nil:
		return nil
	case clash.FirstParent == "":
		return at.Errorf("%s is the name of the root; remove it here, or rename the root with total", text.Quote(clash.ID))
	}
	return at.Errorf("%s is under %s here, and under %s at %s; give each an id of its own, or list id and parent to share a member",
		text.Quote(clash.ID), text.Quote(clash.Parent), text.Quote(clash.FirstParent), h.place(clash.FirstOrigin))
}

// Close follows the last part.
func (h *Hierarchy) Close() error {
	aliases, clash := h.list.SettleNamesakes()
	if clash != nil {
		return h.explain(clash, h.place(clash.Origin))
	}
	h.aliases = aliases
	return nil
}

// Build makes a graph of the links. It may be called again with other options.
func (h *Hierarchy) Build(name string, options graph.Options) (*graph.Graph, error) {
	g, err := h.list.Build(name, options)
	if bad, ok := errors.AsType[*graph.LinkError](err); ok {
		return nil, &source.Error{Place: h.place(h.list.Origins[bad.Index]), Err: bad.Err}
	}
	if err == nil && len(h.aliases) > 0 {
		g = g.WithNaming(graph.Naming{Aliases: h.aliases})
	}
	return g, err
}
