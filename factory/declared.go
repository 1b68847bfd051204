package factory

import (
	"errors"
	"fmt"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
)

// A Link is a bone and one of its parents.
type Link struct {
	// Parent is empty for a root. Label may be empty.
	ID, Parent, Label string
	// Weight multiplies what the bone adds to the parent's sums. Nil is 1, and
	// nothing at all passes a link of weight 0.
	Weight *decimal.Decimal
	// From and To are the first and the last day on which the link holds, each in its
	// own zone. The zero time is open. Only package query knows the dates of facts, so
	// only it takes a frame with such links.
	From, To time.Time
}

func (l Link) days() *calendar.Period {
	if l.From.IsZero() && l.To.IsZero() {
		return nil
	}
	days := calendar.Always
	if !l.From.IsZero() {
		days.First = max(days.First, calendar.DayOf(l.From))
	}
	if !l.To.IsZero() {
		days.Last = min(days.Last, calendar.DayOf(l.To))
	}
	return &days
}

// FromParents builds a frame from rows that each name a bone's parent. A bone
// with several parents has several rows.
func FromParents[Row any](name string, rows []Row, describe func(Row) Link, options ...Option) (*frame.Frame, error) {
	if describe == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	var d draft
	for i, row := range rows {
		d.add(i, describe(row))
	}
	return d.build(name, options)
}

// A ChildLink is a bone and one of its children.
type ChildLink struct {
	// Child is empty for a leaf. Label is that of ID, and may be empty.
	ID, Child, Label string
	// Weight is that of the child; see [Link].
	Weight *decimal.Decimal
}

// FromChildLinks is [FromChildren] for rows that each name one child.
func FromChildLinks[Row any](name string, rows []Row, describe func(Row) ChildLink, options ...Option) (*frame.Frame, error) {
	if describe == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	return FromChildren(name, rows, func(row Row) Family {
		link := describe(row)
		family := Family{ID: link.ID, Label: link.Label}
		if text.Clean(link.Child) == "" {
			return family
		}
		family.Children = []string{link.Child}
		if link.Weight != nil {
			family.Weights = []decimal.Decimal{*link.Weight}
		}
		return family
	}, options...)
}

// A Family is a bone and its children.
type Family struct {
	ID, Label string
	Children  []string
	// Weights is nil, or has the weight of each child; see [Link].
	Weights []decimal.Decimal
}

// FromChildren builds a frame from rows that each list a bone's children. A leaf
// needs no row. The root is the bone that no row lists; a second one suggests a
// mistyped child, and is an error without [ManyRoots].
func FromChildren[Row any](name string, rows []Row, describe func(Row) Family, options ...Option) (*frame.Frame, error) {
	if describe == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	d := draft{rootsImplied: true}
	for i, row := range rows {
		family := describe(row)
		if family.Weights != nil && len(family.Weights) != len(family.Children) {
			return nil, blame(name, i, fmt.Errorf("%s has %d children, but %d weights", text.Quote(family.ID), len(family.Children), len(family.Weights)))
		}
		d.add(i, Link{ID: family.ID, Label: family.Label})
		for j, child := range family.Children {
			link := Link{ID: child, Parent: family.ID}
			if family.Weights != nil {
				link.Weight = &family.Weights[j]
			}
			d.add(i, link)
		}
	}
	return d.build(name, options)
}

// FromLevels builds a frame from rows that each give the ids along one branch,
// widest first, under the root Total. An id that is empty, or repeats the one
// before it, is skipped. One id under two parents is an error: where names repeat
// in different places, use [FromPaths].
func FromLevels[Row any](name string, rows []Row, levels func(Row) []string, options ...Option) (*frame.Frame, error) {
	if levels == nil {
		return nil, fmt.Errorf("%s: %w", name, errNilFunction)
	}
	s, err := settle(levelled, implied.Shape{}, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var d draft
	d.AddOnce(s.Root(), "", 0)
	var ids []string
	for i, row := range rows {
		ids = ids[:0]
		for _, level := range levels(row) {
			ids = append(ids, text.Clean(level))
		}
		if clash := d.AddBranch(s.Root(), ids, i); clash != nil {
			return nil, blame(name, i, explain(clash))
		}
	}
	return d.build(name, nil)
}

func explain(clash *graph.Clash[int]) error {
	if clash.FirstParent == "" {
		return fmt.Errorf("%s is the name of the root; remove it here, or rename the root with factory.Total", text.Quote(clash.ID))
	}
	return fmt.Errorf("%s lies under both %s and %s; give each place an id of its own",
		text.Quote(clash.ID), text.Quote(clash.FirstParent), text.Quote(clash.Parent))
}

// A draft is links, and the row that each came from.
type draft struct {
	graph.List[int]
	// rootsImplied says that no row states that its bone is a root.
	rootsImplied bool
}

func (d *draft) add(row int, link Link) {
	d.Add(graph.Link{ID: link.ID, Parent: link.Parent, Label: link.Label, Weight: link.Weight, Days: link.days()}, row)
}

func (d *draft) build(name string, options []Option) (*frame.Frame, error) {
	s, err := settle(linked, implied.Shape{}, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	g, err := d.Build(name, s.Options)
	if err == nil && s.ambiguousAll {
		g, err = g.WithSharedLabels()
	}
	if fault, ok := errors.AsType[*graph.LinkError](err); ok {
		return nil, blame(name, d.Origins[fault.Index], inGo(err))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, inGo(err))
	}
	if roots := g.Roots(); d.rootsImplied && len(roots) > 1 && !s.ManyRoots {
		return nil, fmt.Errorf("%s: neither %s nor %s is listed as a child, and only one can be the root; correct the lists, or pass factory.ManyRoots()",
			name, text.Quote(g.ID(roots[0])), text.Quote(g.ID(roots[1])))
	}
	return (*frame.Frame)(g.WithNaming(graph.Naming{ByLabel: s.byLabel})), nil
}
