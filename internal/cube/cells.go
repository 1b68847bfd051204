package cube

import (
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// ChunkSize keeps a chunk's columns within the second-level cache: eight keys and
// four sums take 256 KiB.
const ChunkSize = 4096

// A Chunk is a few thousand facts or cells.
type Chunk struct {
	// Codes has a column per key.
	Codes [][]uint32
	// Rows has an element per entry: which cell of the States holds its value.
	Rows   []uint32
	States []State
	// Weights is nil, or what each entry counts for in sums.
	Weights []decimal.Decimal
	// Limits may say for the first keys what their ids stay below, which saves a fold looking.
	Limits []uint32
}

// Pick makes c the given entries of another chunk, whose states it shares.
func (c *Chunk) Pick(from *Chunk, entries []uint32) {
	c.Codes = mem.Reserve(c.Codes, len(from.Codes))[:len(from.Codes)]
	for key, codes := range from.Codes {
		c.Codes[key] = mem.Gather(c.Codes[key], codes, entries)
	}
	c.Rows, c.States = mem.Gather(c.Rows, from.Rows, entries), from.States
}

// Slice makes c a run of the entries of another chunk, whose memory it shares.
func (c *Chunk) Slice(of *Chunk, from, to int) {
	c.Codes = c.Codes[:0]
	for _, codes := range of.Codes {
		c.Codes = append(c.Codes, codes[from:to])
	}
	c.Rows, c.States = of.Rows[from:to], of.States
}

// Append copies more entries to a chunk that has states of its own, with a cell for each entry.
func (c *Chunk) Append(more *Chunk) {
	had := len(c.Rows)
	for key, codes := range more.Codes {
		c.Codes[key] = append(mem.Reserve(c.Codes[key], had+len(more.Rows)), codes[:len(more.Rows)]...)
	}
	c.Rows = mem.AppendRange(c.Rows, had, len(more.Rows))
	States(c.States).Append(had, more.States, more.Rows)
}

// Clear empties such a chunk, and keeps its memory.
func (c *Chunk) Clear() {
	for key := range c.Codes {
		c.Codes[key] = c.Codes[key][:0]
	}
	c.Rows = c.Rows[:0]
	States(c.States).Resize(0)
}

// Cells are base cells in no order. A key may come more than once.
type Cells interface {
	// Len is at least the number of entries.
	Len() int
	// Blank returns states without cells, of the kinds that the chunks have.
	Blank() []State
	// Each calls visit with chunks that are read-only, valid until it returns, and
	// without weights. Several calls may run at once.
	Each(visit func(*Chunk) error) error
}

// Omitted is the code by which a [View] leaves a cell out.
const Omitted = math.MaxUint32

// A View shows some keys and states of other cells, with their ids turned into codes.
type View struct {
	Of Cells
	// Keys says which key of the cells each key of the view is.
	Keys []int
	// Codes has, for each key of the cells, the code of each id, or nil to keep
	// the ids. A key that the view does not show can still omit cells.
	Codes [][]uint32
	// States says which state of the cells each state of the view is.
	States []int
}

// Len implements [Cells].
func (v *View) Len() int { return v.Of.Len() }

// Blank implements [Cells].
func (v *View) Blank() []State { return mem.Choose(nil, v.Of.Blank(), v.States) }

// Each implements [Cells].
func (v *View) Each(visit func(*Chunk) error) error { return v.EachOf(Whole, visit) }

// EachOf is for [EachOf].
func (v *View) EachOf(share Share, visit func(*Chunk) error) error {
	var (
		recoded, kept, shown Chunk
		buffers              = make([][]uint32, len(v.Codes))
		entries              []uint32
	)
	return EachOf(v.Of, share, func(chunk *Chunk) error {
		recoded = Chunk{Codes: append(recoded.Codes[:0], chunk.Codes...), Rows: chunk.Rows, States: chunk.States}
		omits := false
		for key, codes := range v.Codes {
			if codes != nil {
				buffers[key] = mem.Sized(buffers[key], len(chunk.Rows))
				omits = recode(buffers[key], chunk.Codes[key], codes) || omits
				recoded.Codes[key] = buffers[key]
			}
		}
		chunk = &recoded
		if omits {
			entries = v.kept(entries[:0], chunk)
			kept.Pick(chunk, entries)
			chunk = &kept
		}
		shown.Rows = chunk.Rows
		shown.Codes = mem.Choose(shown.Codes[:0], chunk.Codes, v.Keys)
		shown.States = mem.Choose(shown.States[:0], chunk.States, v.States)
		return visit(&shown)
	})
}

func recode(into, ids, codes []uint32) (omits bool) {
	var all uint32
	into = into[:len(ids)]
	for i, id := range ids {
		into[i] = codes[id]
		all |= into[i]
	}
	return all == Omitted
}

func (v *View) kept(entries []uint32, chunk *Chunk) []uint32 {
next:
	for entry := range chunk.Rows {
		for key, codes := range v.Codes {
			if codes != nil && chunk.Codes[key][entry] == Omitted {
				continue next
			}
		}
		entries = append(entries, uint32(entry))
	}
	return entries
}
