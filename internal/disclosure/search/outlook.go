package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// An outlook says how useful an atom is to a witness.
type outlook struct {
	typical   float64 // a fairly high protection level, in the atom's measure
	tightness float64 // 1 over its room
	burden    float64
	early     float64 // 0 if it is never published, and the higher the sooner it is
}

// outlooks describes the atoms, given the order in which rows are to be published.
func (s *searcher) outlooks(order []int32) []outlook {
	p := s.problem
	levels := map[int32][]exact.Number{} // by measure, descending
	for _, secret := range s.secrets {
		if !secret.up.IsZero() {
			levels[secret.measure] = append(levels[secret.measure], secret.up)
		}
	}
	outlooks := make([]outlook, len(p.Atoms))
	for id, atom := range p.Atoms {
		outlooks[id] = outlook{typical: 1, burden: 1, tightness: 1 / s.rooms[id]}
		if atom.Owner != model.Nobody {
			outlooks[id].burden = ownedBurden
		}
		if levels := levels[atom.Measure]; len(levels) > 0 {
			outlooks[id].typical = levels[len(levels)/10].Float64()
		}
	}
	for place, row := range slices.Backward(order) {
		for _, id := range s.cells[row] {
			if atoms := p.Cells[id].Atoms; len(atoms) == 1 {
				outlooks[atoms[0]].early = math.Log2(1 + float64(len(order)-place)/float64(len(s.secrets))*4)
			}
		}
	}
	return outlooks
}
