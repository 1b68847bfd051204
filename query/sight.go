package query

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/huge"
	"github.com/marrow-olap/marrow/source"
)

// sightings are where one worker's facts, of those that stay, first name each found member.
type sightings struct {
	seen []bool // by id
	// The places are kept apart from their files, so that a million hold no pointer.
	firsts []sighting
	files  []source.Place
}

type sighting struct {
	id, file uint32
	line     int64
}

func (d *dimension) sight(r *reader, rows source.Rows, ids []uint32) {
	if d.isDeclared() {
		return
	}
	e := &d.encoders[r.worker]
	s := &e.sightings
	s.seen = append(s.seen, make([]bool, int(e.limit)-len(s.seen))...)
	for i := 0; i < len(ids) && len(s.firsts) < len(s.seen); i++ {
		if ids[i] < noMember && !s.seen[ids[i]] {
			s.add(ids[i], r.batch.Place(rowAt(rows, i)))
		}
	}
}

func (s *sightings) add(id uint32, place source.Place) {
	line := place.Line
	if place.Line = 0; len(s.files) == 0 || s.files[len(s.files)-1] != place {
		s.files = append(s.files, place)
	}
	s.seen[id], s.firsts = true, append(huge.Reserve(s.firsts, len(s.firsts)+1), sighting{id, uint32(len(s.files) - 1), line})
}

// sighted returns the ids of the members that facts named.
func (d *dimension) sighted() (ids []uint32) {
	for id := range d.members {
		for i := range d.encoders {
			if seen := d.encoders[i].sightings.seen; id < len(seen) && seen[id] {
				ids = append(ids, uint32(id))
				break
			}
		}
	}
	return ids
}

// firstPlaces returns, by id, where each sighted member was first named.
func (d *dimension) firstPlaces() []source.Place {
	places := slices.Repeat([]source.Place{{Part: math.MaxInt}}, len(d.members))
	for i := range d.encoders {
		s := &d.encoders[i].sightings
		for _, first := range s.firsts {
			place := s.files[first.file]
			if place.Line = first.line; place.Compare(places[first.id]) < 0 {
				places[first.id] = place
			}
		}
	}
	return places
}
