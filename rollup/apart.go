package rollup

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// A reducer keeps facts apart by an id, which rides through the rollup as a
// trailing key, and makes a result of each cell's run of ids.
type reducer[T, R any] interface {
	// id numbers a fact. Facts that share an id must have the same weight in any cell.
	id(key skeleton.Skeleton) (int, error)
	reduce(r run[T]) (R, error)
}

// A run is the ids under one cell, ascending.
type run[T any] struct {
	ids     []uint32
	weights []decimal.Decimal
	// values has the unweighted value of each id, from the cell first on.
	values column[T]
	first  int
}

// Group calls reduce with all the values under a cell, in the order of the
// facts, and with each one's resulting weight there. Both slices are its own to
// change or keep. Every fact is held in memory and handed over once for each of
// its cells, so prefer [Merge] where it can do the job.
func Group[T, R any](reduce func(values []T, weights []decimal.Decimal) R) Aggregator[T, R] {
	if reduce == nil {
		return Aggregator[T, R]{}
	}
	newGrouper := func(*skeleton.Space) (reducer[T, R], error) { return &grouper[T, R]{of: reduce}, nil }
	return Aggregator[T, R]{values: &merged[T]{}, newReducer: newGrouper}
}

// A grouper gives each fact an id of its own, so that no two values ever merge.
type grouper[T, R any] struct {
	of    func([]T, []decimal.Decimal) R
	facts int
}

func (g *grouper[T, R]) id(skeleton.Skeleton) (int, error) {
	g.facts++
	return g.facts - 1, nil
}

func (g *grouper[T, R]) reduce(r run[T]) (R, error) {
	values := r.values.(*merged[T]).values[r.first:][:len(r.ids)]
	return g.of(slices.Clone(values), r.weights), nil
}

// A Component is the part of a cell that comes from one place.
type Component[T any] struct {
	// Key has the bones that the facts name in the dimensions that were kept apart.
	Key skeleton.Skeleton
	// Value is before the weight, which is what it counts for in the cell's sums.
	Value  T
	Weight decimal.Decimal
}

// Detail lists what each cell is made of. Facts merge into one [Component] if
// they name the same bones in the given dimensions, and have the same resulting
// weight. Components are in the order of their keys, and then of their weights.
// Weights are listed and never applied, so a [Merge] needs no rule for them here.
func Detail[T any](merge Aggregator[T, T], dimensions ...string) Aggregator[T, []Component[T]] {
	dimensions = slices.Clone(dimensions)
	newDetailer := func(space *skeleton.Space) (reducer[T, []Component[T]], error) {
		if merge.newReducer != nil {
			return nil, fmt.Errorf("a detailed rollup %w", errNotMerging)
		}
		d := &detailer[T]{shown: dimensions, ids: map[string]int{}}
		for i, f := range space.Frames() {
			if slices.Contains(dimensions, f.Name()) || (*graph.Graph)(f).Weighted() {
				d.telling = append(d.telling, i)
			}
		}
		return d, nil
	}
	return Aggregator[T, []Component[T]]{values: merge.values, newReducer: newDetailer, err: merge.err}
}

// A detailer numbers facts by the dimensions that are shown or that have weights.
type detailer[T any] struct {
	shown   []string
	telling []int
	ids     map[string]int
	keys    []skeleton.Skeleton // by id, in the dimensions shown
	buffer  []byte
}

func (d *detailer[T]) id(key skeleton.Skeleton) (int, error) {
	d.buffer = d.buffer[:0]
	for _, dimension := range d.telling {
		d.buffer = binary.AppendUvarint(d.buffer, uint64(key.At(dimension).Position()))
	}
	if id, known := d.ids[string(d.buffer)]; known {
		return id, nil
	}
	shown, err := key.Keep(d.shown...)
	d.ids[string(d.buffer)], d.keys = len(d.keys), append(d.keys, shown)
	return len(d.keys) - 1, err
}

func (d *detailer[T]) reduce(r run[T]) (components []Component[T], err error) {
	compare := func(a, b uint32) int {
		if order := d.keys[r.ids[a]].Compare(d.keys[r.ids[b]]); order != 0 {
			return order
		}
		return r.weights[a].Cmp(r.weights[b])
	}
	order := slices.Clone(cube.Sequence(len(r.ids)))
	slices.SortFunc(order, compare)
	into, from := make([]uint32, len(order)), make([]uint32, len(order))
	for i, entry := range order {
		if i == 0 || compare(order[i-1], entry) != 0 {
			components = append(components, Component[T]{Key: d.keys[r.ids[entry]], Weight: r.weights[entry]})
		}
		into[i], from[i] = uint32(len(components)-1), uint32(r.first)+entry
	}
	values := blank(r.values)
	values.Resize(len(components))
	values.Merge(into, r.values, from, nil)
	for i := 0; i < len(components) && err == nil; i++ {
		components[i].Value, _, err = values.get(i)
	}
	return components, err
}

// trailing returns the last step of a rollup whose states are the values,
// wrapped as unweighted, and then the weights if any dimension has some.
func trailing[T, R any](with reducer[T, R], ids int) *roll.Trailing {
	return &roll.Trailing{Size: ids, Kinds: []cube.State{&merged[R]{}}, Reduce: func(into []cube.State, runs *roll.Runs) error {
		weights, err := weightsOf(runs)
		results := into[0].(*merged[R])
		for cell := 0; cell < len(runs.Starts)-1 && err == nil; cell++ {
			if first, end := runs.Starts[cell], runs.Starts[cell+1]; first < end {
				results.filled[cell] = true
				results.values[cell], err = with.reduce(run[T]{runs.IDs[first:end], weights[first:end:end], runs.States[0].(unweighted[T]).column, int(first)})
			}
		}
		return err
	}}
}

// unweighted keeps weights from a column.
type unweighted[T any] struct{ column[T] }

func (u unweighted[T]) Blank() cube.State { return unweighted[T]{blank(u.column)} }

func (u unweighted[T]) Merge(into []uint32, other cube.State, from []uint32, _ []decimal.Decimal) {
	u.column.Merge(into, other.(unweighted[T]).column, from, nil)
}

// A product is the weight that an id has gathered so far.
type product struct {
	weight   decimal.Decimal
	overflow bool
}

func newProducts() *merged[product] {
	return &merged[product]{
		merge: func(a, _ product) product { return a },
		weigh: func(p product, by decimal.Decimal) product {
			weight, err := graph.Times(p.weight, by)
			return product{weight, p.overflow || err != nil}
		},
	}
}

func weightsOf(runs *roll.Runs) ([]decimal.Decimal, error) {
	weights := slices.Repeat([]decimal.Decimal{one}, len(runs.IDs))
	if len(runs.States) == 1 {
		return weights, nil
	}
	for i, p := range runs.States[1].(*merged[product]).values[:len(weights)] {
		if weights[i] = p.weight; p.overflow {
			return nil, fmt.Errorf("multiplying the weights of several dimensions: %w", decimal.ErrOverflow)
		}
	}
	return weights, nil
}
