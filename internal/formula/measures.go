package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Definition gives a formula a name.
type Definition struct {
	Name, Formula string
	// At is where it was written, for errors.
	At source.Place
}

func (d Definition) fail(what string, err error) error {
	return d.At.Errorf("%s: %w", d.Title(what), err)
}

// Title is what messages call the definition of a "column" or a "measure".
func (d Definition) Title(what string) string {
	if d.Name == whereColumn {
		return "the source's where"
	}
	return what + " " + text.Quote(d.Name)
}

// Measures are formulas over aggregates and over each other.
type Measures struct {
	terms  []*term
	byName map[string]int
	names  []string
	slots  map[string]int // of the aggregates, by how they are written
}

// A term is a measure, or an aggregate that measures use. An opRolledUp in a
// measure's formula has the index of a term as its slot.
type term struct {
	aggregate *Aggregate

	// Definition is, for an aggregate, that of the first measure to use it.
	Definition
	// written is the linked formula before its moves are put into its aggregates.
	formula, written *Node
	// parts counts the formula's nodes with its measures written out. It is 0
	// until the formula is linked, and -1 meanwhile.
	parts int
	summing
}

// NewMeasures parses and checks measures, which may come in any order.
func NewMeasures(definitions []Definition) (*Measures, error) {
	m := &Measures{byName: map[string]int{}, slots: map[string]int{}}
	for i, d := range definitions {
		name := text.Clean(d.Name)
		if _, taken := m.byName[name]; taken {
			return nil, d.At.Errorf("two measures are named %s", text.Quote(d.Name))
		}
		m.byName[name], m.names, m.terms = i, append(m.names, d.Name), append(m.terms, &term{Definition: d})
	}
	var current Definition
	parser := builder{aggregate: func(a Aggregate) *Node { return m.intern(a, current) }}
	for i, d := range definitions {
		current = d
		formula, err := parser.parse(d.Formula)
		if err != nil {
			return nil, d.fail("measure", err)
		}
		m.terms[i].formula = formula
	}
	for i := range definitions {
		if err := m.link(m.terms[i], nil); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Comparisons lists those in all the aggregates.
func (m *Measures) Comparisons() (all []Comparison) {
	for _, t := range m.terms {
		if t.aggregate != nil {
			all = append(all, slices.Concat(t.aggregate.Value.Comparisons(), t.aggregate.Where.Comparisons())...)
		}
	}
	return all
}

// Names lists the measures.
func (m *Measures) Names() []string { return slices.Clone(m.names) }

func (m *Measures) find(name string) (int, error) {
	if i, found := m.byName[text.Clean(name)]; found {
		return i, nil
	}
	return 0, fmt.Errorf("there is no measure %s%s", text.Quote(name), text.Suggest(name, slices.Values(m.names)))
}

// link resolves the names in a measure's formula and types it, after doing so
// for the measures that it names. Those on the path wait for this one.
func (m *Measures) link(t *term, path []*term) error {
	switch {
	case t.parts > 0:
		return nil
	case t.parts < 0:
		return t.fail("measure", cycle(append(path[slices.Index(path, t):], t)))
	case len(path) > maxParts:
		return path[0].fail("measure", errTooLarge)
	}
	t.parts = -1
	parts := size(t.formula)
	for _, name := range t.formula.Columns() {
		i, err := m.find(name)
		if err != nil && text.Suggest(name, slices.Values(m.names)) == "" {
			err = withColumnAdvice(err, name)
		}
		if err != nil {
			return t.fail("measure", err)
		}
		if err := m.link(m.terms[i], append(path, t)); err != nil {
			return err
		}
	}
	linked := t.formula.Replace(func(name string) *Node {
		i := m.byName[text.Clean(name)]
		parts += m.terms[i].parts
		return &Node{Op: opRolledUp, Text: quoteName(name), slot: i}
	})
	if t.parts = parts; parts > maxParts {
		return t.fail("measure", errTooLarge)
	}
	t.written = linked
	linked, t.summing = m.zeroEmptySums(m.moved(linked, nil, t.Definition))
	var err error
	if t.formula, err = linked.As(Number); err != nil {
		return t.fail("measure", err)
	}
	return nil
}

func withColumnAdvice(err error, name string) error {
	return fmt.Errorf("%w; a column needs an aggregate around it, as in sum(%s)", err, quoteName(name))
}

func cycle(terms []*term) error {
	if len(terms) == 2 {
		return withColumnAdvice(errors.New("it refers to itself"), terms[0].Name)
	}
	var names []string
	for _, t := range terms {
		names = append(names, t.Name)
	}
	return fmt.Errorf("measures refer to each other in a cycle: %s", strings.Join(names, " → "))
}

// zeroEmptySums has each sum that is added or subtracted count as 0 where it is empty.
// It also says whether n is a sum itself, as sum(a) - sum(b) and its negation are.
func (m *Measures) zeroEmptySums(n *Node) (*Node, summing) {
	switch n.Op {
	case opRolledUp:
		return n, m.terms[n.slot].summing
	case opMoved:
		inner, of := m.zeroEmptySums(n.Args[0])
		of.require(n.Args[1:])
		return whereAllExist(inner, n.Args[1:]), of
	}
	copied := *n
	copied.Args = nil
	adds := n.Op.binds() == bindsSum
	own := summing{isSum: adds || n.Op == OpNegate}
	for _, written := range n.Args {
		arg, of := m.zeroEmptySums(written)
		if adds && of.isSum {
			arg = apply(OpCoalesce, arg, &Node{Op: OpNumber})
		}
		if of.isSum {
			own.require(of.exists)
			own.sums = slices.Concat(own.sums, of.sums)
		}
		copied.Args = append(copied.Args, arg)
		own.isSum = own.isSum && of.isSum
	}
	copied.ofSums = adds && own.isSum
	if adds {
		slices.Sort(own.sums)
		own.sums = slices.Compact(own.sums)
		copied.sums = own.sums
		return whereAllExist(&copied, own.exists), own
	}
	return &copied, own
}

// summing says whether a formula does nothing but add and subtract sums.
type summing struct {
	isSum bool
	// sums has the slots of its aggregates.
	sums []int
	// exists has a count for each function in the sum. Where prior has no days, v - prior(v) is empty, and not v.
	exists []*Node
}

func (s *summing) require(counts []*Node) {
	for _, count := range counts {
		if !slices.ContainsFunc(s.exists, func(n *Node) bool { return n.slot == count.slot }) {
			s.exists = append(slices.Clip(s.exists), count)
		}
	}
}

// intern returns the node for an aggregate, which gets a term when it is first used.
func (m *Measures) intern(a Aggregate, in Definition) *Node {
	key := a.String()
	if _, known := m.slots[key]; !known {
		m.slots[key] = len(m.terms)
		own := summing{isSum: a.Func == Sum, sums: []int{len(m.terms)}}
		m.terms = append(m.terms, &term{aggregate: &a, Definition: in, parts: 1, summing: own})
	}
	return &Node{Op: opRolledUp, Text: key, slot: m.slots[key]}
}

// aggregateOf returns the aggregate that a linked formula is no more than, or nil.
func (m *Measures) aggregateOf(n *Node) *Aggregate {
	for ; n.Op == opRolledUp; n = m.terms[n.slot].formula {
		if a := m.terms[n.slot].aggregate; a != nil {
			return a
		}
	}
	return nil
}
