package cube

import (
	"fmt"
	"io"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// A Spill is cells that are stored away, in a budget's temporary file or in spare memory.
// They are packed, so that three keys below 4,096 and an amount below 1,000.00 take 7 bytes.
type Spill struct {
	budget *Budget
	keys   int
	kinds  States

	adding sync.Mutex
	chunks []storedChunk
	cells  int
}

// NewSpill returns an empty spill for cells with that many keys, and states like the given ones.
func NewSpill(budget *Budget, keys int, kinds States) *Spill {
	return &Spill{budget: budget, keys: keys, kinds: kinds}
}

// Keys is how many keys a cell has.
func (s *Spill) Keys() int { return s.keys }

// Include makes the cells of another spill part of this one too, without copying them.
func (s *Spill) Include(other *Spill) {
	s.chunks = append(s.chunks, other.chunks...)
	s.cells += other.cells
}

type storedChunk struct {
	data  *io.SectionReader
	cells int
}

// A Packer is the memory in which one worker makes chunks ready for a spill.
type Packer struct {
	states States
	data   []byte
	spare  []byte // for the chunks that stay in memory
}

// Add stores a copy of a chunk. Calls with different packers may overlap.
func (s *Spill) Add(chunk *Chunk, with *Packer) error {
	if with.states == nil {
		with.states = s.kinds.Blank()
	}
	with.states.Take(chunk.States, chunk.Rows)
	with.data = with.data[:0]
	for _, column := range chunk.Codes {
		with.data = packed.Append(with.data, column[:len(chunk.Rows)])
	}
	for _, state := range with.states {
		with.data = state.(Storable).Store(with.data)
	}
	data, err := s.budget.Store(with.data, &with.spare)
	if err != nil {
		return err
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	s.chunks = append(s.chunks, storedChunk{data, len(chunk.Rows)})
	s.cells += len(chunk.Rows)
	return nil
}

// Len implements [Cells].
func (s *Spill) Len() int { return s.cells }

// Blank implements [Cells].
func (s *Spill) Blank() []State { return s.kinds.Blank() }

// Each implements [Cells].
func (s *Spill) Each(visit func(*Chunk) error) error { return s.EachOf(Whole, visit) }

// EachOf is for [EachOf].
func (s *Spill) EachOf(share Share, visit func(*Chunk) error) error {
	from, to := share.Range(len(s.chunks))
	if from == to {
		return nil
	}
	chunk := Chunk{Codes: make([][]uint32, s.keys), States: s.kinds.Blank()}
	var data []byte
	for _, stored := range s.chunks[from:to] {
		size := int(stored.data.Size())
		data = mem.Sized(data, size+packed.Padding)[:size]
		if n, err := stored.data.ReadAt(data, 0); n < size {
			return fmt.Errorf("reading cells back from a temporary file: %w", err)
		}
		unpack(&chunk, data, stored.cells)
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

func unpack(chunk *Chunk, data []byte, cells int) {
	chunk.Rows = Sequence(cells)
	for key := range chunk.Codes {
		chunk.Codes[key] = mem.Sized(chunk.Codes[key], cells)
		data = packed.Cut(chunk.Codes[key], data)
	}
	for _, state := range chunk.States {
		data = state.(Storable).Load(data, cells)
	}
}
