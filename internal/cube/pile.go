package cube

import (
	"bytes"
	"fmt"
	"io"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A pile is cells that are stored away, in a budget's temporary file or in spare memory.
type pile struct {
	budget *Budget
	keys   int
	kinds  states
	chunks []storedChunk
	cells  int
}

type storedChunk struct {
	data  *io.SectionReader
	cells int
}

// A packer is the memory in which chunks are made ready for a pile.
type packer struct {
	states states
	buffer bytes.Buffer
}

func (p *pile) add(chunk *Chunk, with *packer) error {
	if with.states == nil {
		with.states = p.kinds.blank()
	}
	with.states.take(chunk.States, chunk.Rows)
	with.buffer.Reset()
	for _, column := range chunk.Codes {
		with.buffer.Write(mem.Bytes(column))
	}
	for _, state := range with.states {
		if err := state.(Storable).Store(&with.buffer); err != nil {
			return err
		}
	}
	data, err := p.budget.store(with.buffer.Bytes())
	if err == nil {
		p.chunks = append(p.chunks, storedChunk{data, len(chunk.Rows)})
		p.cells += len(chunk.Rows)
	}
	return err
}

// Len implements [Cells].
func (p *pile) Len() int { return p.cells }

// Blank implements [Cells].
func (p *pile) Blank() []State { return p.kinds.blank() }

// Each implements [Cells].
func (p *pile) Each(visit func(*Chunk) error) error {
	chunk := Chunk{Codes: make([][]uint32, p.keys), States: p.kinds.blank()}
	for _, stored := range p.chunks {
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
