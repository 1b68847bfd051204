package cube

import "slices"

// Extended is base cells, and some more.
type Extended struct {
	Cells
	More Chunk
}

// Len implements [Cells].
func (e *Extended) Len() int { return e.Cells.Len() + len(e.More.Rows) }

// Blank implements [Cells].
func (e *Extended) Blank() []State {
	blanks := States(e.Cells.Blank())
	blanks.Learn(e.More.States)
	return blanks
}

// Each implements [Cells].
func (e *Extended) Each(visit func(*Chunk) error) error {
	if err := e.Cells.Each(visit); err != nil {
		return err
	}
	var chunk Chunk
	for entries := range slices.Chunk(e.More.Rows, ChunkSize) {
		chunk.Pick(&e.More, entries)
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}
