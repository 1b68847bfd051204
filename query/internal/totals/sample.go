package totals

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// A sample is what is kept of the values that one feed brings to one sum: those in the
// window, and a ledger of each file.
type sample struct {
	feed    *scan.Feed
	input   *measure.Input
	workers []sampleWorker
	merged  []fileSum // once the scan is over
}

type sampleWorker struct {
	encoders  []*members.Encoder
	stretches []*stretch
	files     []fileSum
	_         [64]byte // keeps workers off each other's cache lines
}

// A stretch is the picked rows of one batch, as far as they may be in the window.
type stretch struct {
	spots  []spot
	values []float64
	ids    [][]uint32 // by encoder
}

// A fact has a value other than 0.
type fact struct {
	spot
	value float64
	ids   []uint32 // by encoder
}

// A fileSum adds up a file, so that its footer is found however long it is.
type fileSum struct {
	sum float64
	// values counts those other than 0, up to manyValues.
	values int
	// first and last stand for whole lines, and have the sum of their values.
	first, last fact
}

const manyValues = 1000

// isTwice reports whether one end of a file is the sum of all its other lines.
func (f fileSum) isTwice(end fact) bool {
	return end.value != 0 && math.Abs(f.sum-2*end.value) <= 1e-12*math.Abs(f.sum)
}

func newSample(feed *scan.Feed, input *measure.Input, workers int) *sample {
	return &sample{feed: feed, input: input, workers: make([]sampleWorker, workers)}
}

// observe takes the spots of the batch's first rows.
func (s *sample) observe(c *pass.Cursor, fed scan.Fed, spots []spot) {
	w, values := &s.workers[c.Worker], fed.Values(s.input)
	w.encoders = fed.Encoders
	count := min(len(spots), values.Len())
	if fed.Rows != nil {
		count, _ = slices.BinarySearch(fed.Rows, uint32(len(spots)))
	}
	if count > 0 {
		kept := &stretch{spots: spots, values: firstValues(values, count)}
		if fed.Rows != nil {
			kept.spots = make([]spot, count)
			for i, row := range fed.Rows[:count] {
				kept.spots[i] = spots[row]
			}
		}
		for _, ids := range fed.IDs {
			kept.ids = append(kept.ids, slices.Clone(ids[:count]))
		}
		w.stretches = append(w.stretches, kept)
	}
	w.addToFile(c, fed, values)
}

func appendIDs(ids []uint32, columns [][]uint32, i int) []uint32 {
	for _, column := range columns {
		ids = append(ids, column[i])
	}
	return ids
}

// firstValues is [valueAt] for so many, and quicker.
func firstValues(values *decimal.Vector, count int) []float64 {
	floats, unit := mem.Make[float64](count), math.Pow10(values.Scale)
	for i := range floats {
		if values.Form == decimal.Narrow && values.Ints[i] != decimal.EmptyInt {
			floats[i] = float64(values.Ints[i]) / unit
		} else {
			floats[i] = valueAt(values, i)
		}
	}
	return floats
}

func valueAt(values *decimal.Vector, i int) float64 {
	if values.IsEmpty(i) {
		return 0
	}
	return values.Float64(i)
}

func (w *sampleWorker) addToFile(c *pass.Cursor, fed scan.Fed, values *decimal.Vector) {
	last, ok := outerLine(c, fed, values, values.Len()-1, -1)
	if !ok {
		return
	}
	if len(w.files) == 0 || w.files[len(w.files)-1].last.part != last.part {
		first, _ := outerLine(c, fed, values, 0, 1)
		w.files = append(w.files, fileSum{first: first})
	}
	f := &w.files[len(w.files)-1]
	f.last = last
	f.sum += sumOf(values)
	for i := 0; i < values.Len() && f.values < manyValues; i++ {
		f.values += mem.Bit(valueAt(values, i) != 0)
	}
}

// outerLine adds up the first line that has a value, going from one end of the picked rows.
func outerLine(c *pass.Cursor, fed scan.Fed, values *decimal.Vector, from, step int) (line fact, ok bool) {
	for i := from; 0 <= i && i < values.Len(); i += step {
		value := valueAt(values, i)
		if value == 0 {
			continue
		}
		at := lineOf(c.Batch, sourcekit.RowAt(fed.Rows, i))
		if !ok {
			line, ok = fact{spot: at, ids: appendIDs(nil, fed.IDs, i)}, true
		}
		if !at.sameLine(line.spot) {
			break
		}
		line.value += value
	}
	return line, ok
}

func sumOf(values *decimal.Vector) (sum float64) {
	if values.Form == decimal.Narrow {
		return float64(sumOfInts(values.Ints)) / math.Pow10(values.Scale)
	}
	if values.Form == decimal.Float {
		for _, value := range values.Floats {
			if !math.IsNaN(value) {
				sum += value
			}
		}
		return sum
	}
	// The sum is rounded anyway, so each value may be too: its nearest float takes far longer.
	for i, value := range values.Decimals {
		if !values.IsEmpty(i) {
			high, low := value.Abs().Words()
			sum += float64(value.Sign()) * (float64(high)*(1<<64) + float64(low)) / math.Pow10(value.Scale())
		}
	}
	return sum
}

// sumOfInts needs no test for empty values: those have only the top bit, which it drops.
func sumOfInts(values []int64) int64 {
	var a, b int64
	for ; len(values) >= 4; values = values[4:] {
		a += values[0] + values[1]
		b += values[2] + values[3]
	}
	for _, value := range values {
		a += value
	}
	return (a + b) << 1 >> 1
}

// encoders returns those that gave the facts their ids.
func (s *sample) encoders() []*members.Encoder {
	for i := range s.workers {
		if s.workers[i].encoders != nil {
			return s.workers[i].encoders
		}
	}
	return nil
}

// stretches returns those of all the workers, in order.
func (s *sample) stretches() (all []*stretch) {
	for i := range s.workers {
		all = append(all, s.workers[i].stretches...)
	}
	slices.SortFunc(all, func(a, b *stretch) int { return a.spots[0].compare(b.spots[0]) })
	return all
}

// inWindow returns the facts in their order.
func (s *sample) inWindow(w *window) (facts []fact) {
	stretches, count := s.stretches(), 0
	for _, one := range stretches {
		count += len(one.spots)
	}
	facts = make([]fact, 0, min(count, windowFacts))
	for _, one := range stretches {
		ids := make([]uint32, 0, len(one.ids)*len(one.spots))
		for i, at := range one.spots {
			if one.values[i] == 0 || !w.holds(at) {
				continue
			}
			if len(facts) == windowFacts {
				return facts
			}
			ids = appendIDs(ids[len(ids):], one.ids, i)
			facts = append(facts, fact{at, one.values[i], ids})
		}
	}
	return facts
}

// fileSums merges those of the workers, in the order of the files. The caller must not change them.
func (s *sample) fileSums() (merged []fileSum) {
	if s.merged != nil {
		return s.merged
	}
	var all []fileSum
	for i := range s.workers {
		all = append(all, s.workers[i].files...)
	}
	slices.SortFunc(all, func(a, b fileSum) int { return a.first.compare(b.first.spot) })
	merged = all[:0]
	for _, f := range all {
		if len(merged) == 0 || merged[len(merged)-1].first.part != f.first.part {
			merged = append(merged, f)
			continue
		}
		into := &merged[len(merged)-1]
		into.sum += f.sum
		into.values = min(into.values+f.values, manyValues)
		if f.last.compare(into.last.spot) > 0 {
			into.last = f.last
		}
	}
	s.merged = merged
	return merged
}
