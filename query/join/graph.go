package join

import (
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// A class is a set of columns of inner relations that must all be equal. Keeping
// classes in place of equalities drops those that repeat or follow from others,
// and lets any two tables in a class be joined directly.
type class struct{ refs []ref }

type classKey struct {
	ref
	class *class
}

// connect works out how the relations depend on each other. It returns those that
// are not inner, in an order in which they can be joined after the others.
func (all relations) connect() (outer relations, err error) {
	for _, m := range all {
		if err := all.readLinks(m); err != nil {
			return nil, err
		}
		m.inner = m.Unmatched == Drop && !m.isAsOf()
	}
	for changed := true; changed; {
		changed = false
		for _, m := range all {
			if m.inner && m.mentions(func(other *relation) bool { return !other.inner }) {
				m.inner, changed = false, true
			}
		}
	}
	all.classify()
	for _, m := range all {
		if !m.Many && len(m.lookupKey()) == 0 {
			return nil, m.errorf("on must compare one of its columns with one of another table")
		}
	}
	return all.orderOuter()
}

func (all relations) readLinks(m *relation) error {
	for _, e := range m.On {
		var l link
		for side, name := range []string{e.Left, e.Right} {
			var err error
			if l[side], err = all.resolve(source.Need{Column: name}); err != nil {
				return m.errorf("%w", err)
			}
		}
		if l[1].relation == m {
			l[0], l[1] = l[1], l[0]
		}
		if !slices.Contains(m.links, l) {
			m.links = append(m.links, l)
		}
	}
	if m.isAsOf() {
		return all.readAsOf(m)
	}
	return nil
}

// mentions reports whether the equalities name another relation that fits the test.
func (m *relation) mentions(test func(*relation) bool) bool {
	return slices.ContainsFunc(m.links, func(l link) bool {
		return l[0].relation != m && test(l[0].relation) || l[1].relation != m && test(l[1].relation)
	})
}

// lookupKey lists the columns that must not repeat together, unless Many is set.
func (m *relation) lookupKey() []ref {
	var key []ref
	for _, l := range m.links {
		if l[0].relation == m && l[1].relation != m && !slices.Contains(key, l[0]) {
			key = append(key, l[0])
		}
	}
	return key
}

func (all relations) classify() {
	classes := map[ref]*class{}
	for _, m := range all.inner() {
		for _, l := range m.links {
			for _, r := range l {
				if classes[r] == nil {
					classes[r] = &class{[]ref{r}}
				}
			}
			if a, b := classes[l[0]], classes[l[1]]; a != b {
				a.refs = append(a.refs, b.refs...)
				for _, r := range b.refs {
					classes[r] = a
				}
			}
		}
	}
	for _, m := range all.inner() {
		for need := range m.needs {
			if c := classes[ref{m, need}]; c != nil {
				m.enter(c, need)
			}
		}
	}
}

// enter records that one of the relation's columns is in a class.
func (m *relation) enter(c *class, need int) {
	if first, found := m.keyIn(c); found {
		m.twins = append(m.twins, [2]int{first.need, need})
		return
	}
	m.keys = append(m.keys, classKey{ref{m, need}, c})
	if len(c.refs) == 1 { // a column that must equal itself must not be empty
		m.twins = append(m.twins, [2]int{need, need})
	}
}

func (m *relation) keyIn(c *class) (ref, bool) {
	for _, key := range m.keys {
		if key.class == c {
			return key.ref, true
		}
	}
	return ref{}, false
}

func (all relations) inner() relations {
	return slices.DeleteFunc(slices.Clone(all), func(m *relation) bool { return !m.inner })
}

// orderOuter keeps the written order, but puts each relation after those it names.
func (all relations) orderOuter() (relations, error) {
	var order relations
	waiting := slices.DeleteFunc(slices.Clone(all), func(m *relation) bool { return m.inner })
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(m *relation) bool {
			return !m.mentions(func(other *relation) bool { return slices.Contains(waiting, other) })
		})
		if next < 0 {
			return nil, waiting[0].errorf("the keys of %s depend on each other; let each name only the facts and joins before it", waiting.names(", "))
		}
		m := waiting[next]
		for _, l := range m.links {
			if l[0].relation != m || l[1].relation == m {
				return nil, m.errorf("%s = %s must compare one of its columns with one of another table", l[0], l[1])
			}
			m.own, m.from = append(m.own, l[0]), append(m.from, l[1])
		}
		order, waiting = append(order, m), slices.Delete(waiting, next, next+1)
	}
	return order, nil
}

// attach chooses the keys by which an inner relation joins the earlier ones. It
// takes them all from one relation if it can, since the relation can then follow it.
func (m *relation) attach(earlier relations) {
	var bound []classKey
	for _, key := range m.keys {
		if slices.ContainsFunc(earlier, func(e *relation) bool { _, has := e.keyIn(key.class); return has }) {
			bound = append(bound, key)
		}
	}
	if covering := slices.IndexFunc(earlier, func(e *relation) bool {
		return !slices.ContainsFunc(bound, func(key classKey) bool { _, has := e.keyIn(key.class); return !has })
	}); covering >= 0 {
		earlier = earlier[covering:]
	}
	for _, key := range bound {
		for _, e := range earlier {
			if from, has := e.keyIn(key.class); has {
				m.own, m.from = append(m.own, key.ref), append(m.from, from)
				break
			}
		}
	}
}
