package implied

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// Numbered are members of which most are keys of a table, for which [Shape.IsOwnPath] holds.
type Numbered struct {
	Table *lexicon.Table
	Keys  []uint32
	// Paths are those of the others.
	Paths [][]string
}

// SealNumbered is [Shape.Seal] for many members. It takes several workers, and needs no path
// and no second look-up for a key. It returns the code of each key by its number, and after
// the limit of the table the code of each path.
//
// It declines wherever Seal might merge two members, or find a fault.
func (s Shape) SealNumbered(name string, given Numbered, workers int) (g *graph.Graph, codes []uint32, ok bool) {
	f := &forest{Shape: s, keys: given.Table, firstOther: uint32(given.Table.Limit())}
	f.crew = newCrew(f.texts, len(given.Keys), workers)
	ends, ok := f.gather(given)
	if !ok || f.has(s.Root()) || s.Case != Keep && f.mayDifferInCase() {
		return nil, nil, false
	}
	f.sortFamilies()
	f.familyOf = nil
	f.crew = newCrew(f.texts, len(given.Keys), workers) // without the memory of the sorts
	g, codes = f.graph(name)
	for key, other := range f.twins {
		codes[key] = codes[other]
	}
	ofPaths := make([]uint32, len(ends))
	for i, node := range ends {
		if node != noNode {
			ofPaths[i] = codes[node]
		}
	}
	codes = append(codes[:f.firstOther], ofPaths...)
	if len(s.Prefixes) > 0 && !s.Ragged && checkLengths(g, slices.Concat(mem.Gather(nil, codes, given.Keys), ofPaths)) != nil {
		return nil, nil, false
	}
	return g, codes, true
}

// A forest is the members below the root. A node is the number of a key, or else firstOther plus
// a number in others. Only the latter have children: family 0 is the root's, and family n+1 that of other n.
type forest struct {
	Shape
	*crew
	keys       *lexicon.Table
	others     dictionary.Shared
	firstOther uint32
	// twins leads from a key to the node that stands for it, as Costs does beside Costs:Travel.
	twins map[uint32]uint32

	// familyOf goes with nodes until they are sorted. Then family n is nodes[starts[n]:starts[n+1]].
	nodes, familyOf, starts []uint32
}

// noNode stands for the root.
const noNode = dictionary.Absent

// texts is a [sorter.fetch].
func (f *forest) texts(buffer []string, nodes []uint32) []string {
	buffer = mem.Sized(buffer, len(nodes))
	for i, node := range nodes {
		if i%mem.Stretch == 0 {
			f.keys.Prefetch(nodes[i:min(i+mem.Stretch, len(nodes))])
		}
		if node < f.firstOther {
			buffer[i] = f.keys.Key(node)
		} else {
			buffer[i] = f.others.Alone().Text(node - f.firstOther)
		}
	}
	return buffer
}

func (f *forest) find(id string) (node uint32, ok bool) {
	if other, ok := f.others.Alone().Find([]byte(id)); ok {
		return f.firstOther + other, true
	}
	node = f.keys.Find(id)
	return node, node != lexicon.Absent
}

func (f *forest) has(id string) bool {
	_, ok := f.find(id)
	return ok
}

// gather lists all nodes with their families, and returns the node at the end of each path.
func (f *forest) gather(given Numbered) (ends []uint32, ok bool) {
	f.findParents(given.Keys)
	others := f.others.Alone()
	for _, path := range given.Paths {
		last, node := "", uint32(noNode)
		for _, id := range path {
			if f.parentOf(id) != last {
				return nil, false
			}
			last = id
		}
		if last != "" {
			other, _ := others.Add([]byte(last))
			node = f.firstOther + other
		}
		ends = append(ends, node)
	}
	f.nodes = mem.Make[uint32](len(given.Keys) + 2*others.Len())[:0]
	f.nodes = append(f.nodes, given.Keys...)
	f.twins = map[uint32]uint32{}
	for other := uint32(0); int(other) < others.Len(); other++ {
		f.addOther(other)
	}
	f.dropTwins()
	return ends, true
}

// findParents adds the parents of some keys to the others.
func (f *forest) findParents(keys []uint32) {
	f.familyOf = make([]uint32, len(keys))
	if f.isFlat() {
		return
	}
	f.inPieces(len(keys), func(s *sorter, from, to int) {
		var parents dictionary.List
		for ; from < to; from += mem.Stretch {
			end := min(to, from+mem.Stretch)
			f.findFamilies(s, &parents, keys[from:end], f.familyOf[from:end])
		}
	})
}

