package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
)

// A MoveKind is a function that works a formula out at another cell.
type MoveKind uint8

// The moves. The first three give the cell other days, the next three another member,
// and the last fewer facts.
const (
	ToDate MoveKind = iota
	Trailing
	Prior
	Total
	Parent
	At
	Consolidated
)

// A moveFunction says how a move is called. The counts leave out its formula.
type moveFunction struct {
	name         string
	fewest, most int
	usage        string
}

var moveFunctions = []moveFunction{
	ToDate:   {"to_date", 0, 2, "to_date(measure, year) or to_date(measure)"},
	Trailing: {"trailing", 2, 3, "trailing(measure, 12, month)"},
	Prior:    {"prior", 0, 3, "prior(measure, 1, year) or prior(measure)"},
	Total:    {"total", 1, 32, "total(measure, dimension)"},
	Parent:   {"parent", 1, 1, "parent(measure, dimension)"},
	At:       {"at", 2, 2, "at(measure, dimension, 'member')"},

	Consolidated: {"consolidated", 1, 1, "consolidated(measure, dimension)"},
}

// A Move leads from a cell to another.
type Move struct {
	Kind MoveKind
	// Dimension is empty for the job's one calendar.
	Dimension string
	Member    string
	// Count is that of trailing and prior. Both it and Unit count only with HasUnit.
	Count   int
	Unit    calendar.Unit
	HasUnit bool
}

// InTime reports whether the move gives the cell other days.
func (m Move) InTime() bool { return m.Kind <= Prior }

// Name is the function's name in a formula.
func (m Move) Name() string { return moveFunctions[m.Kind].name }

// Around writes the move as a call with that formula.
func (m Move) Around(formula string) string {
	args := []string{formula}
	if m.Count > 0 {
		args = append(args, strconv.Itoa(m.Count))
	}
	if m.HasUnit {
		args = append(args, m.Unit.String())
	}
	if m.Dimension != "" {
		args = append(args, quoteName(m.Dimension))
	}
	if m.Kind == At {
		args = append(args, quote(m.Member, "'"))
	}
	return m.Name() + "(" + strings.Join(args, ", ") + ")"
}

// A Reach says which facts an aggregate reads, if they are not just its cell's.
type Reach struct {
	// Moves lead to the cell, outermost first.
	Moves []Move
	// Exists marks a count that reads no facts: it is 1 where the moves lead to a
	// cell, and else empty. Each function is its formula times this count.
	Exists bool
	// Balance is set for a sum that is not added over time.
	Balance *Balance
}

// A Balance is closing or opening.
type Balance struct {
	Opening bool
	// Reporter has the columns or dimensions that per names. It and Calendar may be empty.
	Reporter []string
	Calendar string
}

// Name is the function's name in a formula.
func (b *Balance) Name() string {
	if b.Opening {
		return "opening"
	}
	return "closing"
}

// IsOwn reports whether the aggregate reads all the facts of its cell, and no others.
func (r Reach) IsOwn() bool { return r.Moves == nil && r.Balance == nil }

// Own returns the aggregate over its cell's own facts.
func (a Aggregate) Own() Aggregate {
	a.Reach = Reach{}
	return a
}

// reaching is [Aggregate.String] for one that is not its cell's own.
func (a Aggregate) reaching() string {
	written := a.Own().String()
	if a.Exists {
		written = "1"
	}
	if b := a.Balance; b != nil {
		written = b.Name() + "(" + a.Value.String()
		var per Aggregate
		for _, name := range b.Reporter {
			per.Per = append(per.Per, Column(name))
		}
		if per.Per != nil {
			written += " per " + per.PerKey()
		}
		if a.Where != nil {
			written += " where " + a.Where.String()
		}
		if b.Calendar != "" {
			written += ", " + quoteName(b.Calendar)
		}
		written += ")"
	}
	for _, move := range slices.Backward(a.Moves) {
		written = move.Around(written)
	}
	return written
}

