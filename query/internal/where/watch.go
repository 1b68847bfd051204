package where

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A watchList has the texts to watch, by the column or formula that they are compared with.
type watchList []*watched

type watched struct {
	subject *formula.Node
	texts   []filter.Text
}

// add takes a filter's texts. Written says where they stand.
func (l *watchList) add(m meaning, written filter.Text) {
	for _, value := range m.watched {
		if value == "" || value == implied.Blank {
			continue
		}
		w := l.find(m.subject)
		if w == nil {
			w = &watched{subject: m.subject}
			*l = append(*l, w)
		}
		written.Value = value
		w.texts = append(w.texts, written)
	}
}

func (l watchList) find(subject *formula.Node) *watched {
	for _, w := range l {
		if w.subject.String() == subject.String() {
			return w
		}
	}
	return nil
}

// A watch is at work on a subject, which the plan may know by several names.
type watch struct {
	*filter.Watch
	names []string
}

// newWatch lets a value stand for all the texts that would select it: the ids of the
// members above it, its year, and (blank).
func (g *Glossary) newWatch(w *watched) watch {
	names := []string{nameOf(w.subject)}
	var nested []*members.Dimension
	for _, d := range g.declared {
		if !sourcekit.SameColumn(nameOf(formula.Tuple(d.Columns())), names[0]) {
			continue
		}
		names = append(names, d.Name)
		if !d.IsDeclared() && !d.IsFlat() && !d.IsCalendar() {
			nested = append(nested, d)
		}
	}
	texts := slices.Clone(w.texts)
	years, inParts := false, nested != nil
	for i := range texts {
		texts[i].InPath = nested != nil || looksBlank(texts[i].Value)
		years = years || isYear(texts[i].Value)
		inParts = inParts || texts[i].InPath
	}
	if !years && !inParts {
		return watch{filter.NewWatch(texts, nil), names}
	}
	return watch{filter.NewWatch(texts, func(value string) []string { return textsOf(value, years, nested) }), names}
}

func textsOf(value string, years bool, dimensions []*members.Dimension) []string {
	texts := []string{value}
	if value == "" {
		texts[0] = implied.Blank
	}
	for _, d := range dimensions {
		m, _ := memberOf(d, value)
		texts = append(texts, m.Path...)
	}
	if !years {
		return texts
	}
	if year, isDate, _ := filter.YearOf("", value); isDate {
		texts = append(texts, calendar.ISO.Name(calendar.Years, year.First))
	}
	return texts
}

// A Watcher is a [Glossary] at work in one pass. It looks through all the facts for
// other spellings and look-alikes of the texts that filters and conditions name.
type Watcher struct {
	*Glossary
	pass      *pass.Pass
	watches   []watch
	observers []*formula.Observer

	// These are for computed columns, which the sources tell of as they are read.
	lock     sync.Mutex
	computed map[string]watch
	named    Named
}

// Start adds the watched columns to the pass's request, and makes itself its glossary.
func (g *Glossary) Start(p *pass.Pass) (*Watcher, error) {
	w := &Watcher{Glossary: g, pass: p, computed: map[string]watch{}, named: Named{}}
	for _, planned := range g.watched {
		started := g.newWatch(planned)
		observer, err := formula.NewObserver(planned.subject, started.Watch, &p.Request)
		if err != nil {
			return nil, err
		}
		w.watches = append(w.watches, started)
		w.observers = append(w.observers, observer)
	}
	p.Request.Glossary = w
	return w, nil
}

// Columns lists those whose every value must be seen.
func (w *Watcher) Columns() (columns []string) {
	for _, observer := range w.observers {
		columns = append(columns, observer.Subject.Columns()...)
	}
	return columns
}

// Observe must see each batch before anything else does.
func (w *Watcher) Observe(worker int, batch source.Batch) {
	for _, observer := range w.observers {
		observer.Observe(worker, batch)
	}
}

// CatchUp follows a scan in which the source skipped rows: see [formula.Observer.CatchUp].
func (w *Watcher) CatchUp(ctx context.Context, facts source.Source, request source.Request) error {
	for _, observer := range w.observers {
		if err := observer.CatchUp(ctx, facts, request); err != nil {
			return err
		}
	}
	return nil
}

// Errs lists what was found, once all the facts are read.
func (w *Watcher) Errs() (errs []error) {
	all := slices.Clone(w.watches)
	for _, key := range slices.Sorted(maps.Keys(w.computed)) {
		all = append(all, w.computed[key])
	}
	for _, one := range all {
		isItsOwn := func(name string) bool {
			return slices.ContainsFunc(one.names, func(own string) bool { return sourcekit.SameColumn(own, name) })
		}
		err := one.Err(func(value string) bool {
			return slices.ContainsFunc(w.Glossary.named[value], isItsOwn) || slices.ContainsFunc(w.named[value], isItsOwn)
		})
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// Run implements [formula.Glossary].
func (w *Watcher) Run() any { return w.pass.Problems }

// Define implements [formula.Glossary]. The files that share a definition share its
// watches, so a text occurs if any of them has it.
func (w *Watcher) Define(column formula.Definition, n *formula.Node, scope formula.Scope) (*formula.Node, error) {
	var list watchList
	subjects := map[*formula.Node]*formula.Node{} // by comparison
	bound, err := n.Rewrite(func(c formula.Comparison) (*formula.Node, error) {
		comparison, m, err := w.within(c, scope).bind(c)
		list.add(m, filter.Text{At: column.At, In: column.Title("column")})
		if len(m.watched) > 0 {
			subjects[comparison] = m.subject
		}
		return comparison, err
	})
	if err != nil {
		return nil, err
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	w.named.AddComparisons(n.Comparisons())
	for comparison, subject := range subjects {
		if planned := list.find(subject); planned != nil {
			comparison.Watch(w.computedWatch(column, n, planned))
		}
	}
	return bound, nil
}

func (w *Watcher) computedWatch(column formula.Definition, n *formula.Node, planned *watched) *filter.Watch {
	key := column.At.String() + "\n" + column.Name + "\n" + column.Formula + "\n" + planned.subject.String()
	if _, ok := w.computed[key]; !ok {
		started := w.newWatch(planned)
		// if(kind = 'web', 'Web', kind) mends a spelling, and so knows of both.
		started.names = append(started.names, key)
		w.named.Add(key, n.Texts()...)
		w.computed[key] = started
	}
	return w.computed[key].Watch
}
