package found

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

// A PathError blames the latest path that is needed to show a fault.
type PathError struct {
	Index int
	Err   error
}

func (e *PathError) Error() string { return e.Err.Error() }
func (e *PathError) Unwrap() error { return e.Err }

// Seal makes a graph of paths from [Shape.Path], and returns the code of each
// one's last member. Paths may repeat, and an empty one is the root.
func (s Shape) Seal(name string, paths [][]string) (g *graph.Graph, codes []uint32, err error) {
	t := tree{Shape: s, numbers: make(map[string]uint32, len(paths)+1)}
	t.add(t.key(s.Root()), s.Root(), s.Root(), 0)
	codes = make([]uint32, len(paths))
	for i, path := range paths {
		if codes[i], err = t.insert(path); err != nil {
			return nil, nil, &PathError{i, err}
		}
	}
	t.respell()
	g, codeOf, err := graph.Tree(name, t.ids, t.parents, t.siblings())
	if err != nil {
		return nil, nil, err
	}
	for i, m := range codes {
		codes[i] = codeOf[m]
	}
	if len(s.Prefixes) > 0 && !s.Ragged {
		if err := checkLengths(g, codes); err != nil {
			return nil, nil, err
		}
	}
	return g, codes, nil
}

// A tree numbers members as they come, so parents before their children.
type tree struct {
	Shape
	numbers map[string]uint32
	// steps has what each id adds to its parent's, where ids are paths; else the id.
	ids, steps []string
	parents    []uint32
	merged     bool
}

func (t *tree) key(id string) string {
	if t.Case == Keep {
		return id
	}
	return text.Fold(id)
}

func (t *tree) add(key, id, step string, parent uint32) uint32 {
	m := uint32(len(t.ids))
	t.numbers[key] = m
	t.ids, t.steps, t.parents = append(t.ids, id), append(t.steps, step), append(t.parents, parent)
	return m
}

func (t *tree) insert(path []string) (uint32, error) {
	parent, joiner := uint32(0), t.joiner()
	for i, id := range path {
		step, key := id, t.key(id)
		if i > 0 && joiner != "" {
			step = id[len(path[i-1])+len(joiner):]
		}
		m, known := t.numbers[key]
		switch {
		case !known:
			m = t.add(key, id, step, parent)
		case m == 0:
			return 0, fmt.Errorf("%s is also the name of the root; give that another with total", text.Quote(id))
		case t.parents[m] != parent:
			return 0, fmt.Errorf("%s would lie under both %s and %s; take %s out of the values",
				text.Quote(id), text.Quote(t.ids[t.parents[m]]), text.Quote(t.ids[parent]), text.Quote(joiner))
		case t.steps[m] == step:
		case t.Case == Fold:
			t.steps[m], t.merged = min(t.steps[m], step), true
		default:
			return 0, fmt.Errorf("%s and %s differ only in letter case; say case: fold to merge them, or case: keep",
				text.Quote(id), text.Quote(t.ids[m]))
		}
		parent = m
	}
	return parent, nil
}

// respell builds the ids anew from the spellings that won.
func (t *tree) respell() {
	if !t.merged {
		return
	}
	for m, step := range t.steps {
		if parent := t.parents[m]; parent != 0 && t.joiner() != "" {
			step = t.ids[parent] + t.joiner() + step
		}
		t.ids[m] = step
	}
}

// siblings orders each parent's children: by value if all are numbers, else by
// code point, and the blank one last.
func (t *tree) siblings() []uint32 {
	order := make([]uint32, len(t.ids)-1)
	for i := range order {
		order[i] = uint32(i + 1)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Compare(t.parents[a], t.parents[b]) })
	for rest := order; len(rest) > 0; {
		n := 1
		for n < len(rest) && t.parents[rest[n]] == t.parents[rest[0]] {
			n++
		}
		family := rest[:n]
		if i := slices.IndexFunc(family, func(m uint32) bool { return t.steps[m] == Blank }); i >= 0 {
			family[i], family[n-1] = family[n-1], family[i]
			family = family[:n-1]
		}
		t.sortFamily(family)
		rest = rest[n:]
	}
	return order
}

func (t *tree) sortFamily(family []uint32) {
	if len(family) < 2 {
		return
	}
	// A key that decides most comparisons saves fetching the texts.
	type entry struct {
		key    uint64
		member uint32
	}
	entries, numeric := make([]entry, len(family)), true
	for i := 0; i < len(family) && numeric; i++ {
		entries[i].key, numeric = numberKey(t.steps[family[i]])
	}
	for i, m := range family {
		if entries[i].member = m; !numeric {
			entries[i].key = textKey(t.steps[m])
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		x, y := t.steps[a.member], t.steps[b.member]
		if numeric {
			return cmp.Or(compareNumbers(x, y), strings.Compare(x, y))
		}
		return strings.Compare(x, y)
	})
	for i, e := range entries {
		family[i] = e.member
	}
}

// numberKey returns a key that never falls as the number rises.
func numberKey(s string) (key uint64, ok bool) {
	value, err := decimal.Parse(s)
	if err != nil {
		return 0, false
	}
	key = math.Float64bits(value.Float64())
	if value.Sign() < 0 {
		return ^key, true
	}
	return key | 1<<63, true
}

func textKey(s string) uint64 {
	var first [8]byte
	copy(first[:], s)
	return binary.BigEndian.Uint64(first[:])
}

// compareNumbers orders two texts that are known to be numbers.
func compareNumbers(a, b string) int {
	x, _ := decimal.Parse(a)
	y, _ := decimal.Parse(b)
	return x.Cmp(y)
}

// checkLengths refuses leaves of digits that differ in length.
func checkLengths(g *graph.Graph, codes []uint32) error {
	first := ""
	for i, c := range codes {
		code := g.ID(c)
		if c == 0 || !g.IsLeaf(c) || !isDigits(code) {
			continue
		}
		if first = cmp.Or(first, code); len(code) != len(first) {
			return &PathError{i, fmt.Errorf(
				"the codes %s and %s differ in length, so leading zeros may be lost; say pad: %d to restore them, or ragged: true",
				text.Quote(first), text.Quote(code), max(len(first), len(code)))}
		}
	}
	return nil
}
