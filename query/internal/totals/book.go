package totals

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/query/internal/where"
)

// A book is the fold in which reported totals meet their parts, for inner: drop and
// inner: rest. Its keys are all the dimensions, so that the figure for the US is not
// held against the parts of the EU in a table that shows no regions.
//
// Its facts have passed the tables' filters on other columns, but not those on
// dimensions: Coal is a part of Energy also in a table that leaves Coal out. Tables that
// agree in the former share a book, and each of the latter is one more key.
type book struct {
	before *where.Set
	tables []bookTable
	fold   *scan.Fold

	// sets follow the dimensions among the keys, and partials are the states.
	sets     []*where.Set
	partials []measure.Partial
	// amounts are the states that are sums of reported values, each with the state that counts those.
	amounts []amount
}

// The first states of a book have the first and the last place of each cell's facts.
const (
	firstPlace = iota
	lastPlace
)

type amount struct{ sum, count int }

type bookTable struct {
	plan *table.Plan
	// set is the position of the table's filters among the book's, or -1 if all its facts pass.
	set   int
	terms []term
	// lifted has the same for each filter that a function looks past, under inner: rest.
	lifted map[pass.Key]int
}

// A term is an amount, as far as it goes into one of a table's sums.
type term struct {
	table.Sum
	amount int
	// gate is the state that is not 0 where the sum's conditions on dimensions hold, or -1.
	gate int
}

func (p *Plan) hasPolicy(policy members.Policy) bool {
	return slices.ContainsFunc(p.Scan.Declared, func(d *members.Dimension) bool { return d.Inner == policy })
}

func (p *Plan) prepareBooks() error {
	for _, d := range p.Scan.Declared {
		if d.Inner == members.Rest && p.Confidential {
			return d.At.Errorf("dimension %s: inner: rest does not go with confidentiality, since no contributor stands behind a remainder; say inner: drop, or leave the totals out with where", d.Name)
		}
	}
	if !p.hasPolicy(members.Drop) && !p.hasPolicy(members.Rest) {
		return nil
	}
	tables := p.Tables
	if p.hasPolicy(members.Rest) {
		tables = table.WithRankings(tables)
	}
	for _, t := range tables {
		if err := p.addToBook(t); err != nil {
			return t.Fail(err)
		}
	}
	for _, b := range p.books {
		var keys []pass.Key
		for _, d := range p.Scan.Dimensions {
			keys = append(keys, d)
		}
		for _, set := range b.sets {
			keys = append(keys, set)
		}
		// A remainder rests on every part, so under rest none may be unreadable.
		feed := p.Scan.NewSideFeed(p.hasPolicy(members.Rest), append([]*where.Set{b.before}, b.sets...)...)
		b.fold = feed.FoldFor(keys, nil, b.partials)
	}
	return nil
}

func (p *Plan) addToBook(t *table.Plan) error {
	if len(t.Sums()) == 0 {
		return nil
	}
	filters := t.Feed.Filters[0]
	b := p.bookFor(filters.Only(func(f where.Filter) bool { return p.appliesBefore(f, t) }))
	entered := bookTable{plan: t, set: -1}
	if len(filters.Filters) > len(b.before.Filters) {
		b.sets = scan.Union(b.sets, filters)
		entered.set = slices.Index(b.sets, filters)
	}
	if err := p.addLifted(b, &entered); err != nil {
		return err
	}
	for _, sum := range t.Sums() {
		pieces, err := p.split(sum.Aggregate)
		if err != nil {
			return fmt.Errorf("%s: %w", sum.Aggregate, err)
		}
		for _, piece := range pieces {
			entered.terms = append(entered.terms, p.termOf(b, sum, piece))
		}
	}
	b.tables = append(b.tables, entered)
	return nil
}

// addLifted joins each such filter to the book's own, since its feed takes the facts that pass any of its sets.
func (p *Plan) addLifted(b *book, entered *bookTable) error {
	if !p.hasPolicy(members.Rest) {
		return nil
	}
	entered.lifted = map[pass.Key]int{}
	for _, key := range entered.plan.Lifted() {
		set, err := p.Scan.Glossary.Prepare(slices.Concat(b.before.Filters, key.Filters))
		if err != nil {
			return err
		}
		entered.lifted[key] = len(b.sets)
		b.sets = append(b.sets, set)
	}
	return nil
}

// appliesBefore reports whether a filter decides what a total's parts are. Under drop, one
// on the amounts does not: a total of 7 has not lost its parts if 3 and 4 are too small to show.
func (p *Plan) appliesBefore(f where.Filter, t *table.Plan) bool {
	isSummed := slices.ContainsFunc(t.Sums(), func(s table.Sum) bool { return hasColumn(s.Value.Columns(), f.Name) })
	return !p.isDimension(f.Name) && (!isSummed || p.hasPolicy(members.Rest))
}

