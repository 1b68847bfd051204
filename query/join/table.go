package join

import (
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// spareRows follow the real ones in every column: see table.blank and table.lost.
const spareRows = 2

// A table is the rows of a source that was loaded, without their values.
type table struct {
	rows    int
	chunks  []chunk
	remarks *remarks
	// forFacts says that the chunks know all that batches of facts must tell.
	forFacts bool
}

// blank is a row of empty values. It is the match of a fact that is kept without one.
func (t *table) blank() uint32 { return uint32(t.rows) }

// lost is a row of faults. It is the match of a fact that should have had one.
func (t *table) lost() uint32 { return uint32(t.rows + 1) }

// chunkOf returns the chunk of a real row.
func (t *table) chunkOf(row int) *chunk {
	return &t.chunks[sort.Search(len(t.chunks), func(i int) bool { return t.chunks[i].first > row })-1]
}

func (t *table) place(row int) source.Place {
	if row >= t.rows {
		return source.Place{}
	}
	c := t.chunkOf(row)
	place := c.start
	if c.lines != nil {
		place.Line = c.lines[row-c.first]
	} else if place.Line > 0 {
		place.Line += int64(row - c.first)
	}
	return place
}

// ranges cuts the real rows into batches, each within one chunk.
func (t *table) ranges() []rowRange {
	var all []rowRange
	for _, c := range t.chunks {
		for from, end := c.first, c.first+c.rows; from < end; from += batchRows {
			all = append(all, rowRange{from, min(from+batchRows, end)})
		}
	}
	return all
}

func (t *table) rangesAndBlank() []rowRange {
	return append(t.ranges(), rowRange{t.rows, t.rows + 1})
}

// A rowRange is the rows from one to just before another.
type rowRange struct{ from, to int }

// A chunk is what a batch of the source knew about its rows.
type chunk struct {
	first, rows int
	start       source.Place
	// lines is nil where each row is on the line after the last.
	lines    []int64
	notation *source.Notation
	leads    []byte
	leadEnds []uint32
}

// newChunk keeps leads and the notation only for rows that may serve as facts.
func newChunk(b source.Batch, forFacts bool) chunk {
	c := chunk{rows: b.Len(), start: b.Place(0)}
	if c.start.Line > 0 && b.Place(c.rows-1).Line != c.start.Line+int64(c.rows-1) {
		c.lines = make([]int64, c.rows)
		for row := range c.lines {
			c.lines[row] = b.Place(row).Line
		}
	}
	if !forFacts {
		return c
	}
	c.notation = b.Notation()
	if b.Lead(0) != nil {
		c.leadEnds = make([]uint32, 1, c.rows+1)
		for row := range c.rows {
			c.leads = append(c.leads, b.Lead(row)...)
			c.leadEnds = append(c.leadEnds, uint32(len(c.leads)))
		}
	}
	return c
}

// A column is one need of a table: numbers, or else texts and dates as an index of their keys.
// What is worked out from it is shared by all the joins that use it.
type column struct {
	rows    int
	keys    *index
	numbers decimal.Vector
	// faults know their own places.
	faults    []source.Fault
	lexicon   *lexicon.Table
	notations notations
	// signs are the currencies of its numbers.
	signs []source.Sign

	// indexed is that of numbers.
	indexed lazy[index]
	coded   lazy[coding]
}

func (c *column) faultsIn(s rowRange) []source.Fault {
	before := func(row int) int {
		return sort.Search(len(c.faults), func(i int) bool { return c.faults[i].Row >= row })
	}
	return c.faults[before(s.from):before(s.to)]
}

// A loadedBatch is a range of a loaded table, as a batch.
type loadedBatch struct {
	rowRange
	relation *relation
	buffers  []buffers
}

// buffers hold the last answer to one need.
type buffers struct {
	rows, codes []uint32
	integers    []int64
	numbers     decimal.Vector
	// metOthers is for [coding.texts].
	metOthers bool
	picker    sourcekit.Picker
}

func newLoadedBatch(m *relation) *loadedBatch {
	return &loadedBatch{relation: m, buffers: make([]buffers, len(m.columns))}
}

func (s *loadedBatch) Len() int { return s.to - s.from }

func (s *loadedBatch) keys(need int, rows source.Rows) []int64 {
	x, buffers := s.relation.columns[need].keys, &s.buffers[need]
	buffers.integers = x.keysOf(buffers.integers, pick(&buffers.rows, x.groups[s.from:s.to], rows))
	return buffers.integers
}

func (s *loadedBatch) Texts(need int, rows source.Rows) source.Texts {
	coding, buffers := s.relation.columns[need].coding(), &s.buffers[need]
	codes, highest := pick(&buffers.codes, coding.codes[s.from:s.to], rows), uint32(0)
	for _, code := range codes {
		highest = max(highest, code)
	}
	return coding.texts(codes, highest, buffers)
}

func (s *loadedBatch) Integers(need int, rows source.Rows) ([]int64, bool) {
	keys := s.keys(need, rows)
	return keys, !slices.ContainsFunc(keys, func(key int64) bool { return !isShort(key) })
}

func (s *loadedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	c := s.relation.columns[need]
	whole := c.numbers.Slice(s.from, s.to)
	numbers := source.Numbers{Vector: &whole}
	for _, fault := range c.faultsIn(s.rowRange) {
		numbers.Faults = append(numbers.Faults, source.Fault{Row: fault.Row - s.from, Err: fault.Err})
	}
	return s.buffers[need].picker.Numbers(numbers, rows)
}

func (s *loadedBatch) Place(row int) source.Place { return s.relation.table.place(s.from + row) }

func (s *loadedBatch) Lead(row int) []byte {
	if row += s.from; row < s.relation.table.rows {
		if c := s.relation.table.chunkOf(row); c.leadEnds != nil {
			return c.leads[c.leadEnds[row-c.first]:c.leadEnds[row-c.first+1]]
		}
	}
	return nil
}

func (s *loadedBatch) Notation() *source.Notation {
	if s.from >= s.relation.table.rows {
		return nil
	}
	return s.relation.table.chunkOf(s.from).notation
}
