package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A spilledRanker ranks more values than fit in memory. No table from ids to ranks
// would fit either, so it writes the base cells anew, with ranks in place of their ids:
//
//	(id, value)  into ranges of values   each is ranked alone, after those below it
//	(id, rank)   into ranges of ids      each makes a table that fits
//	base cells   into the same ranges    each looks its ranks up in that table
type spilledRanker struct {
	ctx context.Context
	// The results go to the file of budget, and all else to that of scratch.
	budget, scratch *cube.Budget
	values          *cube.Spill
	// fit is how many values may be in memory at once.
	fit     int
	workers int
	sorted  storedValues
}

// idsPerValue is how many ranks fit in the memory that it takes to rank one value.
const idsPerValue = 4

func (s *spilledRanker) run(folds []cube.Cells, keys []int) (ranked []cube.Cells, err error) {
	s.scratch = s.budget.Scratch()
	defer func() { err = errors.Join(err, s.scratch.Close()) }()
	ranks, err := s.rankAll()
	for i := 0; i < len(folds) && err == nil; i++ {
		var cells cube.Cells
		cells, err = s.recode(folds[i], keys[i], ranks)
		ranked = append(ranked, cells)
	}
	return ranked, err
}

func (s *spilledRanker) each(cells cube.Cells, visit func(*cube.Chunk) error) error {
	return cells.Each(func(chunk *cube.Chunk) error {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		return visit(chunk)
	})
}

// newDealer returns one with so many spills. Its load takes half of the memory, since it is held twice.
func (s *spilledRanker) newDealer(keys int, kinds cube.States, spills int, place func([]uint32, *cube.Chunk)) *cube.Dealer {
	dealer := &cube.Dealer{Load: s.fit / 4, Place: place}
	for range spills {
		dealer.Spills = append(dealer.Spills, cube.NewSpill(s.scratch, keys, kinds))
	}
	return dealer
}

func (s *spilledRanker) partition(cells cube.Cells, dealer *cube.Dealer) ([]*cube.Spill, error) {
	if err := s.each(cells, dealer.Add); err != nil {
		return nil, err
	}
	return dealer.Spills, dealer.Deal()
}

// newValues returns a chunk for ids and their values, which gives all the one form and scale.
func (s *spilledRanker) newValues() *cube.Chunk {
	values := &state.Numbers{Op: state.Max, Values: decimal.Vector{Form: s.sorted.form, Scale: s.sorted.scale}}
	return &cube.Chunk{Codes: make([][]uint32, 1), States: []cube.State{values}}
}

func valuesOf(chunk *cube.Chunk) *decimal.Vector { return &chunk.States[0].(*state.Numbers).Values }

// bounds returns values that cut all into ranges of about half of what fits.
func (s *spilledRanker) bounds() (*decimal.Vector, error) {
	const samplesPerRange = 32
	sample, picked := s.newValues(), &cube.Chunk{}
	gap := s.fit / 2 / samplesPerRange
	var entries []uint32
	next := 0
	err := s.each(s.values, func(chunk *cube.Chunk) error {
		for entries = entries[:0]; next < len(chunk.Rows); next += 1 + rand.IntN(2*gap+1) {
			entries = append(entries, uint32(next))
		}
		next -= len(chunk.Rows)
		picked.Pick(chunk, entries)
		sample.Append(picked)
		return nil
	})
	_, rising := rank(valuesOf(sample), 1)
	entries = entries[:0]
	for i := samplesPerRange; i < len(rising); i += samplesPerRange {
		entries = append(entries, rising[i])
	}
	bounds := &decimal.Vector{}
	bounds.Take(valuesOf(sample), entries)
	return bounds, err
}

func (s *spilledRanker) byValue() ([]*cube.Spill, error) {
	bounds, err := s.bounds()
	if err != nil {
		return nil, err
	}
	place := func(ranges []uint32, held *cube.Chunk) {
		values := valuesOf(held)
		for entry := range ranges {
			ranges[entry] = uint32(sort.Search(bounds.Len(), func(bound int) bool { return isBelow(values, entry, bounds, bound) }))
		}
	}
	return s.partition(s.values, s.newDealer(1, s.newValues().States, bounds.Len()+1, place))
}

