package roll_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

func counters(n int) []cube.State {
	return cube.States(slices.Repeat([]cube.State{&state.Numbers{Op: state.Count}}, n)).Blank()
}

func setCounters(into []cube.State, cell int, values ...int64) {
	for i, value := range values {
		into[i].(*state.Numbers).Values.Ints[cell] = value
	}
}

// thirds gives the ids of a cell's first fact, its last, and the one a third of the way. Reduce is the model.
func thirds(size int, swept *atomic.Bool) *roll.Trailing {
	picks := func(ns []int64, facts int64) []int64 { return append(ns, facts-1, 0, facts/3) }
	pick := func(into []cube.State, cell int, facts int64, nth func(int64) uint32) {
		ns := picks(nil, facts)
		setCounters(into, cell, int64(nth(ns[0])), int64(nth(ns[1])), int64(nth(ns[2])))
	}
	reduce := func(into []cube.State, runs *roll.Runs) error {
		for cell := range len(runs.Starts) - 1 {
			var all []uint32
			for entry := runs.Starts[cell]; entry < runs.Starts[cell+1]; entry++ {
				all = append(all, slices.Repeat(runs.IDs[entry:entry+1], int(runs.States[0].(*state.Numbers).Values.Ints[entry]))...)
			}
			if all != nil {
				pick(into, cell, int64(len(all)), func(n int64) uint32 { return all[n] })
			}
		}
		return nil
	}
	return &roll.Trailing{Size: size, Kinds: counters(3), Reduce: reduce, Picks: picks, Pick: func(into []cube.State, cell int, facts int64, nth func(int64) uint32) error {
		swept.Store(true)
		pick(into, cell, facts, nth)
		return nil
	}}
}

// summaries gives a cell's ids, and the summary of its one state. Reduce is the model.
func summaries(size int, swept *atomic.Bool) *roll.Trailing {
	set := func(into []cube.State, cell, ids int, s roll.Summary) {
		setCounters(into, cell, append([]int64{int64(ids), int64(s.IDs), int64(s.NonZero), s.Total, int64(len(s.Largest))}, s.Largest...)...)
	}
	reduce := func(into []cube.State, runs *roll.Runs) error {
		sums := runs.States[0].(*state.Numbers).Vector()
		for cell := range len(runs.Starts) - 1 {
			var s roll.Summary
			for entry := int(runs.Starts[cell]); entry < int(runs.Starts[cell+1]); entry++ {
				if !sums.IsEmpty(entry) {
					size, _ := sums.Decimal(entry).Abs().Scaled(0)
					s.IDs++
					s.NonZero += int(min(size, 1))
					s.Total += size
					s.Largest = append(s.Largest, size)
				}
			}
			slices.Sort(s.Largest)
			slices.Reverse(s.Largest)
			s.Largest = s.Largest[:min(3, s.IDs)]
			set(into, cell, int(runs.Starts[cell+1]-runs.Starts[cell]), s)
		}
		return nil
	}
	return &roll.Trailing{Size: size, Kinds: counters(8), Reduce: reduce, Largest: 3, Summarize: func(into []cube.State, read func(int) (int, []roll.Summary)) error {
		swept.Store(true)
		for cell := range into[0].(*state.Numbers).Values.Len() {
			ids, states := read(cell)
			set(into, cell, ids, states[0])
		}
		return nil
	}}
}

// totals gives a cell's ids, and the sum of their values. Reduce is the model.
func totals(values []int64, swept *atomic.Bool) *roll.Trailing {
	reduce := func(into []cube.State, runs *roll.Runs) error {
		for cell := range len(runs.Starts) - 1 {
			ids, sum := runs.IDs[runs.Starts[cell]:runs.Starts[cell+1]], int64(0)
			for _, id := range ids {
				sum += values[id]
			}
			setCounters(into, cell, int64(len(ids)), sum)
		}
		return nil
	}
	return &roll.Trailing{Size: len(values), Kinds: counters(2), Reduce: reduce, Values: values, Total: func(into []cube.State, cell, ids int, sum int64) {
		swept.Store(true)
		setCounters(into, cell, int64(ids), sum)
	}}
}

// foldByID deals an example's facts out to three workers, with a value for each.
func (e *example) foldByID(t *testing.T, op state.Op, value func() int64) cube.Cells {
	cells := fold.New(len(e.spec.Axes)+1, []cube.State{state.New(op)}, 3, nil)
	worker := 0
	for facts := range slices.Chunk(e.facts, 1+len(e.facts)/7) {
		values := &state.Numbers{Op: op}
		chunk := &cube.Chunk{Codes: make([][]uint32, cells.Keys()), Rows: cube.Sequence(len(facts)), States: []cube.State{values}}
		for _, f := range facts {
			values.Values.Ints = append(values.Values.Ints, value())
			for key, code := range append(slices.Clip(f.codes), f.id) {
				chunk.Codes[key] = append(chunk.Codes[key], code)
			}
		}
		worker++
		if err := cells.Add(worker%3, chunk); err != nil {
			t.Fatal(err)
		}
	}
	if err := cells.Finish(); err != nil {
		t.Fatal(err)
	}
	return cells
}

func TestSweepingByIDAgreesWithRuns(t *testing.T) {
	var picked, summarized, totalled atomic.Bool
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 9))
		facts := 200
		if seed%40 == 0 {
			facts = 60_000 // several buckets
		}
		e := randomExample(t, r, r.IntN(4), 9, facts)
		size := 1 << r.IntN(31)
		ids := 1 + r.IntN(facts)
		for i := range e.facts {
			e.facts[i].id = uint32(r.IntN(ids) * size / ids)
		}
		amounts := []int64{0, 1, -1, 5, 70, -300, decimal.EmptyInt, 1 << 61}[:6+r.IntN(3)]
		counts := e.foldByID(t, state.Count, func() int64 { return 1 + r.Int64N(3) })
		sums := e.foldByID(t, state.PlainSum, func() int64 { return amounts[r.IntN(len(amounts))] })
		e.spec.Layers = []roll.Layer{{counts, thirds(size, &picked)}, {sums, summaries(size, &summarized)}, {sums, roll.CountIDs(size)}}
		if size < 1<<16 {
			values := make([]int64, size)
			for id := range values {
				values[id] = r.Int64N(100) - 50
			}
			e.spec.Layers = append(e.spec.Layers, roll.Layer{Cells: counts, Trailing: totals(values, &totalled)})
		}
		e.spec.Workers = 1 + r.IntN(4)
		var pruned, swept []string
		run := func(strategy roll.Strategy, rows *[]string) error {
			e.spec.Strategy = strategy
			return roll.Run(t.Context(), e.spec, func() roll.Part { return &printer{all: rows} })
		}
		if err := errors.Join(run(roll.Prune, &pruned), run(roll.Sweep, &swept)); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(pruned, swept) {
			t.Fatalf("seed %d: got %.500q, want %.500q", seed, swept, pruned)
		}
	}
	if !picked.Load() || !summarized.Load() || !totalled.Load() {
		t.Error("a kind of layer was never swept")
	}
}
