package query

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// sightings are where one worker's facts first name each found member.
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
	if e := &d.encoders[r.worker]; !d.isDeclared() {
		e.sightings.note(r, rows, ids, e.limit)
	}
}

// glimpse notes the members of all the batch's facts, whatever becomes of those.
func (d *dimension) glimpse(r *reader) {
	ids, _ := d.encode(r, nil)
	e := &d.encoders[r.worker]
	e.glimpses.note(r, nil, ids, e.limit)
}

func (s *sightings) note(r *reader, rows source.Rows, ids []uint32, limit uint32) {
	s.seen = append(s.seen, make([]bool, int(limit)-len(s.seen))...)
	for i := 0; i < len(ids) && len(s.firsts) < len(s.seen); i++ {
		if id := ids[i] &^ troubled; id < noMember && !s.seen[id] {
			s.add(id, r.batch.Place(rowAt(rows, i)))
		}
	}
}

func (s *sightings) add(id uint32, place source.Place) {
	line := place.Line
	if place.Line = 0; len(s.files) == 0 || s.files[len(s.files)-1] != place {
		s.files = append(s.files, place)
	}
	s.seen[id], s.firsts = true, append(mem.Reserve(s.firsts, len(s.firsts)+1), sighting{id, uint32(len(s.files) - 1), line})
}

func (s *sightings) placeOf(first sighting) source.Place {
	place := s.files[first.file]
	place.Line = first.line
	return place
}

// sighted returns the ids of the members that facts named before some place, or anywhere.
func (d *dimension) sighted(before *source.Place) (ids []uint32) {
	for id := range d.members {
		for i := range d.encoders {
			if seen := d.encoders[i].sightings.seen; id < len(seen) && seen[id] {
				ids = append(ids, uint32(id))
				break
			}
		}
	}
	if before != nil {
		firsts := d.firstPlaces()
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return firsts[id].Compare(*before) >= 0 })
	}
	return ids
}

// firstPlaces returns, by id, where each sighted member was first named.
func (d *dimension) firstPlaces() []source.Place {
	places := slices.Repeat([]source.Place{{Part: math.MaxInt}}, len(d.members))
	for i := range d.encoders {
		s := &d.encoders[i].sightings
		for _, first := range s.firsts {
			if place := s.placeOf(first); place.Compare(places[first.id]) < 0 {
				places[first.id] = place
			}
		}
	}
	return places
}
