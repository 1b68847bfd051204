package roll_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
)

type fact struct {
	codes []uint32
	id    uint32
	value decimal.Decimal
	// float, unless 0, stands in place of value.
	float float64
}

func (f fact) rat() *big.Rat {
	if f.float != 0 {
		return new(big.Rat).SetFloat64(f.float)
	}
	return f.value.Rat()
}

// An example is a random rollup with a sum, a count, a minimum and a count of ids.
type example struct {
	spec     roll.Spec
	facts    []fact
	trailing bool
	floats   bool // sums and minima are compared as floats
}

const idCount = 300

func randomGraph(t *testing.T, r *rand.Rand, size int) *graph.Graph {
	shared, weighted := r.IntN(3) == 0, r.IntN(3) == 0
	weights := []decimal.Decimal{decimal.New(1, 0), decimal.New(-1, 0), decimal.New(0, 0), decimal.New(25, 2), decimal.New(21, 0), decimal.New(3, 1)}
	links := []graph.Link{{ID: "0"}}
	for member := 1; member < size; member++ {
		parents := r.Perm(member)[:1]
		if shared && member > 1 && r.IntN(3) == 0 {
			parents = r.Perm(member)[:2]
		}
		for _, parent := range parents {
			link := graph.Link{ID: fmt.Sprint(member), Parent: fmt.Sprint(parent)}
			if weighted && r.IntN(size) < 4 {
				link.Weight = &weights[r.IntN(len(weights))]
			}
			links = append(links, link)
		}
	}
	options := graph.Options{}
	if weighted {
		options.Overlap = graph.OverlapSum
	}
	g, err := graph.Build("d", links, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func randomExample(t *testing.T, r *rand.Rand, axes, members, facts int) *example {
	e := &example{trailing: r.IntN(3) == 0}
	for range axes {
		axis := roll.Axis{Graph: randomGraph(t, r, 1+r.IntN(members))}
		for selects := r.IntN(3) == 0; selects && len(axis.Wanted) < axis.Graph.Len(); {
			axis.Wanted = append(axis.Wanted, r.IntN(2) == 0)
		}
		e.spec.Axes = append(e.spec.Axes, axis)
	}
	cell := func() (codes []uint32) {
		for _, axis := range e.spec.Axes {
			codes = append(codes, uint32(r.IntN(axis.Graph.Len())))
		}
		return codes
	}
	largest := []int64{100, 1 << 62}[r.IntN(5)/4]
	for range r.IntN(facts) {
		e.facts = append(e.facts, fact{codes: cell(), id: r.Uint32N(idCount), value: decimal.New(r.Int64N(largest)-largest/3, r.IntN(12)/10*2)})
	}
	for axis := range axes { // often the id fixes a member, but for a few facts
		exceptions := []int{0, 1, len(e.facts)}[r.IntN(3)]
		for _, f := range e.facts[:max(0, len(e.facts)-exceptions)] {
			f.codes[axis] = f.id * 7 % uint32(e.spec.Axes[axis].Graph.Len())
		}
	}
	e.spec.Empty = r.IntN(5) == 0 && axes < 5
	if r.IntN(4) == 0 {
		e.spec.Targets = &roll.Targets{Len: r.IntN(40), Codes: make([][]uint32, axes)}
		for range e.spec.Targets.Len {
			for axis, code := range cell() {
				e.spec.Targets.Codes[axis] = append(e.spec.Targets.Codes[axis], code)
			}
		}
	}
	return e
}

type total struct {
	sum, least *big.Rat
	count      int
	ids        map[uint32]bool
}

// model adds each fact to every cell above it.
func (e *example) model() (rows []string) {
	above := make([]map[uint32]map[uint32]*big.Rat, len(e.spec.Axes))
	for i, axis := range e.spec.Axes {
		above[i] = map[uint32]map[uint32]*big.Rat{}
		for code := range uint32(axis.Graph.Len()) {
			above[i][code] = map[uint32]*big.Rat{}
		}
		for member := range uint32(axis.Graph.Len()) {
			spans, _ := axis.Graph.Under(member, nil)
			for _, span := range spans {
				for code := span.From; code < span.To && (axis.Wanted == nil || axis.Wanted[member] || e.spec.Targets != nil); code++ {
					above[i][code][member] = span.Weight.Rat()
				}
			}
		}
	}
	totals := map[string]*total{}
	var add func(f fact, key string, axis int, value *big.Rat)
	add = func(f fact, key string, axis int, value *big.Rat) {
		if axis < len(above) {
			for member, weight := range above[axis][f.codes[axis]] {
				add(f, key+name(member), axis+1, new(big.Rat).Mul(value, weight))
			}
			return
		}
		if totals[key] == nil {
			totals[key] = &total{sum: new(big.Rat), least: f.rat(), ids: map[uint32]bool{}}
		}
		cell := totals[key]
		cell.sum.Add(cell.sum, value)
		cell.count++
		cell.ids[f.id] = true
		if f.rat().Cmp(cell.least) < 0 {
			cell.least = f.rat()
		}
	}
	for _, f := range e.facts {
		add(f, "", 0, f.rat())
	}
	for _, key := range e.keys(totals) {
		row := []string{key, "-", "0", "-", "0"}
		if cell := totals[key]; cell != nil {
			row = []string{key, e.print(cell.sum), fmt.Sprint(cell.count), e.print(cell.least), fmt.Sprint(len(cell.ids))}
		}
		if !e.trailing {
			row = row[:4]
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

func (e *example) print(value *big.Rat) string {
	if e.floats {
		nearest, _ := value.Float64()
		return fmt.Sprint(nearest)
	}
	return value.RatString()
}

func name(member uint32) string { return fmt.Sprintf("%05d.", member) }

func (e *example) keys(totals map[string]*total) []string {
	if targets := e.spec.Targets; targets != nil {
		keys := make([]string, targets.Len)
		for _, codes := range targets.Codes {
			for i, code := range codes {
				keys[i] += name(code)
			}
		}
		return keys
	}
	if !e.spec.Empty {
		return slices.Sorted(maps.Keys(totals))
	}
	keys := []string{""}
	for _, axis := range e.spec.Axes {
		var longer []string
		for _, key := range keys {
			for member := range axis.Graph.Len() {
				if axis.Wanted == nil || axis.Wanted[member] {
					longer = append(longer, key+name(uint32(member)))
				}
			}
		}
		keys = longer
	}
	return keys
}

// fold deals the facts out to the workers in chunks of random sizes.
func (e *example) fold(t *testing.T, r *rand.Rand, spec *roll.Spec) {
	axes := len(spec.Axes)
	plain := fold.New(axes, []cube.State{&state.Numbers{}, &state.Numbers{Op: state.Count}, &state.Numbers{Op: state.Min}}, spec.Workers, spec.Budget)
	byID := fold.New(axes+1, nil, spec.Workers, spec.Budget)
	for facts := range slices.Chunk(e.facts, 1+r.IntN(1+len(e.facts))) {
		var values decimal.Vector
		values.Reset(len(facts))
		codes := make([][]uint32, axes+1)
		for row, f := range facts {
			if f.float != 0 {
				values.SetFloat(row, f.float)
			} else {
				values.Set(row, f.value)
			}
			for key, code := range append(f.codes[:axes:axes], f.id) {
				codes[key] = append(codes[key], code)
			}
		}
		ones := decimal.Vector{Ints: slices.Repeat([]int64{1}, len(facts))}
		worker, rows := r.IntN(spec.Workers), cube.Sequence(len(facts))
		states := []cube.State{&state.Numbers{Values: values}, &state.Numbers{Values: ones}, &state.Numbers{Values: values}}
		if err := errors.Join(
			plain.Add(worker, &cube.Chunk{Codes: codes[:axes], Rows: rows, States: states}),
			byID.Add(worker, &cube.Chunk{Codes: codes, Rows: rows}),
		); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(plain.Finish(), byID.Finish()); err != nil {
		t.Fatal(err)
	}
	spec.Layers = []roll.Layer{{Cells: plain}}
	if e.trailing {
		view := &cube.View{Of: byID, Codes: make([][]uint32, axes+1)}
		for key := range axes + 1 {
			view.Keys = append(view.Keys, key)
		}
		spec.Layers = append(spec.Layers, roll.Layer{Cells: view, Trailing: roll.CountIDs(idCount)})
	}
}

type printer struct {
	all    *[]string
	rows   []string
	floats bool
}

func (p *printer) Add(block *roll.Block) error {
	for row := range block.Len {
		text := ""
		for _, codes := range block.Codes {
			text += name(codes[row])
		}
		for _, column := range block.States {
			numbers := column.(*state.Numbers)
			switch values := numbers.Vector(); {
			case values.IsEmpty(row):
				text += " -"
			case p.floats && numbers.Op != state.Count:
				text += fmt.Sprint(" ", numbers.Float64(row))
			default:
				text += " " + values.Decimal(row).Rat().RatString()
			}
		}
		p.rows = append(p.rows, text)
	}
	return nil
}

func (p *printer) Flush() error {
	*p.all, p.rows = append(*p.all, p.rows...), nil
	return nil
}

func (e *example) check(t *testing.T, r *rand.Rand) {
	want := e.model()
	for _, strategy := range []roll.Strategy{roll.Auto, roll.Prune, roll.Sweep, roll.Push} {
		spec := e.spec
		spec.Strategy, spec.Workers, spec.MaxCells = strategy, 1+r.IntN(4), int64(len(want))
		if r.IntN(2) == 0 {
			spec.Budget = cube.NewBudget(1 + r.Int64N(int64(1+300*len(e.facts))))
		}
		e.fold(t, r, &spec)
		var got []string
		err := roll.Run(t.Context(), spec, func() roll.Part { return &printer{all: &got, floats: e.floats} })
		if err = errors.Join(err, spec.Budget.Close()); err != nil {
			t.Fatal(strategy, err)
		}
		for row := range max(len(got), len(want)) {
			if row >= len(got) || row >= len(want) || got[row] != want[row] {
				t.Fatalf("%v, budget %t: from row %d got %q, want %q", strategy, spec.Budget != nil, row,
					got[min(row, len(got)):min(row+3, len(got))], want[min(row, len(want)):min(row+3, len(want))])
			}
		}
	}
}

func TestRollAgreesWithModel(t *testing.T) {
	for _, shape := range []struct {
		name                        string
		seeds, axes, members, facts int
	}{
		{"small", 300, 4, 8, 30},
		{"many facts", 8, 3, 6, 6000},
		{"many members", 6, 2, 900, 1200},
		{"many cells", 3, 3, 90, 900},
		{"many axes", 8, 9, 3, 10},
	} {
		for seed := range shape.seeds {
			t.Run(fmt.Sprint(shape.name, " ", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(seed), uint64(shape.facts)))
				axes := shape.axes
				if shape.seeds > 100 {
					axes = r.IntN(axes + 1)
				}
				randomExample(t, r, axes, shape.members, shape.facts).check(t, r)
			})
		}
	}
}

func TestManySharedParentsAgreeWithModel(t *testing.T) {
	const members = 14_000
	r := rand.New(rand.NewPCG(1, 6))
	links := []graph.Link{{ID: "0"}}
	for member := 1; member < members; member++ {
		for _, parent := range []int{member / 2, r.IntN(1 + member/50)} {
			links = append(links, graph.Link{ID: fmt.Sprint(member), Parent: fmt.Sprint(parent)})
		}
	}
	g, err := graph.Build("d", links, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e := &example{spec: roll.Spec{Axes: []roll.Axis{{Graph: g, Wanted: make([]bool, members)}}}}
	for code := range uint32(members) {
		e.spec.Axes[0].Wanted[code] = g.Level(code) > 2 && r.IntN(3) == 0 // so that some parents reach none
		if r.IntN(4) == 0 {
			e.facts = append(e.facts, fact{codes: []uint32{code}, value: decimal.New(r.Int64N(100), 0)})
		}
	}
	e.check(t, r)
}

func TestFewWantedAmongManyAgreeWithModel(t *testing.T) {
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 5))
		e := randomExample(t, r, 1+r.IntN(2), 900, 300)
		e.trailing = false
		for i, axis := range e.spec.Axes {
			e.spec.Axes[i].Wanted = make([]bool, axis.Graph.Len())
			for range r.IntN(12) { // most are near the root
				e.spec.Axes[i].Wanted[r.IntN(1+r.IntN(1+r.IntN(axis.Graph.Len())))] = true
			}
		}
		e.check(t, r)
	}
}

func TestFloatsAgreeWithModelToTheBit(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 4))
		e := randomExample(t, r, r.IntN(4), 8, 300)
		e.floats = true
		spread, oneIn := []int{1, 40, 200}[r.IntN(3)], []int{1, 1, 30}[r.IntN(3)]
		for i := range e.facts {
			if r.IntN(oneIn) == 0 {
				e.facts[i].float = math.Ldexp(r.NormFloat64(), r.IntN(spread)-spread/2)
			}
		}
		e.check(t, r)
	}
}