func findMove(name string) (MoveKind, bool) {
	kind := slices.IndexFunc(moveFunctions, func(f moveFunction) bool { return f.name == name })
	return MoveKind(kind), kind >= 0
}

func (b builder) moveCall(kind MoveKind, arguments []*argument) (*Node, error) {
	f := moveFunctions[kind]
	if b.aggregate == nil {
		return nil, fmt.Errorf("%s reads other cells, and can stand only in a measure, outside aggregates", f.name)
	}
	args, err := b.plainArguments(function{name: f.name, fewest: 1 + f.fewest, most: 1 + f.most, usage: f.usage}, arguments)
	if err != nil {
		return nil, err
	}
	moves, ok := movesOf(kind, args[1:])
	if !ok {
		return nil, fmt.Errorf("wrong arguments for %s; write %s", f.name, f.usage)
	}
	n := args[0]
	for _, move := range moves {
		n = &Node{Op: opMoved, Args: []*Node{n}, move: &move}
	}
	return n, nil
}

// plainArguments is arguments for a function that takes no where.
func (b builder) plainArguments(f function, arguments []*argument) ([]*Node, error) {
	args, where, err := b.arguments(f, arguments)
	if where != nil {
		err = fmt.Errorf("%s takes no where; only an aggregate does, as in sum(amount where kind = 'sale')", f.name)
	}
	return args, err
}

// movesOf reads the arguments that follow a function's formula.
func movesOf(kind MoveKind, args []*Node) (moves []Move, ok bool) {
	move := Move{Kind: kind}
	switch {
	case kind == At:
		member := args[1]
		if member.Op != OpText && member.Op != OpNumber {
			return nil, false
		}
		move.Member = member.Text
		if member.Op == OpNumber {
			move.Member = member.Number.String()
		}
		args = args[:1]
	case move.InTime():
		if args, ok = move.readLength(args); !ok || len(args) > 1 {
			return nil, false
		}
	}
	if len(args) == 0 {
		return []Move{move}, true
	}
	for _, dimension := range args {
		if dimension.Op != OpColumn {
			return nil, false
		}
		move.Dimension = dimension.Text
		moves = append(moves, move)
	}
	return moves, true
}

// readLength takes "12, month" or "year" off the start of some arguments.
func (m *Move) readLength(args []*Node) (rest []*Node, ok bool) {
	const most = 1_000_000
	if len(args) > 0 && args[0].Op == OpNumber && m.Kind != ToDate {
		if checkWhole(args[0], "", 1, most) != nil {
			return nil, false
		}
		m.Count = args[0].Int()
		args = args[1:]
	}
	if len(args) > 0 && args[0].Op == OpColumn && (m.Count > 0 || m.Kind == ToDate) {
		unit := slices.Index(calendar.UnitNames, strings.TrimSuffix(strings.ToLower(args[0].Text), "s"))
		if unit >= 0 {
			m.Unit, m.HasUnit = calendar.Unit(unit), true
			args = args[1:]
		}
	}
	return args, m.Kind == ToDate || m.HasUnit || m.Kind == Prior && m.Count == 0
}

// balanceCall makes a sum of closing(cash per entity), which may name a calendar last.
func (b builder) balanceCall(name string, arguments []*argument) (*Node, error) {
	f := function{name: name, op: opRolledUp, aggregate: Sum, fewest: 1, most: 1, usage: name + "(number per reporter)"}
	balance := &Balance{Opening: name == "opening"}
	if len(arguments) == 2 {
		last, err := builder{}.plainArguments(f, arguments[1:])
		if err != nil || last[0].Op != OpColumn {
			return nil, fmt.Errorf("wrong arguments for %s; write %s", name, f.usage)
		}
		balance.Calendar = last[0].Text
		arguments = arguments[:1]
	}
	intern := b.aggregate
	if intern == nil {
		return b.aggregateCall(f, arguments)
	}
	var sum Aggregate
	b.aggregate = func(a Aggregate) *Node {
		sum = a
		return nil
	}
	if _, err := b.aggregateCall(f, arguments); err != nil {
		return nil, err
	}
	for _, part := range sum.Per {
		if part.Op == OpColumn {
			balance.Reporter = append(balance.Reporter, part.Text)
		}
	}
	if sum.PerRow || len(balance.Reporter) < len(sum.Per) {
		return nil, fmt.Errorf("the per of %s names the column or dimension of the reporter, as in %[1]s(cash per entity)", name)
	}
	sum.Per = nil
	sum.Balance = balance
	return intern(sum), nil
}