func (p *Plan) bookFor(before *where.Set) *book {
	for _, b := range p.books {
		if b.before.Is(before.Filters) {
			return b
		}
	}
	places := p.Scan.Inputs.Places()
	b := &book{before: before, partials: []measure.Partial{{Input: places, Op: state.Min}, {Input: places, Op: state.Max}}}
	p.books = append(p.books, b)
	return b
}

func (p *Plan) termOf(b *book, sum table.Sum, piece piece) term {
	inputs := p.Scan.Inputs
	values := inputs.Apart(piece.amount)
	reported := amount{sum: b.add(values, state.Sum), count: -1}
	if p.hasPolicy(members.Rest) {
		reported.count = b.add(inputs.CountOf(values), state.Count)
	}
	b.amounts = scan.Union(b.amounts, reported)
	made := term{Sum: sum, amount: slices.Index(b.amounts, reported), gate: -1}
	if piece.gate.Where != nil || piece.gate.Value.Op != formula.OpNumber {
		made.gate = b.add(inputs.Apart(piece.gate), state.Sum)
	}
	return made
}

func (b *book) add(in *measure.Input, op state.Op) int {
	p := measure.Partial{Input: in, Op: op}
	b.partials = scan.Union(b.partials, p)
	return slices.Index(b.partials, p)
}

// isDimension reports whether a name is a dimension's, or that of one of its columns.
func (p *Plan) isDimension(name string) bool {
	return slices.ContainsFunc(p.Scan.Dimensions, func(d *members.Dimension) bool { return d.Name == name || d.Reads(name) })
}

// A piece is a sum without its conditions on dimensions, and a sum that is 1 for the facts that meet those.
type piece struct{ amount, gate formula.Aggregate }

var errEntangled = errors.New("under inner: rest, conditions on dimensions apply after the remainder is taken and others before, " +
	"so a sum can have them only in its where, joined to the others by and, or in an outermost if")

// split takes the conditions on dimensions out of a sum. Of sum(v where item <> 'Coal' and
// kind = 'x') it leaves sum(v where kind = 'x'), whose remainder for Energy allows for Coal.
func (p *Plan) split(a formula.Aggregate) (pieces []piece, err error) {
	var before, after *formula.Node
	for _, condition := range conjuncts(a.Where) {
		if p.onlyOnDimensions(condition) {
			after = and(after, condition)
		} else {
			before = and(before, condition)
		}
	}
	for _, b := range p.branches(a.Value) {
		if p.differsAmongParts(b.value) || p.differsAmongParts(before) {
			return nil, errEntangled
		}
		pieces = append(pieces, piece{formula.Aggregate{Value: b.value, Where: before}, formula.Aggregate{Value: b.chosen, Where: after}})
	}
	return pieces, nil
}

// A branch is a value that an if may take, and a formula that is 1 where it does and else 0.
type branch struct{ value, chosen *formula.Node }

func (p *Plan) branches(value *formula.Node) (all []branch) {
	number := func(n int64) *formula.Node { return &formula.Node{Op: formula.OpNumber, Number: decimal.New(n, 0)} }
	if len(value.Columns()) == 0 { // a constant counts facts, and reports nothing
		return nil
	}
	if value.Op != formula.OpIf || !p.onlyOnDimensions(value.Args[0]) {
		return []branch{{value, number(1)}}
	}
	for side := 1; side <= 2; side++ {
		for _, b := range p.branches(value.Args[side]) {
			args := []*formula.Node{value.Args[0], number(0), number(0)}
			args[side] = b.chosen
			all = append(all, branch{b.value, &formula.Node{Op: formula.OpIf, Args: args}})
		}
	}
	return all
}

func (p *Plan) onlyOnDimensions(n *formula.Node) bool {
	return !slices.ContainsFunc(n.Columns(), func(column string) bool { return !p.isDimension(column) })
}

// differsAmongParts reports whether a formula reads a dimension in which a total stands above its parts.
func (p *Plan) differsAmongParts(n *formula.Node) bool {
	return slices.ContainsFunc(p.Scan.Declared, func(d *members.Dimension) bool {
		return d.Inner == members.Rest && slices.ContainsFunc(n.Columns(), func(column string) bool { return d.Reads(column) })
	})
}

func conjuncts(n *formula.Node) []*formula.Node {
	switch {
	case n == nil:
		return nil
	case n.Op == formula.OpAnd:
		return append(conjuncts(n.Args[0]), conjuncts(n.Args[1])...)
	}
	return []*formula.Node{n}
}

func and(a, b *formula.Node) *formula.Node {
	if a == nil {
		return b
	}
	return &formula.Node{Op: formula.OpAnd, Args: []*formula.Node{a, b}}
}
