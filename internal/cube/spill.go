package cube

import (
	"bytes"
	"fmt"
	"io"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Spill is cells that are stored away, in a budget's temporary file or in spare memory.
type Spill struct {
	budget *Budget
	keys   int
	kinds  States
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

// A Packer is the memory in which chunks are made ready for a spill.
type Packer struct {
	states States
	buffer bytes.Buffer
}

// Add stores a copy of a chunk.
func (s *Spill) Add(chunk *Chunk, with *Packer) error {
	if with.states == nil {
		with.states = s.kinds.Blank()
	}
	with.states.Take(chunk.States, chunk.Rows)
	with.buffer.Reset()
	for _, column := range chunk.Codes {
		with.buffer.Write(mem.Bytes(column[:len(chunk.Rows)]))
	}
	for _, state := range with.states {
		if err := state.(Storable).Store(&with.buffer); err != nil {
			return err
		}
	}
	data, err := s.budget.store(with.buffer.Bytes())
	if err == nil {
		s.chunks = append(s.chunks, storedChunk{data, len(chunk.Rows)})
		s.cells += len(chunk.Rows)
	}
	return err
}

// Len implements [Cells].
func (s *Spill) Len() int { return s.cells }

// Blank implements [Cells].
func (s *Spill) Blank() []State { return s.kinds.Blank() }

// Each implements [Cells].
func (s *Spill) Each(visit func(*Chunk) error) error {
	if len(s.chunks) == 0 {
		return nil
	}
	chunk := Chunk{Codes: make([][]uint32, s.keys), States: s.kinds.Blank()}
	for _, stored := range s.chunks {
		if err := load(&chunk, io.NewSectionReader(stored.data, 0, stored.data.Size()), stored.cells); err != nil {
			return fmt.Errorf("reading cells back from a temporary file: %w", err)
		}
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

func load(chunk *Chunk, r io.Reader, cells int) error {
	chunk.Rows = Sequence(cells)
	for key := range chunk.Codes {
		chunk.Codes[key] = mem.Sized(chunk.Codes[key], cells)
		if _, err := io.ReadFull(r, mem.Bytes(chunk.Codes[key])); err != nil {
			return err
		}
	}
	for _, state := range chunk.States {
		if err := state.(Storable).Load(r, cells); err != nil {
			return err
		}
	}
	return nil
}