// findFamilies takes up to a [mem.Stretch] of keys.
func (f *forest) findFamilies(s *sorter, parents *dictionary.List, keys, families []uint32) {
	var children, numbers [mem.Stretch]uint32
	s.each(keys, func(i int, id string) bool {
		if parent := f.parentOf(id); parent != "" {
			children[parents.Len()] = uint32(i)
			parents.Append(parent)
		}
		return true
	})
	count := parents.Len()
	f.others.AddAll(parents.Take(), numbers[:count])
	for i, child := range children[:count] {
		families[child] = numbers[i] + 1
	}
}

func (f *forest) addOther(other uint32) {
	id, family := f.others.Alone().Text(other), uint32(0)
	if parent := f.parentOf(id); parent != "" {
		number, _ := f.others.Alone().Add([]byte(parent))
		family = number + 1
	}
	f.nodes = append(f.nodes, f.firstOther+other)
	f.familyOf = append(f.familyOf, family)
	if key := f.keys.Find(id); key != lexicon.Absent {
		f.twins[key] = f.firstOther + other
	}
}

func (f *forest) dropTwins() {
	if len(f.twins) == 0 {
		return
	}
	isTwin, kept := make([]bool, f.firstOther), 0
	for key := range f.twins {
		isTwin[key] = true
	}
	for i, node := range f.nodes {
		f.nodes[kept] = node
		f.familyOf[kept] = f.familyOf[i]
		kept += mem.Bit(node >= f.firstOther || !isTwin[node])
	}
	f.nodes = f.nodes[:kept]
}

// sortFamilies brings each family together, and in order. A large one takes all workers.
func (f *forest) sortFamilies() {
	f.starts = radix.Starts(f.familyOf[:len(f.nodes)], f.others.Len()+2)
	if int(f.starts[1]) < len(f.nodes) {
		next, grouped := slices.Clone(f.starts), mem.Make[uint32](len(f.nodes))
		for i, node := range f.nodes {
			grouped[next[f.familyOf[i]]] = node
			next[f.familyOf[i]]++
		}
		f.nodes = grouped
	}
	const familiesAtOnce = 64
	families := len(f.starts) - 1
	isLarge := func(family int) bool { return f.starts[family+1]-f.starts[family] > 2*pieceSize }
	f.do((families+familiesAtOnce-1)/familiesAtOnce, func(s *sorter, task int) {
		for family := task * familiesAtOnce; family < min(families, (task+1)*familiesAtOnce); family++ {
			if f.starts[family+1]-f.starts[family] > 1 && !isLarge(family) {
				members, skip := f.withoutBlank(family)
				s.keys = mem.Sized(s.keys, len(members))
				s.sort(s.keys, members, skip)
			}
		}
	})
	for family := range families {
		if isLarge(family) {
			f.sort(f.withoutBlank(family))
		}
	}
}

// withoutBlank makes the blank child of a family its last, and returns the others.
// Their steps start after so many bytes of their ids.
func (f *forest) withoutBlank(family int) (members []uint32, skip int) {
	members, stem := f.nodes[f.starts[family]:f.starts[family+1]], ""
	if family > 0 && f.Joiner() != "" {
		stem = f.others.Alone().Text(uint32(family-1)) + f.Joiner()
	}
	if blank, ok := f.find(stem + Blank); ok {
		if i := slices.Index(members, blank); i >= 0 {
			last := len(members) - 1
			members[i], members[last] = members[last], members[i]
			members = members[:last]
		}
	}
	return members, len(stem)
}

// walk lists the nodes depth first, and the levels of the root and of those.
func (f *forest) walk() (order []uint32, levels []uint16) {
	order = mem.Make[uint32](len(f.nodes))[:0]
	levels = mem.Make[uint16](1 + len(f.nodes))[:1]
	var descend func(family uint32, level uint16)
	descend = func(family uint32, level uint16) {
		for _, node := range f.nodes[f.starts[family]:f.starts[family+1]] {
			order = append(order, node)
			levels = append(levels, level)
			if node >= f.firstOther {
				descend(node-f.firstOther+1, level+1)
			}
		}
	}
	descend(0, 1)
	return order, levels
}

// graph returns each node's code too.
func (f *forest) graph(name string) (g *graph.Graph, codes []uint32) {
	var ids []string
	var order []uint32
	var levels []uint16
	f.do(2, func(_ *sorter, task int) {
		if task == 0 {
			order, levels = f.walk()
		} else {
			ids = mem.Make[string](1 + len(f.nodes))
		}
	})
	ids[0] = f.Root()
	f.do(2+pieces(len(order)), func(_ *sorter, task int) {
		switch task {
		case 0:
			g = graph.Indented(name, ids, levels)
		case 1:
			codes = mem.Make[uint32](int(f.firstOther) + f.others.Len())
			for i, node := range order {
				codes[node] = uint32(i + 1)
			}
		default:
			from, to := piece(task-2, len(order))
			graph.Compact(f.texts(ids[1+from:1+to], order[from:to]))
		}
	})
	return g, codes
}
