package job

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/dictionary"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// declared is the links of a hierarchy, and where each was written.
type declared struct {
	links []graph.Link
	spots []spot
	files []string
	// single numbers the members that may have only one link, and linkOf has that link.
	single dictionary.Table
	linkOf []int
}

// A spot is a place in one of the files, at a quarter of the size.
type spot struct{ file, line uint32 }

func (d *declared) add(link graph.Link, at source.Place) {
	if len(d.links) == cap(d.links) { // append alone would copy a large hierarchy five times over
		d.links, d.spots = slices.Grow(d.links, len(d.links)), slices.Grow(d.spots, len(d.spots))
	}
	if len(d.files) == 0 || d.files[len(d.files)-1] != at.File {
		d.files = append(d.files, at.File)
	}
	d.links, d.spots = append(d.links, link), append(d.spots, spot{uint32(len(d.files) - 1), uint32(at.Line)})
}

func (d *declared) place(link int) source.Place {
	return source.Place{File: d.files[d.spots[link].file], Line: int64(d.spots[link].line)}
}

// addOnce adds a member that may be listed again, but only under the same parent.
func (d *declared) addOnce(id, parent string, at source.Place) error {
	number, isNew := d.single.Add([]byte(id))
	if isNew {
		d.linkOf = append(d.linkOf, len(d.links))
		d.add(graph.Link{ID: id, Parent: parent}, at)
		return nil
	}
	switch first := d.linkOf[number]; d.links[first].Parent {
	case parent:
		return nil
	case "":
		return at.Errorf("%s is the name of the root; remove it here, or rename the root with total", text.Quote(id))
	default:
		return at.Errorf("%s is under %s here, and under %s at %s; give each an id of its own, or list id and parent to share a member",
			text.Quote(id), text.Quote(parent), text.Quote(d.links[first].Parent), d.place(first))
	}
}

func (d *declared) addTree(members []Member, parent string) {
	for _, m := range members {
		d.add(graph.Link{ID: text.Clean(m.ID), Parent: parent}, m.at)
		d.addTree(m.Children, text.Clean(m.ID))
	}
}