func TestReadingAgainSpillsNoMore(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	e := &example{}
	for range 2 {
		e.spec.Axes = append(e.spec.Axes, roll.Axis{Graph: randomGraph(t, r, 40)})
	}
	for i := range 1000 {
		e.facts = append(e.facts, fact{codes: []uint32{r.Uint32N(40), r.Uint32N(40)}, value: decimal.New(int64(i), 0)})
	}
	e.spec.Workers, e.spec.Strategy, e.spec.Budget = 2, roll.Prune, cube.NewBudget(20_000)
	defer e.spec.Budget.Close()
	e.fold(t, r, &e.spec)
	before, want := e.spec.Budget.OnDisk(), e.model()
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			var got []string
			err := roll.Run(t.Context(), e.spec, func() roll.Part { return &printer{all: &got} })
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("got %d cells and %v, which are not the %d of the model", len(got), err, len(want))
			}
		})
	}
	readers.Wait()
	if after := e.spec.Budget.OnDisk(); before == 0 || after != before {
		t.Errorf("the file had %d bytes, and now has %d", before, after)
	}
}

func TestKeysWiderThan64Bits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	e := &example{trailing: true}
	for range 12 {
		g := randomGraph(t, r, 500)
		leaves := make([]bool, g.Len())
		for code := range leaves {
			leaves[code] = g.IsLeaf(uint32(code))
		}
		e.spec.Axes = append(e.spec.Axes, roll.Axis{Graph: g, Wanted: leaves})
	}
	e.spec.Axes[0].Wanted, e.spec.Axes[7].Wanted = nil, nil
	for i := range 200 {
		f := fact{value: decimal.New(int64(i), 0)}
		for _, axis := range e.spec.Axes {
			f.codes = append(f.codes, uint32(axis.Graph.Len()-1))
		}
		for range 2 {
			f.codes[r.IntN(12)] = r.Uint32N(500)
		}
		e.facts = append(e.facts, f)
	}
	e.check(t, r)
}

