package join

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// factsName is what equalities and columns call the facts.
const factsName = "facts"

// A Join is a table to match the facts with. By default it is a look-up: a key
// that repeats, or a fact with no match, is an error.
type Join struct {
	Name   string
	Source source.Source
	// On lists what must hold for a row to match.
	On []Equality
	// AsOf, unless zero, chooses among those rows by their dates.
	AsOf AsOf
	// Many allows keys to repeat. Each match counts as a fact.
	Many      bool
	Unmatched Unmatched
	// At is where the join was written, for errors. It may be zero.
	At source.Place
}

// Unmatched says what becomes of a fact with no match. The zero value makes it an error.
type Unmatched string

const (
	// Drop leaves the fact out, as an inner join does.
	Drop Unmatched = "drop"
	// Keep leaves the table's columns empty.
	Keep Unmatched = "keep"
)

// An Equality names two columns that must hold the same text, which is not empty.
type Equality struct{ Left, Right string }

func (e Equality) String() string { return e.Left + " = " + e.Right }

// errorf blames the join.
func (j *Join) errorf(format string, args ...any) error {
	return j.At.Errorf("join %s: %w", text.Quote(j.Name), fmt.Errorf(format, args...))
}

func (j *Join) validate(earlier []Join) error {
	switch {
	case j.Name == "":
		return j.errorf("it needs a name")
	case j.Source == nil:
		return j.errorf("%w", sourcekit.ErrNilSource)
	case slices.ContainsFunc(earlier, func(e Join) bool { return text.Caseless(e.Name) == text.Caseless(j.Name) }):
		return j.errorf("that name is taken; choose another")
	case len(j.On) == 0:
		return j.errorf("say how its rows match, as in on: facts.key = %s.id", j.Name)
	case j.isAsOf() && j.Many:
		return j.errorf("as_of takes one row for each fact, so it does not go with many")
	case j.Unmatched != "" && j.Unmatched != Drop && j.Unmatched != Keep:
		return j.errorf("unmatched is %s, but must be drop or keep", text.Quote(string(j.Unmatched)))
	}
	return nil
}

// New joins the facts with the tables. It reads nothing yet. What the first scan
// loads of the tables is kept for later ones.
func New(facts source.Source, joins []Join) (source.Source, error) {
	return new(Cache).New(facts, joins)
}

// New is like the function [New], but the join shares what it loads with the
// others of this cache.
func (c *Cache) New(facts source.Source, joins []Join) (source.Source, error) {
	if facts == nil {
		return nil, fmt.Errorf("there are no facts to join: %w", sourcekit.ErrNilSource)
	}
	if c == nil {
		c = &Cache{}
	}
	j := &joined{cache: c, tables: []Join{{Name: factsName, Source: facts, Many: true, Unmatched: Drop}}}
	for _, table := range joins {
		if err := table.validate(j.tables); err != nil {
			return nil, err
		}
		j.tables = append(j.tables, table)
	}
	for i, table := range j.tables {
		j.stores = append(j.stores, c.storeOf(table.Source, i == 0))
	}
	return j, nil
}

// joined is the source that [New] returns.
type joined struct {
	cache *Cache
	// tables start with the facts, which behave as an inner join.
	tables []Join
	stores []*store
	// reorder, if set, replaces the order that was chosen for the inner joins.
	reorder func(inner relations) relations
}

// Columns lists each column with its table's name, and without.
func (j *joined) Columns(ctx context.Context, likely []string) ([]string, error) {
	relations, err := j.relations(ctx, likely)
	if err != nil {
		return nil, err
	}
	return relations.columnNames(), nil
}

func (j *joined) Size() int64  { return ability.Size(j.tables[0].Source) }
func (j *joined) Serial() bool { return ability.IsSerial(j.tables[0].Source) }

// Joined implements [ability.Joiner].
func (j *joined) Joined() ability.Joined {
	repeats := slices.ContainsFunc(j.tables[1:], func(t Join) bool { return t.Many })
	return ability.Joined{Facts: j.tables[0].Source, Prefix: factsName + ".", Repeats: repeats}
}

// Floats implements [ability.Floater], for each name that [joined.Columns] lists.
func (j *joined) Floats(ctx context.Context) (map[string]int, error) {
	floats := map[string]int{}
	for _, table := range j.tables {
		own, err := ability.Floats(ctx, table.Source)
		if err != nil {
			return nil, err
		}
		for name, bits := range own {
			floats[name] = bits // a plain name that another table has too cannot be read at all
			floats[table.Name+"."+name] = bits
		}
	}
	return floats, nil
}

// Scan delivers a row for each fact and its matches.
func (j *joined) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	p, err := j.plan(ctx, request)
	if err != nil {
		return err
	}
	err = p.prepare(ctx)
	p.tell()
	if err != nil || p.empty != "" {
		return err
	}
	line, err := p.pipeline(ctx, p.facts(), p.arrange())
	if err != nil {
		return err
	}
	if p.dropsOnlyUnmatched() {
		line.unmatched = request.Unmatched
	}
	return p.stream(ctx, line.visitor(ctx, p.workers(), func(worker int, b *batch) error {
		return b.guard.Visit(visit, worker, b, request.Skip)
	}))
}
