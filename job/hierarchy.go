package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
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
	identity := []byte(total)
	for _, h := range d.Hierarchy {
		identity = fmt.Appendf(identity, " %s %q %q %p", h.Source.identity(), []string{h.ID, h.Parent, h.Label, h.Weight}, h.Levels, h.Tree)
	}
	members, err := remember(p.hierarchies, string(identity), func() (*declared, error) { return p.declare(ctx, d.Hierarchy, total) })
	if err != nil {
		return nil, placed(d.lines.Of(kindHierarchy), err)
	}
	g, err := graph.Build(d.Name, members.Links, graph.Options{ManyRoots: d.ManyRoots, Overlap: graph.Overlap(d.Overlap)})
	if bad, ok := errors.AsType[*graph.LinkError](err); ok {
		return nil, placed(members.place(members.Origins[bad.Index]), bad.Err)
	}
	return (*frame.Frame)(g), placed(d.lines.Of(kindHierarchy), err)
}

func (p *planner) declare(ctx context.Context, parts []Hierarchy, total string) (*declared, error) {
	d := new(declared)
	for _, h := range parts {
		var err error
		if h.hangsUnderTotal() {
			_ = d.addOnce(total, "", h.Source.lines.Of("path")) // a root clashes with nothing
		}
		switch h.kind() {
		case kindTree:
			d.addTree(h.Tree, "")
		case formatHRC:
			err = p.readHRC(ctx, &h.Source, total, d)
		case kindLevels:
			err = p.readLevels(ctx, &h, total, d)
		default:
			err = p.readLinks(ctx, &h, d)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// eachRow reads the needs as text, and visits the rows in order.
func (p *planner) eachRow(ctx context.Context, s Source, needs []source.Need, visit func(r *row) error) error {
	rows, err := p.open(s)
	if err != nil {
		return err
	}
	r := row{fields: make([]string, len(needs))}
	columns := make([]source.Texts, len(needs))
	return rows.Scan(ctx, source.Request{Needs: needs, Workers: 1}, func(_ int, batch source.Batch) error {
		for need := range needs {
			columns[need] = batch.Texts(need, nil)
		}
		for index := range batch.Len() {
			r.batch, r.at = batch, batch.Place(index)
			for need, column := range columns {
				code := column.Codes[index]
				if column.Dict.HasFaults() && column.Dict.Fault(code) != nil {
					return placed(r.at, column.Dict.Fault(code))
				}
				r.fields[need] = column.Dict.Text(code)
			}
			if err := visit(&r); err != nil {
				return placed(r.at, err)
			}
		}
		return nil
	})
}

type row struct {
	fields []string
	at     source.Place
	batch  source.Batch
}

func (p *planner) readLinks(ctx context.Context, h *Hierarchy, d *declared) error {
	const id, parent, label, weight = 0, 1, 2, 3
	needs := []source.Need{
		id:     {Column: cmp.Or(h.ID, "id")},
		parent: {Column: cmp.Or(h.Parent, "parent")},
		label:  {Column: cmp.Or(h.Label, "label"), Optional: h.Label == ""},
		weight: {Column: cmp.Or(h.Weight, "weight"), Optional: h.Weight == ""},
	}
	err := p.eachRow(ctx, h.Source, needs, func(r *row) (err error) {
		link := graph.Link{ID: r.fields[id], Parent: r.fields[parent], Label: r.fields[label]}
		if r.fields[weight] != "" {
			link.Weight, err = parseWeight(needs[weight].Column, r.fields[weight], r.batch)
		}
		d.add(link, r.at)
		return err
	})
	if errors.Is(err, source.ErrNoColumn) {
		return fmt.Errorf("%w\n\ta hierarchy's keys id and parent choose its columns, or levels where it has one per level", err)
	}
	return err
}

func parseWeight(column, written string, batch source.Batch) (*decimal.Decimal, error) {
	switch written {
	case "+":
		return nil, nil
	case "-", "−", "–":
		return new(decimal.New(-1, 0)), nil
	case "~":
		return new(decimal.New(0, 0)), nil
	}
	figure, err := batch.Notation().ParseNumber(column, written)
	if err != nil {
		return nil, fmt.Errorf("%w; a weight is a number, or + - ~ for 1, -1 and 0", err)
	}
	var number decimal.Vector
	number.Reset(1)
	switch figure.Store(&number, 0); {
	case number.IsEmpty(0):
		return nil, nil
	case number.Form == decimal.Float:
		return nil, fmt.Errorf("the weight %s: %w", text.Quote(written), decimal.ErrOverflow)
	}
	return new(number.Decimal(0)), nil
}

func (p *planner) readLevels(ctx context.Context, h *Hierarchy, total string, d *declared) error {
	needs := make([]source.Need, len(h.Levels))
	for i, column := range h.Levels {
		needs[i].Column = column
	}
	return p.eachRow(ctx, h.Source, needs, func(r *row) error {
		return d.explain(d.AddBranch(total, r.fields, d.spot(r.at)), r.at)
	})
}
