package formula

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/source"
)

// A Glossary gives the conditions of computed columns the meaning that they have in
// a query. It comes with the query's [source.Request]. Several files may ask at once.
type Glossary interface {
	// Define returns a column's formula with its comparisons rewritten. See also [Node.Watch].
	Define(column Definition, formula *Node, scope Scope) (*Node, error)
	// Run is the same for the glossaries of one run, which agree.
	Run() any
}

// SameRun reports whether a request's glossary agrees with an earlier one.
func SameRun(earlier Glossary, requested any) bool {
	glossary, ok := requested.(Glossary)
	return ok && glossary.Run() == earlier.Run()
}

// A Scope says what the names in a computed column's formula refer to.
type Scope struct {
	// Has reports whether the formula can read a column.
	Has func(name string) bool
	// Replaces reports whether this column or a later one has the name. With
	// account: left(account, 4), the query's account is not the one in the formula.
	Replaces func(name string) bool
	// Filters says that the formula is a source's where.
	Filters bool
}

// Watch is for a comparison or test that a glossary has just made. Its first argument
// will be shown to the watch, in each scan that needs the computed column.
func (n *Node) Watch(watch *filter.Watch) { n.watch = watch }

// define applies the glossary, if there is one, to the formula of the next column.
func (e *expansion) define(glossary Glossary) (*Node, error) {
	i := len(e.expanded)
	if glossary == nil {
		return e.formulas[i], nil
	}
	among := func(names []string, name string) bool {
		_, err := source.Find(names, name)
		return err == nil
	}
	return glossary.Define(e.definitions[i], e.formulas[i], Scope{
		Has:      func(name string) bool { return among(e.names[:i], name) || among(e.sourceColumns(), name) },
		Replaces: func(name string) bool { return among(e.names[i:], name) },
		Filters:  e.names[i] == whereColumn,
	})
}

// observe adds to the source's request what the watches in some formulas must see.
func (p *derivation) observe(formulas ...*Node) error {
	for _, formula := range formulas {
		for n := range formula.all() {
			if n.watch == nil || slices.Contains(p.watches, n.watch) {
				continue
			}
			observer, err := NewObserver(n.Args[0], n.watch, &p.request)
			if err != nil {
				return err
			}
			p.watches = append(p.watches, n.watch)
			p.observers = append(p.observers, observer)
			isRead := func(need int) bool { return slices.Contains(n.Args[0].Columns(), p.request.Needs[need].Column) }
			p.request.Tested = slices.DeleteFunc(p.request.Tested, isRead)
			p.request.Monthly = slices.DeleteFunc(p.request.Monthly, isRead)
		}
	}
	return nil
}

// run has read deliver the source's rows, and then shows the watches any that it skipped.
func (p *derivation) run(ctx context.Context, read func(source.Request) error) error {
	if p.observers == nil {
		return p.program.currencies.Check(read(p.request))
	}
	var skipped atomic.Bool
	request := p.request
	request.Skipped = func() {
		skipped.Store(true)
		if p.request.Skipped != nil {
			p.request.Skipped()
		}
	}
	err := p.program.currencies.Check(read(request))
	for i := 0; err == nil && skipped.Load() && i < len(p.observers); i++ {
		err = p.observers[i].CatchUp(ctx, p.source, p.request)
	}
	return err
}
