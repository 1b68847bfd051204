package job

import (
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// declared is the links of a hierarchy, and where each was written.
type declared struct {
	graph.List[spot]
	files []string
}

// A spot is a place in one of the files, at a quarter of the size.
type spot struct{ file, line uint32 }

func (d *declared) spot(at source.Place) spot {
	if len(d.files) == 0 || d.files[len(d.files)-1] != at.File {
		d.files = append(d.files, at.File)
	}
	return spot{uint32(len(d.files) - 1), uint32(at.Line)}
}

func (d *declared) place(s spot) source.Place {
	return source.Place{File: d.files[s.file], Line: int64(s.line)}
}

func (d *declared) add(link graph.Link, at source.Place) { d.Add(link, d.spot(at)) }

// addOnce adds a member that may be listed again, but only under the same parent.
func (d *declared) addOnce(id, parent string, at source.Place) error {
	return d.explain(d.AddOnce(id, parent, d.spot(at)), at)
}

func (d *declared) explain(clash *graph.Clash[spot], at source.Place) error {
	switch {
	case clash == nil:
		return nil
	case clash.FirstParent == "":
		return at.Errorf("%s is the name of the root; remove it here, or rename the root with total", text.Quote(clash.ID))
	}
	return at.Errorf("%s is under %s here, and under %s at %s; give each an id of its own, or list id and parent to share a member",
		text.Quote(clash.ID), text.Quote(clash.Parent), text.Quote(clash.FirstParent), d.place(clash.FirstOrigin))
}

func (d *declared) addTree(members []Member, parent string) {
	for _, m := range members {
		d.add(graph.Link{ID: text.Clean(m.ID), Parent: parent}, m.at)
		d.addTree(m.Children, text.Clean(m.ID))
	}
}
