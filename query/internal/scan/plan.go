// Package scan makes the one pass over a source that feeds all its tables.
//
// Tables with the same filters share a [Feed], and within a feed a table uses
// another's [Fold] if that has its keys. Each batch then goes one way:
//
//	filter (package where) → encode (members) → read values (measure) → fold
//
// A value that cannot be read does not stop a batch. It becomes an error only if its
// row passes some table's filters and no dimension drops it.
package scan

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A Plan is what the tables over one source need of it. They add to it while they
// are prepared, and nothing changes it after that.
type Plan struct {
	Facts    source.Source
	Inputs   *measure.Inputs
	Glossary *where.Glossary
	// Declared judge every fact, whether or not a table shows them. Dimensions also
	// has the flat ones that only tables name.
	Declared, Dimensions []*members.Dimension
	// ByRow says that facts must come one by one, even from a source that could add them up.
	ByRow bool
	// Converted is [source.Request.Converted].
	Converted func(column string) bool

	feeds     []*Feed
	fractions *fractions // nil unless the plan has record keys
	unnamed   []*members.Dimension
}

// A Feed is the facts that some tables want, and the folds that they go into.
type Feed struct {
	// Filters has one set for each of those tables' wheres. A fact must pass one of them.
	Filters []*where.Set
	// setsAside keeps the reported totals that a dimension drops, for a check.
	setsAside bool
	// side says that the facts go into no table, and lenient that their problems are none.
	side, lenient bool
	folds         []*Fold
	// marks are the filters that only tell facts apart: see [Plan.Mark].
	marks []*where.Set
}

// A Fold merges a feed's facts by some keys, for one table or several.
type Fold struct {
	Keys     []pass.Key
	Partials []measure.Partial
	// trailing is the last of the keys, if that is never rolled up.
	trailing pass.Key
}

// NewPlan returns a plan without tables.
func NewPlan(facts source.Source, declared []*members.Dimension, inputs *measure.Inputs, texts where.Named) *Plan {
	return &Plan{Facts: facts, Inputs: inputs, Glossary: where.NewGlossary(declared, texts), Declared: declared, Dimensions: slices.Clone(declared)}
}

// Dimension returns the dimension of that name: a flat one, unless it is declared.
func (p *Plan) Dimension(name string, at source.Place) (*members.Dimension, error) {
	known := named(p.Dimensions, name)
	if known != nil {
		return known, nil
	}
	d, err := members.Prepare(members.Spec{Name: name, Columns: []string{name}, At: at})
	if err == nil {
		p.Dimensions = append(p.Dimensions, d)
	}
	return d, err
}

// Unnamed returns a dimension over a column that the job does not name, for a guard to
// tell its values apart. It refuses no value, and is blank in a file that lacks the column.
func (p *Plan) Unnamed(column string) (*members.Dimension, error) {
	known := named(p.unnamed, column)
	if known != nil {
		return known, nil
	}
	d, err := members.Prepare(members.Spec{Name: column, Columns: []string{column}, Optional: true, Shape: implied.Shape{Case: implied.Keep}, Inner: members.Add})
	p.unnamed = append(p.unnamed, d)
	return d, err
}

func named(dimensions []*members.Dimension, name string) *members.Dimension {
	for _, d := range dimensions {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// DeferredKeys are those that every fold needs, since only the end of the scan
// shows which of their members are totals to drop. Under inner: rest, totals
// are always folded, so that their members are known.
func (p *Plan) DeferredKeys() (keys []pass.Key) {
	for _, d := range p.Declared {
		if d.DefersTotals() || d.Inner == members.Rest {
			keys = append(keys, d)
		}
	}
	return keys
}

// FeedFor returns the feed of the facts that pass these filters.
func (p *Plan) FeedFor(filters []where.Filter, setsAside bool) (*Feed, error) {
	for _, f := range p.feeds {
		if len(f.Filters) == 1 && f.Filters[0].Is(filters) && f.setsAside == setsAside {
			return f, nil
		}
	}
	set, err := p.Glossary.Prepare(filters)
	if err != nil {
		return nil, err
	}
	f := p.NewFeed(set)
	f.setsAside = setsAside
	return f, nil
}

// NewFeed adds a feed of the facts that pass any of the sets.
func (p *Plan) NewFeed(filters ...*where.Set) *Feed {
	f := &Feed{Filters: filters}
	p.feeds = append(p.feeds, f)
	return f
}

// NewSideFeed adds a feed that keeps reported totals, and leaves no trace: its facts bring
// no member into a table, and none counts as dropped. Unless it is strict, none is an error.
func (p *Plan) NewSideFeed(strict bool, filters ...*where.Set) *Feed {
	f := p.NewFeed(filters...)
	f.setsAside = true
	f.side = true
	f.lenient = !strict
	return f
}

// FoldFor returns a fold that has these keys and partials, and perhaps more. A fold
// by region and month serves a table by region, unless that would add partials to it.
func (f *Feed) FoldFor(keys []pass.Key, trailing pass.Key, partials []measure.Partial) *Fold {
	if trailing != nil {
		keys = append(slices.Clone(keys), trailing)
	}
	for _, other := range f.folds {
		if other.trailing == trailing && includes(other.Keys, keys) && (len(other.Keys) == len(keys) || includes(other.Partials, partials)) {
			other.Partials = Union(other.Partials, partials...)
			return other
		}
	}
	own := &Fold{Keys: keys, trailing: trailing, Partials: Union(nil, partials...)}
	f.folds = append(f.folds, own)
	return own
}

// FoldNumber counts from 1, and shows which tables share a fold.
func (p *Plan) FoldNumber(of *Fold) int {
	var all []*Fold
	for _, f := range p.feeds {
		all = append(all, f.folds...)
	}
	return slices.Index(all, of) + 1
}

func includes[T comparable](all, some []T) bool {
	known := positions(all)
	return !slices.ContainsFunc(some, func(one T) bool { return known[one] == 0 })
}

// Union appends those that a list lacks.
func Union[T comparable](all []T, more ...T) []T {
	if len(more) == 1 { // a map would cost more than the search
		if slices.Contains(all, more[0]) {
			return all
		}
		return append(all, more[0])
	}
	known := positions(all)
	for _, one := range more {
		if known[one] == 0 {
			all = append(all, one)
			known[one] = len(all)
		}
	}
	return all
}

// positions counts from 1.
func positions[T comparable](all []T) map[T]int {
	known := make(map[T]int, len(all))
	for i, one := range slices.Backward(all) {
		known[one] = i + 1
	}
	return known
}

// ColumnsOf returns those of the declared dimension with a name, or else the column of that name.
func (p *Plan) ColumnsOf(name string) []string {
	for _, d := range p.Declared {
		if d.Name == name {
			return d.Columns()
		}
	}
	return []string{name}
}