// isBelow compares rows of two vectors that have one form and scale.
func isBelow(a *decimal.Vector, i int, b *decimal.Vector, j int) bool {
	switch a.Form {
	case decimal.Narrow:
		return a.Ints[i] < b.Ints[j]
	case decimal.Wide:
		return a.Decimals[i].Cmp(b.Decimals[j]) < 0
	}
	return a.Floats[i] < b.Floats[j]
}

// byID is for cells whose last key is an id.
func (s *spilledRanker) byID(keys int, kinds cube.States) *cube.Dealer {
	size := idsPerValue * s.fit
	return s.newDealer(keys, kinds, s.values.Len()/size+1, func(ranges []uint32, held *cube.Chunk) {
		for entry, id := range held.Codes[keys-1] {
			ranges[entry] = uint32(int(id) / size)
		}
	})
}

// rankAll stores the values in order, and returns pairs of a rank and an id, by ranges of ids.
func (s *spilledRanker) rankAll() ([]*cube.Spill, error) {
	ranges, err := s.byValue()
	if err != nil {
		return nil, err
	}
	pairs, held := s.byID(2, nil), s.newValues()
	var rising decimal.Vector
	for _, values := range ranges {
		held.Clear()
		if err := s.each(values, func(chunk *cube.Chunk) error {
			held.Append(chunk)
			return nil
		}); err != nil {
			return nil, err
		}
		ranks, firsts := rank(valuesOf(held), s.workers)
		for i := range ranks {
			ranks[i] += uint32(s.sorted.count)
		}
		rising.Take(valuesOf(held), firsts)
		if err := errors.Join(s.sorted.add(&rising, s.budget), pairs.Add(&cube.Chunk{Codes: [][]uint32{ranks, held.Codes[0]}, Rows: held.Rows})); err != nil {
			return nil, err
		}
	}
	return pairs.Spills, pairs.Deal()
}

// recode returns cells with ranks for the ids in their last key.
func (s *spilledRanker) recode(cells cube.Cells, keys int, pairs []*cube.Spill) (cube.Cells, error) {
	ranges, err := s.partition(cells, s.byID(keys, cells.Blank()))
	if err != nil {
		return nil, err
	}
	ranked := cube.NewSpill(s.budget, keys, cells.Blank())
	rankOf := make([]uint32, idsPerValue*s.fit)
	var packer cube.Packer
	var ranks []uint32
	for i, some := range ranges {
		first := uint32(i * len(rankOf))
		err := s.each(pairs[i], func(chunk *cube.Chunk) error {
			for entry, id := range chunk.Codes[1] {
				rankOf[id-first] = chunk.Codes[0][entry]
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		err = s.each(some, func(chunk *cube.Chunk) error {
			ranks = ranks[:0]
			for _, id := range chunk.Codes[keys-1] {
				ranks = append(ranks, rankOf[id-first])
			}
			codes := append(slices.Clone(chunk.Codes[:keys-1]), ranks)
			return ranked.Add(&cube.Chunk{Codes: codes, Rows: chunk.Rows, States: chunk.States}, &packer)
		})
		if err != nil {
			return nil, err
		}
	}
	return ranked, nil
}

// storedValues are rising values of one form and scale, in a budget's temporary file.
type storedValues struct {
	form         decimal.Form
	scale, count int
	pages        []*io.SectionReader
	ends         []int // by page, the rank after its last
}

func (v *storedValues) add(more *decimal.Vector, budget *cube.Budget) error {
	page, err := budget.Store(memoryOf(more), new([]byte))
	v.count += more.Len()
	v.pages = append(v.pages, page)
	v.ends = append(v.ends, v.count)
	return err
}

// read returns the values of some ranks.
func (v *storedValues) read(ranks ...int) (*decimal.Vector, error) {
	values := &decimal.Vector{}
	values.Shape(v.form, v.scale, len(ranks))
	memory := memoryOf(values)
	width := len(memory) / len(ranks)
	for i, rank := range ranks {
		page, _ := slices.BinarySearch(v.ends, rank+1)
		offset := v.pages[page].Size() - int64((v.ends[page]-rank)*width)
		if _, err := v.pages[page].ReadAt(memory[i*width:][:width], offset); err != nil {
			return nil, fmt.Errorf("reading values back from a temporary file: %w", err)
		}
	}
	return values, nil
}

func memoryOf(values *decimal.Vector) []byte {
	switch values.Form {
	case decimal.Narrow:
		return mem.Bytes(values.Ints)
	case decimal.Wide:
		return mem.Bytes(values.Decimals)
	}
	return mem.Bytes(values.Floats)
}
