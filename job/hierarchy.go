package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/graph/load"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
)

func (h Hierarchy) kind() string {
	switch {
	case len(h.Tree) > 0:
		return kindTree
	case len(h.Source.Paths) > 0 && h.Source.formatOf(h.Source.Paths[0]) == formatHRC:
		return formatHRC
	case len(h.Levels) > 0:
		return kindLevels
	}
	return kindLinks
}

func (h Hierarchy) hangsUnderTotal() bool { return h.kind() == kindLevels || h.kind() == formatHRC }

// frame builds a dimension's frame from its hierarchy.
func (p *planner) frame(ctx context.Context, d *Dimension) (*frame.Frame, error) {
	total := implied.Shape{Total: d.Total}.Root()
	namesakes := d.Inner == "" // else the facts may name the wider member
	identity := fmt.Append(nil, namesakes, total)
	for _, h := range d.Hierarchy {
		identity = fmt.Appendf(identity, " %s %q %q %p", h.Source.identity(), []string{h.ID, h.Parent, h.Label, h.Weight, h.From, h.To, h.Lead}, h.Levels, h.Tree)
	}
	links, err := remember(p.hierarchies, string(identity), func() (*load.Hierarchy, error) { return p.load(ctx, d.Hierarchy, total, namesakes) })
	if err != nil {
		return nil, placed(d.lines.Of(kindHierarchy), err)
	}
	g, err := links.Build(d.Name, graph.Options{ManyRoots: d.ManyRoots, Overlap: graph.Overlap(d.Overlap)})
	return (*frame.Frame)(g), placed(d.lines.Of(kindHierarchy), err)
}

// load reads the parts of a hierarchy as one.
func (p *planner) load(ctx context.Context, parts []Hierarchy, total string, namesakes bool) (*load.Hierarchy, error) {
	links := &load.Hierarchy{Namesakes: namesakes, Workers: p.threads}
	for _, h := range parts {
		if err := p.loadPart(ctx, links, &h, total); err != nil {
			return nil, err
		}
	}
	return links, links.Close()
}

func (p *planner) loadPart(ctx context.Context, links *load.Hierarchy, h *Hierarchy, total string) error {
	if h.hangsUnderTotal() {
		if err := links.AddRoot(total, h.Source.lines.Of("path")); err != nil {
			return err
		}
	}
	switch h.kind() {
	case kindTree:
		addTree(links, h.Tree, "")
		return nil
	case formatHRC:
		return p.loadHRC(ctx, links, h, total)
	}
	rows, err := p.open(h.Source)
	if err != nil {
		return err
	}
	if h.kind() == kindLevels {
		return links.ReadLevels(ctx, rows, total, h.Levels)
	}
	return links.ReadLinks(ctx, rows, load.Columns{ID: h.ID, Parent: h.Parent, Label: h.Label, Weight: h.Weight, From: h.From, To: h.To})
}

func addTree(links *load.Hierarchy, members []Member, parent string) {
	for _, m := range members {
		id := text.Clean(m.ID)
		links.Add(graph.Link{ID: id, Parent: parent}, m.at)
		addTree(links, m.Children, id)
	}
}

func (p *planner) loadHRC(ctx context.Context, links *load.Hierarchy, h *Hierarchy, total string) error {
	found, err := p.files(&h.Source)
	if err != nil {
		return err
	}
	if h.Source.Unpivot != nil || len(h.Source.Columns) > 0 || h.Source.Where != "" || len(h.Source.Unique) > 0 {
		return errors.New("an .hrc file has no columns to unpivot, add to or filter by")
	}
	for _, f := range found {
		file := load.HRC{Path: f.path, Input: input.Options{Encoding: h.Source.Encoding, Stdin: p.stdin}, Lead: h.Lead}
		if err := links.ReadHRC(ctx, file, total); err != nil {
			return err
		}
	}
	return nil
}
