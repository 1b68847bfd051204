package cube

import (
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// A Dealer sorts cells into spills. It holds a load of them at a time, so that each spill
// gets a few long chunks and not many short ones. Several dealers may share the spills.
type Dealer struct {
	// Spills are at least one, and all have the same keys and states.
	Spills []*Spill
	Load   int
	// Place writes which spill each of the held cells goes to.
	Place func(spills []uint32, held *Chunk)

	held, sorted, piece Chunk
	places, order       []uint32
	packer              Packer
}

// Add takes a copy of some cells.
func (d *Dealer) Add(chunk *Chunk) error {
	if d.held.Codes == nil {
		d.held = Chunk{Codes: make([][]uint32, d.Spills[0].Keys()), States: d.Spills[0].Blank()}
		d.sorted = Chunk{Codes: make([][]uint32, d.Spills[0].Keys()), States: d.Spills[0].Blank()}
	}
	d.held.Append(chunk)
	if len(d.held.Rows) < d.Load {
		return nil
	}
	return d.Deal()
}

// Deal puts the held cells into their spills. It must follow the last Add.
func (d *Dealer) Deal() error {
	if len(d.held.Rows) == 0 {
		return nil
	}
	start := 0
	for spill, end := range d.sort() {
		for ; start < int(end); start += len(d.piece.Rows) {
			d.piece.Slice(&d.sorted, start, min(start+ChunkSize, int(end)))
			if err := d.Spills[spill].Add(&d.piece, &d.packer); err != nil {
				return err
			}
		}
	}
	d.held.Clear()
	return nil
}

// sort copies the held cells in the order of their spills, and says where those of each end.
func (d *Dealer) sort() (ends []uint32) {
	d.places = mem.Sized(d.places, len(d.held.Rows))
	d.Place(d.places, &d.held)
	d.order = mem.Sized(d.order, len(d.places))
	ends = radix.Order(d.order, d.places, len(d.Spills))
	for key, codes := range d.held.Codes {
		d.sorted.Codes[key] = mem.Gather(d.sorted.Codes[key], codes, d.order)
	}
	d.sorted.Rows = d.held.Rows
	States(d.sorted.States).Take(d.held.States, d.order)
	return ends
}
