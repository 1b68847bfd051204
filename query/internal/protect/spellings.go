package protect

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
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
	fresh  []uint32    // the rows of a batch whose ids are new
	_      [64]byte    // keeps workers off each other's cache lines
}

func (k *contributor) sightings(p *pass.Pass) []sightings {
	return pass.Working(p, k, func() []sightings { return make([]sightings, p.Workers()) })
}

func (s *sightings) has(id uint32) bool {
	return int(id>>6) < len(s.met) && s.met[id>>6]>>(id&63)&1 == 1
}

// note takes the ids of some rows. Those below texts are whole numbers, which have one spelling.
func (s *sightings) note(ids []uint32, texts uint32, place func(i int) source.Place) {
	s.makeRoom(ids)
	// Whether an id is new cannot be foreseen, so they are picked without a branch.
	fresh, count, met := mem.Sized(s.fresh, len(ids)), 0, s.met
	for i, id := range ids {
		if id != cube.Omitted {
			fresh[count] = uint32(i)
			count += int(^met[id/64] >> (id % 64) & 1)
			met[id/64] |= 1 << (id % 64)
		}
	}
	s.fresh = fresh
	for _, i := range fresh[:count] {
		if ids[i] >= texts {
			s.first = append(mem.Reserve(s.first, len(s.first)+1), ids[i])
			s.places.Append(place(int(i)))
		}
	}
}

func (s *sightings) makeRoom(ids []uint32) {
	limit := uint32(0)
	for _, id := range ids {
		limit = max(limit, id+1) // an omitted one wraps to 0
	}
	if lacking := int(limit/64) + 1 - len(s.met); lacking > 0 {
		s.met = append(s.met, make([]uint64, lacking)...)
	}
}

type spelling struct {
	id, plain string
	place     source.Place
}

// appendPlainID appends what [disclosure.PlainID] returns, without making a string of an id in ASCII.
func appendPlainID(dst []byte, id string) []byte {
	had := len(dst)
	for _, c := range []byte(id) {
		switch {
		case c >= utf8.RuneSelf:
			return append(dst[:had], disclosure.PlainID(id)...)
		case len(dst) == had+1 && dst[had] == '0':
			dst = dst[:had]
		}
		dst = append(dst, c|byte(mem.Bit(c-'A' <= 'Z'-'A'))<<5)
	}
	return dst
}

// hasMet reports whether a plain id is a whole number that some worker has met as one.
func (k *contributor) hasMet(p *pass.Pass, plain string) bool {
	number, isNumber := sourcekit.ShortestInteger(plain)
	return isNumber && uint64(number) < uint64(k.identity.FirstText(p)) &&
		slices.ContainsFunc(k.sightings(p), func(w sightings) bool { return w.has(uint32(number)) })
}

// mayHaveTwoSpellings compares the hashes of the plain ids, which is far quicker than finding where each first stood.
func (k *contributor) mayHaveTwoSpellings(p *pass.Pass) bool {
	hashes := make([]uint64, 0, k.identity.Size(p)-int(k.identity.FirstText(p)))
	hasNumbers, isNumberToo := k.identity.FirstText(p) > 0, false
	k.identity.EachText(p, func(id string) {
		hashes = append(hashes, plainHash(id))
		isNumberToo = isNumberToo || hasNumbers && id != "" && id[0] == '0' && k.hasMet(p, string(appendPlainID(nil, id)))
	})
	return isNumberToo || hasRepeats(hashes)
}

// plainHash is the same for all spellings of an id.
func plainHash(id string) uint64 {
	const lowerCase, spice = 0x20, 0x9e3779b97f4a7c15
	hashOf := func(text string) (hash uint64, all byte) {
		for _, c := range []byte(strings.TrimLeft(text, "0")) {
			hash = bits.RotateLeft64((hash^uint64(c|lowerCase))*spice, 29)
			all |= c
		}
		return hash * spice, all
	}
	hash, all := hashOf(id)
	if all >= utf8.RuneSelf {
		hash, _ = hashOf(disclosure.PlainID(id))
	}
	return hash
}

// hasRepeats first sifts the hashes through a bitmap, which leaves about one in ten to be sorted.
func hasRepeats(hashes []uint64) bool {
	shift := max(32, 64-bits.Len(uint(8*len(hashes))|63))
	once, twice := cube.NewBitset(1<<(64-shift)), cube.NewBitset(1<<(64-shift))
	for _, hash := range hashes {
		word, bit := hash>>shift/64, uint64(1)<<(hash>>shift%64)
		twice[word] |= once[word] & bit
		once[word] |= bit
	}
	suspects := slices.DeleteFunc(hashes, func(hash uint64) bool { return !twice.Has(uint32(hash >> shift)) })
	radix.Sort(suspects, make([]uint32, len(suspects)))
	return len(slices.Compact(suspects)) < len(suspects)
}

// CheckSpellings refuses two ids that may be one contributor's. As two, they would be cover for each other.
func (r *Run) CheckSpellings() error {
	k, p := r.contributor, r.Scan.Pass
	if k.identity == nil || r.Case != "" || !k.mayHaveTwoSpellings(p) {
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
			if _, isNumber := sourcekit.ShortestInteger(plain); isNumber && id == plain || k.hasMet(p, plain) {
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
