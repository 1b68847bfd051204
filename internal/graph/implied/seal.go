package implied

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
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
	t := tree{Shape: s}
	t.number(paths)
	t.add(s.Root(), s.Root(), 0)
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
	// numbers has the number of each id in the paths that are yet to be inserted.
	numbers []uint32
	// steps has what each id adds to its parent's, where ids are paths; else the id.
	ids, steps []string
	parents    []uint32
	merged     bool
}

// number looks all the ids up, in any letter case unless that is kept. Many at a
// time is several times as fast as one by one.
func (t *tree) number(paths [][]string) {
	var keys dictionary.List
	var table dictionary.Table
	key := text.Caseless
	if t.Case == Keep {
		key = func(id string) string { return id }
	}
	table.Add([]byte(key(t.Root())))
	t.numbers = make([]uint32, 0, len(paths))
	for some := range slices.Chunk(paths, 1024) {
		for _, path := range some {
			for _, id := range path {
				keys.Append(key(id))
			}
		}
		t.numbers = append(t.numbers, keys.AddTo(&table)...)
	}
	t.ids, t.steps, t.parents = mem.Make[string](table.Len())[:0], mem.Make[string](table.Len())[:0], make([]uint32, 0, table.Len())
}

func (t *tree) add(id, step string, parent uint32) {
	t.ids, t.steps, t.parents = append(t.ids, id), append(t.steps, step), append(t.parents, parent)
}

func (t *tree) insert(path []string) (uint32, error) {
	parent, joiner := uint32(0), t.Joiner()
	for i, id := range path {
		step, m := id, t.numbers[i]
		if i > 0 && joiner != "" {
			step = id[len(path[i-1])+len(joiner):]
		}
		switch {
		case int(m) == len(t.ids):
			t.add(id, step, parent)
		case m == 0:
			return 0, advice.Errorf("%s is also the name of the root; give that another with %v", text.Quote(id), advice.Key("total"))
		case t.parents[m] != parent:
			return 0, fmt.Errorf("%s would lie under both %s and %s; take %s out of the values",
				text.Quote(id), text.Quote(t.ids[t.parents[m]]), text.Quote(t.ids[parent]), text.Quote(joiner))
		case t.steps[m] == step:
		case t.Case == Fold:
			t.steps[m], t.merged = min(t.steps[m], step), true
		default:
			return 0, advice.Errorf("%s and %s differ only in letter case; %v to merge them, or %v",
				text.Quote(id), text.Quote(t.ids[m]), advice.Say("case", Fold), advice.Set("case", Keep))
		}
		parent = m
	}
	t.numbers = t.numbers[len(path):]
	return parent, nil
}

// respell builds the ids anew from the spellings that won.
func (t *tree) respell() {
	if !t.merged {
		return
	}
	for m, step := range t.steps {
		if parent := t.parents[m]; parent != 0 && t.Joiner() != "" {
			step = t.ids[parent] + t.Joiner() + step
		}
		t.ids[m] = step
	}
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
			return &PathError{i, advice.Errorf(
				"the codes %s and %s differ in length, so leading zeros may be lost; %v to restore them, or %v",
				text.Quote(first), text.Quote(code), advice.Say("pad", max(len(first), len(code))), advice.Set("ragged", true))}
		}
	}
	return nil
}
