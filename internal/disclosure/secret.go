package disclosure

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A Secret is a dimension of which a reader must not be sure that all of a group are in
// one leaf. If nobody in a village is employed, that tells on each of its people.
type Secret struct {
	Dimension int
	// Passes has, for the conditions that are filters on this dimension alone, their outcome by member.
	Passes map[int][]bool
}

// addBlanks gives each group of facts a blank one in each leaf of a secret dimension that it
// lacks. A blank has no value and no contributor, but it has an atom: so the reader
// does not know that its cell is empty. Keys says where the dimension and its filters are.
func (l *layout) addBlanks(secret Secret, key int, filters map[int][]bool) error {
	l.secretKeys = append(l.secretKeys, key)
	groups, samples := map[string]map[uint32]bool{}, []int(nil)
	nameOf := func(fact int) string {
		var others []uint32
		for other, codes := range l.keys {
			if other != key && filters[other] == nil {
				others = append(others, codes[fact])
			}
		}
		return RowKey(others)
	}
	for fact, member := range l.keys[key] {
		name := nameOf(fact)
		if groups[name] == nil {
			groups[name] = map[uint32]bool{}
			samples = append(samples, fact)
		}
		groups[name][member] = true
	}
	g := l.Dimensions[secret.Dimension].Graph
	leaves := leavesOf(g)
	if blanks := float64(len(samples)) * float64(len(leaves)); blanks > l.mostParts() {
		return fmt.Errorf("the secret dimension %s has too many leaves to write them for every group: %.0f cells", g.Name(), blanks)
	}
	for _, sample := range samples {
		held := groups[nameOf(sample)]
		for _, leaf := range leaves {
			if !held[leaf] {
				l.addBlank(sample, key, leaf, filters)
			}
		}
	}
	l.lengthen()
	return nil
}

func leavesOf(g *graph.Graph) (leaves []uint32) {
	for member := range uint32(g.Len()) {
		if g.IsLeaf(member) && !g.Hidden(member) {
			leaves = append(leaves, member)
		}
	}
	return leaves
}

// addBlank adds keys that are like a fact's, but for the leaf.
func (l *layout) addBlank(like, key int, leaf uint32, filters map[int][]bool) {
	for other, codes := range l.keys {
		code := codes[like]
		switch {
		case other == key:
			code = leaf
		case filters[other] != nil && filters[other][leaf]:
			code = 1
		case filters[other] != nil:
			code = 0
		}
		l.keys[other] = append(codes, code)
	}
}

// lengthen gives the other columns a row for each blank, in a copy of the study.
func (l *layout) lengthen() {
	s, rows := *l.Study, len(l.keys[0])
	blanks := rows - len(s.Contributors)
	s.Contributors = append(slices.Clip(s.Contributors), make([]uint32, blanks)...)
	if s.Sizes != nil {
		s.Sizes = append(slices.Clip(s.Sizes), make([]int64, blanks)...)
	}
	s.Measures = slices.Clone(s.Measures)
	for i, m := range s.Measures {
		longer := &s.Measures[i]
		longer.Plain = lengthened(m.Plain, rows)
		longer.Grossed = longer.Plain
		if m.Grossed != m.Plain {
			longer.Grossed = lengthened(m.Grossed, rows)
		}
	}
	l.Study = &s
}

func lengthened(values *decimal.Vector, rows int) *decimal.Vector {
	longer := &decimal.Vector{}
	longer.Take(values, cube.Sequence(values.Len()))
	longer.Resize(rows)
	return longer
}

func (l *layout) isBlank(fact int) bool { return fact >= l.facts }

// isBlankAtom reports whether an atom has nothing but blanks.
func (l *layout) isBlankAtom(a *atoms, atom int32) bool {
	return !slices.ContainsFunc(a.of(atom), func(fact uint32) bool { return !l.isBlank(int(fact)) })
}

// addSecrets protects, for each group that is all in one leaf, the sum of its other leaves: it must be free to rise.
func (b *builder) addSecrets(ctx context.Context, a *atoms, v *view) error {
	for at, secret := range v.axes {
		if !slices.Contains(b.secretKeys, secret.key) || secret.unshown || a.derived {
			continue
		}
		groups := *v
		groups.axes = slices.Delete(slices.Clone(v.axes), at, at+1)
		w := &walk{view: groups, keys: b.keys, source: a}
		if _, err := w.prepare(); err != nil {
			return err
		}
		w.visit = func(members []uint32, parts []part) error {
			b.addSecret(a, origin{view: &groups, of: a, members: members}, secret, parts)
			return ctx.Err()
		}
		if err := w.run(); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addSecret(a *atoms, from origin, secret axis, parts []part) {
	leafOf := func(p part) uint32 { return b.keys[secret.key][a.sample(p.atom)] }
	held := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return b.isBlankAtom(a, p.atom) })
	if len(held) == 0 || slices.ContainsFunc(held, func(p part) bool { return leafOf(p) != leafOf(held[0]) }) {
		return
	}
	g, leaf := b.Dimensions[secret.Dimension].Graph, leafOf(held[0])
	cell := model.Cell{Row: model.Unwritten, Sensitive: true, Incidental: true}
	for _, p := range parts {
		if leafOf(p) != leaf {
			cell.Atoms = append(cell.Atoms, a.first+p.atom)
		}
	}
	if a.Count {
		cell.Level = exact.Int(1)
	}
	if len(cell.Atoms) > 0 && g.IsLeaf(leaf) {
		from.members = slices.Clone(from.members)
		from.outside = g.Name() + "=" + g.ID(leaf)
		b.add(cell, from)
	}
}

// isKnownToCount reports whether a cell is among the finest that a reader knows to have facts.
// Along a secret dimension, that is only the root.
func (l *layout) isKnownToCount(v *view, members []uint32) bool {
	for i, member := range members {
		g := v.axes[i].Graph
		if slices.Contains(l.secretKeys, v.axes[i].key) {
			if !slices.Equal(g.Roots(), []uint32{member}) {
				return false
			}
		} else if int(member) < g.Len() && !g.IsLeaf(member) {
			return false
		}
	}
	return true
}

// Rows visits the rows of a table that the pattern is about. With a secret dimension, some have no facts.
func (r *Report) Rows(table int, visit func(members []uint32)) {
	for _, row := range r.b.rows {
		if row.table == table {
			visit(row.members)
		}
	}
}
