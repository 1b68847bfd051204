package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

// A Link puts a member under a parent. One whose parent is empty or itself only
// declares the member, which is a root unless another link gives it a parent.
type Link struct {
	ID, Parent, Label string
	// Weight is 1 if nil.
	Weight *decimal.Decimal
	// Days are those on which the link holds: all of them, if nil.
	Days *calendar.Period
}

// Overlap says what a member adds to the sums of an ancestor that it reaches by
// several paths. The zero value counts it once, and refuses to guess if the
// graph has a weight other than 0 and 1.
type Overlap string

// The ways to settle an overlap.
const (
	OverlapSum  Overlap = "sum"
	OverlapOnce Overlap = "once"
)

// Options settle the doubtful cases of [Build].
type Options struct {
	// ManyRoots makes a root of every parent that has no link of its own.
	ManyRoots bool
	Overlap   Overlap
}

// A LinkError says which of the links given to [Build] is at fault.
type LinkError struct {
	Index int
	Err   error
}

func (e *LinkError) Error() string { return e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }

// Build validates links and numbers their members. It trims and normalises all texts.
func Build(name string, links []Link, o Options) (*Graph, error) {
	var l Links
	for _, link := range links {
		l.add(link)
	}
	return l.Build(name, o)
}

// Build is the function of that name. No link may be added afterwards.
func (l *Links) Build(name string, o Options) (*Graph, error) {
	if o.Overlap != "" && o.Overlap != OverlapSum && o.Overlap != OverlapOnce {
		return nil, fmt.Errorf("overlap must be sum or once, not %s", text.Quote(string(o.Overlap)))
	}
	if l.Len() == 0 {
		return nil, errors.New("the hierarchy has no members")
	}
	b := builder{links: l, memberOf: slices.Repeat([]uint32{none}, l.names.Limit())}
	b.overlap = o.Overlap
	if err := b.declare(); err != nil {
		return nil, err
	}
	if err := b.collectTerms(); err != nil {
		return nil, err
	}
	if err := b.connect(o.ManyRoots); err != nil {
		return nil, err
	}
	g, _, err := b.arrange(name)
	if err == nil {
		err = g.checkOverlaps()
	}
	if err == nil {
		_, err = g.WithStretches()
	}
	if err != nil {
		return nil, b.blame(err)
	}
	return g, nil
}

// A builder numbers members as they come: first those that have a link of their
// own, then the parents that have none.
type builder struct {
	outline
	links *Links
	// memberOf goes by the number of an id. Names has that number by member, and firstLink where it first stands.
	memberOf, names, firstLink []uint32
	// firstTerm has the link that states the first term of each dated one.
	firstTerm map[pair]int
}

func (b *builder) member(name uint32, link int) uint32 {
	if b.memberOf[name] == none {
		b.memberOf[name] = uint32(len(b.names))
		b.names = append(b.names, name)
		b.firstLink = append(b.firstLink, uint32(link))
	}
	return b.memberOf[name]
}

// declare collects the ids and their labels.
func (b *builder) declare() error {
	c, members := &b.links.columns, min(len(b.memberOf), 2*b.links.Len())
	b.names = mem.Make[uint32](members)[:0]
	b.firstLink = mem.Make[uint32](members)[:0]
	if c.Labels != nil {
		b.labels = make([]string, members)
	}
	for i, name := range c.IDs {
		if name == NoID {
			return &LinkError{i, errors.New("a member has no id")}
		}
		m := b.member(name, i)
		if c.Labels == nil || c.Labels[i] == "" {
			continue
		}
		if old := b.labels[m]; old != "" && old != c.Labels[i] {
			return &LinkError{i, fmt.Errorf("%s has two labels, %s and %s", text.Quote(b.links.name(name)), text.Quote(old), text.Quote(c.Labels[i]))}
		}
		b.labels[m] = c.Labels[i]
	}
	return nil
}

// connect makes the arcs and finds the roots.
func (b *builder) connect(manyRoots bool) error {
	c, declared, hasRootRow := &b.links.columns, len(b.names), false
	hasParent := make([]bool, declared)
	b.arcs = mem.Make[arc](len(c.IDs))[:0]
	if c.Weights.Of != nil {
		b.weights = Weights{c.Weights.Values, mem.Make[uint32](len(c.IDs))[:0]}
	}
	for i, parent := range c.Parents {
		if parent == NoID || parent == c.IDs[i] {
			hasRootRow = true
			continue
		}
		child := b.memberOf[c.IDs[i]]
		hasParent[child] = true
		b.arcs = append(b.arcs, arc{b.member(parent, i), child})
		if c.Weights.Of != nil {
			b.weights.Of = append(b.weights.Of, c.Weights.Of[b.weighedAs(i)])
		}
	}
	b.ids = idList{table: &b.links.names, inTable: uint32(len(b.memberOf)), numbers: b.names}
	if undeclared := len(b.names) - declared; !manyRoots && (undeclared > 1 || undeclared == 1 && hasRootRow) {
		return b.strayParent(declared, hasRootRow)
	}
	for m := range b.names {
		if m >= declared || !hasParent[m] {
			b.roots = append(b.roots, uint32(m))
		}
	}
	slices.SortFunc(b.roots, func(x, y uint32) int { return cmp.Compare(b.firstLink[x], b.firstLink[y]) })
	return nil
}

func (o *outline) addArc(a arc, weight decimal.Decimal) {
	o.weights.add(len(o.arcs), weight)
	o.arcs = append(o.arcs, a)
}

// strayParent blames the parent without a row that looks most like a slip.
func (b *builder) strayParent(declared int, hasRootRow bool) error {
	stray, ids := declared, b.links.Names(b.names)
	suggest := func(m int) string {
		return text.Suggest(ids[m], slices.Values(slices.Concat(ids[:m], ids[m+1:])))
	}
	rival := ""
	if !hasRootRow {
		root := declared
		if stray++; suggest(stray) == "" && suggest(root) != "" {
			stray, root = root, stray
		}
		rival = fmt.Sprintf(", nor has %s, and only one can be the root", text.Quote(ids[root]))
	}
	return &LinkError{int(b.firstLink[stray]),
		advice.Errorf("the parent %s has no row of its own%s (correct it, give it a row, or %v)%s",
			text.Quote(ids[stray]), rival, advice.Say("roots", "many"), suggest(stray))}
}

// An arcError is a fault that shows at the link between two members.
type arcError struct {
	parent, child string
	// weight, if set, tells the link from another between the same members.
	weight *decimal.Decimal
	error
}

func (e *arcError) Unwrap() error { return e.error }

// blame finds the link behind an arcError.
func (b *builder) blame(err error) error {
	fault, ok := errors.AsType[*arcError](err)
	if !ok {
		return err
	}
	c := &b.links.columns
	for i, parent := range c.Parents {
		if parent != NoID && b.links.name(c.IDs[i]) == fault.child && b.links.name(parent) == fault.parent &&
			(fault.weight == nil || fault.weight.Cmp(c.Weights.At(uint32(i))) == 0) {
			return &LinkError{i, fault.error}
		}
	}
	return fault.error
}
