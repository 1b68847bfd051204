package protect

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// What becomes of ids that differ only in letter case or leading zeros. By default they are an error.
const (
	foldCase = "fold"
	keepCase = "keep"
)

// sightings are the contributors that one worker has met, and where it first met those that are texts.
type sightings struct {
	met    []uint64 // a bit for each id
	first  []uint32
	places pass.Places // of each of those
}

func (k *contributor) sightings(p *pass.Pass) []sightings {
	return pass.Working(p, k, func() []sightings { return make([]sightings, p.Workers()) })
}

func (s *sightings) has(id uint32) bool {
	return int(id>>6) < len(s.met) && s.met[id>>6]>>(id&63)&1 == 1
}

// note takes the ids of some rows. Those below texts are whole numbers, which have one spelling.
func (s *sightings) note(ids []uint32, texts uint32, place func(i int) source.Place) {
	for i, id := range ids {
		if id == cube.Omitted || s.has(id) {
			continue
		}
		if lacking := int(id>>6) + 1 - len(s.met); lacking > 0 {
			s.met = append(s.met, make([]uint64, lacking)...)
		}
		s.met[id>>6] |= 1 << (id & 63)
		if id >= texts {
			s.first = append(s.first, id)
			s.places.Append(place(i))
		}
	}
}

type spelling struct {
	id, plain string
	place     source.Place
}

// isSpelledOneWay is the quick test for ids such as E13108. If all are in ASCII, in one
// letter case, and start with a letter or a digit other than 0, no two can be spellings of one.
func (k *contributor) isSpelledOneWay(p *pass.Pass) bool {
	var occurs, starts [256]bool
	k.identity.EachText(p, func(id []byte) {
		for _, c := range id {
			occurs[c] = true
		}
		if len(id) > 0 {
			starts[id[0]] = true
		}
	})
	hasAny := func(marks []bool) bool { return slices.Contains(marks, true) }
	return !hasAny(starts[:'1']) && !hasAny(occurs[utf8.RuneSelf:]) && (!hasAny(occurs['a':'z'+1]) || !hasAny(occurs['A':'Z'+1]))
}

// CheckSpellings refuses two ids that may be one contributor's. As two, they would be cover for each other.
func (r *Run) CheckSpellings() error {
	k, p := r.contributor, r.Scan.Pass
	if k.identity == nil || r.Case != "" || k.isSpelledOneWay(p) {
		return nil
	}
	workers := k.sightings(p)
	// A whole number may have no place, so it comes first however it was read.
	earliest := map[string]string{}
	var all []spelling
	for _, w := range workers {
		for i, first := range w.first {
			id := k.identity.Text(p, first)
			plain := disclosure.PlainID(id)
			number, isNumber := sourcekit.ShortestInteger(plain)
			met := func(w sightings) bool {
				return uint64(number) < uint64(k.identity.FirstText(p)) && w.has(uint32(number))
			}
			if isNumber && (id == plain || slices.ContainsFunc(workers, met)) {
				earliest[plain] = plain
			}
			all = append(all, spelling{id, plain, w.places.At(i)})
		}
	}
	slices.SortFunc(all, func(a, b spelling) int { return cmp.Or(a.place.Compare(b.place), cmp.Compare(a.id, b.id)) })
	refused := map[string]bool{}
	var problems []*source.Error
	for _, s := range all {
		first, known := earliest[s.plain]
		if !known {
			earliest[s.plain] = s.id
		} else if first != s.id && !refused[s.id] {
			refused[s.id] = true
			problems = append(problems, &source.Error{Place: s.place, Err: twoSpellings(s.id, first)})
		}
	}
	return p.Problems.TolerateAll(problems)
}

func twoSpellings(id, earlier string) error {
	return fmt.Errorf("the contributors %s and %s differ only in letter case or leading zeros; "+
		"under confidentiality, say case: fold if they are one, or case: keep if they are two", text.Quote(id), text.Quote(earlier))
}
