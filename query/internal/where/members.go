package where

import (
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// declaredMembers tests whether a fact lies under one of some declared members.
type declaredMembers struct {
	dimension *members.Dimension
	under     []bool // by code
	not       bool
}

func newDeclaredMembers(f Filter, d *members.Dimension) (test, error) {
	g := d.Declared()
	t := &declaredMembers{d, make([]bool, g.Len()), f.Not}
	for _, value := range f.Values {
		codes, err := d.LookUp(g, value)
		if err != nil {
			return nil, err
		}
		for _, code := range codes {
			if err := t.markUnder(g, code); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

func (t *declaredMembers) markUnder(g *graph.Graph, member uint32) error {
	spans, err := g.Under(member, nil)
	for _, span := range spans {
		for code := span.From; code < span.To; code++ {
			t.under[code] = true
		}
	}
	return err
}

func (t *declaredMembers) start(p *pass.Pass, s *Selector) {
	s.testMembers(p, t.dimension, func(m members.Member) bool { return t.under[m.Code] != t.not })
}

// impliedMembers tests whether a fact's path holds one of some ids.
type impliedMembers struct {
	Filter
	dimension *members.Dimension
}

func newImpliedMembers(f Filter, d *members.Dimension) test {
	for i, value := range f.Values {
		if value == "" || d.Shape.Separator != "" { // ids have no spaces around the mark
			f.Values[i] = d.IDOf(value)
		}
	}
	return impliedMembers{f, d}
}

func (t impliedMembers) start(p *pass.Pass, s *Selector) {
	d := t.dimension
	list := s.newList(t.Filter, d.Shape.Case)
	if d.IsFlat() {
		list.column = d.Columns()[0]
	}
	hasRoot := list.has(d.Shape.Root())
	s.testMembers(p, d, func(m members.Member) bool {
		listed := hasRoot
		for _, id := range m.Path {
			listed = list.has(id) || listed // the list must see every step
		}
		return listed != t.Not
	})
}

// A memberTester judges each member of a dimension once. A fact that names no
// member passes, so that the dimension drops or refuses it.
type memberTester struct {
	encoder *members.Encoder
	judge   func(members.Member) bool
	passes  [][]bool // by worker, and then by position
}

func (s *Selector) testMembers(p *pass.Pass, d *members.Dimension, judge func(members.Member) bool) {
	s.testers = append(s.testers, &memberTester{d.Encoder(p), judge, make([][]bool, p.Workers())})
}

func (t *memberTester) narrow(c *pass.Cursor, rows source.Rows, passed []uint32, _ *[]source.Fault) []uint32 {
	positions, passes := t.encoder.Positions(c, rows), t.passes[c.Worker]
	if passes == nil {
		passes = []bool{true}
	}
	for _, m := range t.encoder.Known()[len(passes)-1:] {
		passes = append(passes, t.judge(m))
	}
	t.passes[c.Worker] = passes
	return keep(passed, rows, positions, passes)
}
