package totals

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// A lineage says what lies above the members of one dimension. It numbers implied members
// by itself, since the sealed graph lacks those whose facts no table wants.
type lineage struct {
	*members.Encoder
	known members.List
	// These are by id. A declared member's node is its code, and an implied root's is 0.
	node    []uint32
	isTotal []bool
	// standsAtRoot says that a total's row leaves the dimension empty.
	standsAtRoot []bool
	// above has, by node, the node itself and its ancestors, each with the weight that it has there.
	above [][]graph.Edge
}

func newLineage(e *members.Encoder) (*lineage, error) {
	l := &lineage{Encoder: e, known: e.Known()}
	l.node = make([]uint32, l.known.Len())
	l.isTotal = make([]bool, l.known.Len())
	l.standsAtRoot = make([]bool, l.known.Len())
	for id := range uint32(l.known.Len()) {
		l.isTotal[id] = e.HoldsTotals() && l.known.IsInner(id)
	}
	if e.IsDeclared() {
		return l, l.traceDeclared()
	}
	l.traceImplied()
	return l, nil
}

func (l *lineage) traceDeclared() error {
	g := l.Declared()
	l.above = make([][]graph.Edge, g.Len())
	for id := range uint32(l.known.Len()) {
		code := l.known.Code(id)
		if g.Hidden(code) && l.isTotal[id] { // of the members that share a label, a total names one with children
			bearers := g.Parents(code)
			code = bearers[max(0, slices.IndexFunc(bearers, func(b graph.Edge) bool { return !g.IsLeaf(b.Member) }))].Member
		}
		l.node[id] = code
		over, err := g.Over(code, nil)
		if err != nil {
			return err
		}
		// A member whose link weighs 0 adds nothing to a total, yet is one of its parts.
		for _, ancestor := range g.Closure(code, (*graph.Graph).Parents) {
			if !slices.ContainsFunc(over, func(e graph.Edge) bool { return e.Member == ancestor }) {
				over = append(over, graph.Edge{Member: ancestor, Weight: decimal.New(0, 0)})
			}
		}
		l.above[code] = over
	}
	return nil
}

func (l *lineage) traceImplied() {
	nodes, hasChildren := map[string]uint32{}, map[uint32]bool{}
	l.above = [][]graph.Edge{{{Weight: one}}}
	for id := range uint32(l.known.Len()) {
		if l.known.IsSpare(id) {
			continue
		}
		member := l.known.At(id)
		l.standsAtRoot[id] = member.IsBlank()
		for _, step := range member.Path {
			if l.Shape.Case == implied.Fold {
				step = text.Caseless(step)
			}
			parent := l.node[id]
			if nodes[step] == 0 {
				nodes[step] = uint32(len(l.above))
				l.above = append(l.above, append(slices.Clip(l.above[parent]), graph.Edge{Member: nodes[step], Weight: one}))
				hasChildren[parent] = true
			}
			l.node[id] = nodes[step]
		}
	}
	for id, node := range l.node {
		l.isTotal[id] = l.isTotal[id] || l.FindsTotalsLate() && hasChildren[node]
	}
}

// nodeOfTotal returns where a total with this member stands.
func (l *lineage) nodeOfTotal(id uint32) uint32 {
	if l.standsAtRoot[id] {
		return 0
	}
	return l.node[id]
}

// A places index numbers the places of totals, a dimension at a time. So a fact finds the
// totals above it without trying every combination of its ancestors.
type places struct {
	lineages []*lineage
	// next leads, for each dimension, from a prefix's number and a node to the longer prefix's number.
	next []map[uint64]uint32
	// weighted says that some weight is not 1.
	weighted bool
}

func newPlaces(lineages []*lineage) *places {
	p := &places{lineages: lineages}
	for _, l := range lineages {
		p.next = append(p.next, map[uint64]uint32{})
		p.weighted = p.weighted || l.IsDeclared() && (l.Declared().HasWeights() || l.Declared().Weighted())
	}
	return p
}

// add returns the number of a place, which counts from 0.
func (p *places) add(nodes []uint32) (number uint32) {
	for d, node := range nodes {
		key := uint64(number)<<32 | uint64(node)
		known, ok := p.next[d][key]
		if !ok {
			known = uint32(len(p.next[d]))
			p.next[d][key] = known
		}
		number = known
	}
	return number
}

// over visits the places at or above some nodes.
func (p *places) over(nodes []uint32, visit func(place uint32, weight decimal.Decimal)) error {
	return p.descend(nodes, 0, 0, one, visit)
}

func (p *places) descend(nodes []uint32, d int, prefix uint32, weight decimal.Decimal, visit func(uint32, decimal.Decimal)) (err error) {
	if d == len(nodes) {
		visit(prefix, weight)
		return nil
	}
	for _, ancestor := range p.lineages[d].above[nodes[d]] {
		longer, ok := p.next[d][uint64(prefix)<<32|uint64(ancestor.Member)]
		if !ok {
			continue
		}
		product := weight
		if p.weighted {
			product, err = graph.Times(weight, ancestor.Weight)
		}
		if err == nil {
			err = p.descend(nodes, d+1, longer, product, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