func TestTooManyCellsAreRefusedBeforeAnyIsDelivered(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	flat, err := graph.Build("flat", []graph.Link{{ID: "a", Parent: "all"}, {ID: "b", Parent: "all"}}, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// One fact under 31 axes makes just 7% too many.
	for axes, facts := range map[int]int{28: 1000, 31: 1} {
		e := &example{spec: roll.Spec{Axes: slices.Repeat([]roll.Axis{{Graph: flat}}, axes), Workers: 1, MaxCells: 2e9}}
		for range facts {
			f := fact{}
			for range axes {
				f.codes = append(f.codes, 1+r.Uint32N(2))
			}
			e.facts = append(e.facts, f)
		}
		e.fold(t, rand.New(rand.NewPCG(2, 2)), &e.spec)
		err = roll.Run(t.Context(), e.spec, func() roll.Part { panic("cells are being delivered") })
		if tooMany := new(roll.TooManyCellsError); !errors.As(err, &tooMany) {
			t.Fatalf("%d axes: got %v", axes, err)
		}
	}
}

func TestDistinctIDsThatFixMostMembers(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 3))
		e := &example{trailing: true}
		for _, size := range []int{60, 5, 70, 9} {
			e.spec.Axes = append(e.spec.Axes, roll.Axis{Graph: randomGraph(t, r, size)})
		}
		for _, free := range []int{1, 3} {
			axis := &e.spec.Axes[free]
			for code := 0; code < axis.Graph.Len() && seed%3 > 0; code++ {
				axis.Wanted = append(axis.Wanted, axis.Graph.IsLeaf(uint32(code)))
			}
		}
		for i := range uint32(400) {
			id := r.Uint32N(idCount)
			e.facts = append(e.facts, fact{codes: []uint32{id % 60, r.Uint32N(5), id % 70, i * 9 / 400}, id: id, value: decimal.New(1, 0)})
		}
		e.check(t, r)
	}
}