// moved takes the functions out of a linked formula, and puts their moves into its
// aggregates. So prior(sum(a) / sum(b)) becomes prior(sum(a)) / prior(sum(b)) * prior(1).
func (m *Measures) moved(n *Node, moves []Move, in Definition) *Node {
	switch {
	case n.Op == opMoved:
		moves = append(slices.Clip(moves), *n.move)
		exists := m.intern(Aggregate{Func: Count, Reach: Reach{Moves: moves, Exists: true}}, in)
		return apply(opMoved, m.moved(n.Args[0], moves, in), exists)
	case n.Op == opRolledUp && moves != nil:
		t := m.terms[n.slot]
		if t.aggregate == nil {
			return m.moved(t.written, moves, in)
		}
		a := *t.aggregate
		a.Moves = moves
		return m.intern(a, t.Definition)
	}
	copied := *n
	copied.Args = nil
	for _, arg := range n.Args {
		copied.Args = append(copied.Args, m.moved(arg, moves, in))
	}
	return &copied
}

// whereAllExist makes a formula empty wherever one of some counts of [Reach.Exists] is.
func whereAllExist(n *Node, exists []*Node) *Node {
	for _, count := range exists {
		n = apply(OpMultiply, n, count)
	}
	return n
}

// A Row is the formula of a calculated row, whose names are members.
type Row struct {
	Members []string
	// ofSums has an empty member subtract as 0, and ofOthers does not.
	ofSums, ofOthers *Formulas
}

// ParseRow reads the formula of a calculated row.
func ParseRow(formula string) (*Row, error) {
	n, err := builder{}.parse(formula)
	if err != nil {
		return nil, err
	}
	r := &Row{Members: n.Columns()}
	if len(r.Members) == 0 {
		return nil, fmt.Errorf("%s names no member; put one that looks like a number in `backticks`", n)
	}
	if r.ofOthers, err = r.over(n, Max); err != nil {
		return nil, err
	}
	r.ofSums, _ = r.over(n, Sum)
	samples := make([]*decimal.Vector, len(r.Members))
	for i := range samples {
		samples[i] = new(decimal.Vector)
	}
	values, err := r.Apply(Sum, 0, samples, nil)
	if err == nil && values.Form == decimal.Float {
		err = fmt.Errorf("a quotient must be rounded, as in round(%s, 2)", n)
	}
	return r, err
}

// over makes a measure of the formula, with an aggregate in place of each member.
func (r *Row) over(n *Node, f Func) (*Formulas, error) {
	n = n.Replace(func(member string) *Node {
		return &Node{Op: opRolledUp, Text: Aggregate{Func: f, Value: Column(member)}.String()}
	})
	m, err := NewMeasures([]Definition{{Name: "row", Formula: n.String()}})
	if err != nil {
		return nil, err
	}
	return m.Select(nil)
}

// IsSum reports whether the row does nothing but add and subtract its Members.
func (r *Row) IsSum() bool { return r.ofSums.measures.terms[0].isSum }

// Apply works the row out for one aggregate, from its values at each of the Members.
// For noSums, see [Combiner.CombineCalculated].
func (r *Row) Apply(f Func, rows int, members []*decimal.Vector, noSums [][]bool) (*decimal.Vector, error) {
	formulas := r.ofOthers
	if f == Sum {
		formulas = r.ofSums
	}
	values, err := formulas.NewCombiner().CombineCalculated(rows, members, noSums)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}
