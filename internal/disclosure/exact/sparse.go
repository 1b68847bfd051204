package exact

import (
	"slices"
)

// A Term is an entry of a sparse vector.
type Term struct {
	Index int32
	Value Number
}

// A Vector lists its entries that are not 0, by ascending index.
type Vector []Term

// Find returns the place of an index, or where it would go.
func (v Vector) Find(index int32) (place int, ok bool) {
	for end := len(v); place < end; {
		if middle := (place + end) / 2; v[middle].Index < index {
			place = middle + 1
		} else {
			end = middle
		}
	}
	return place, place < len(v) && v[place].Index == index
}

// At returns the entry with that index.
func (v Vector) At(index int32) Number {
	if place, ok := v.Find(index); ok {
		return v[place].Value
	}
	return Number{}
}

// IsShort reports whether all the entries are.
func (v Vector) IsShort() bool {
	return !slices.ContainsFunc(v, func(t Term) bool { return !t.Value.IsShort() })
}

// Scale multiplies v, in place, by a number other than 0.
func (v Vector) Scale(by Number) {
	for i := range v {
		v[i].Value = v[i].Value.Mul(by)
	}
}

// A Sorter makes vectors of terms in any order, whose indices are not negative.
type Sorter struct{ order []uint64 }

// Append appends the terms to dst by ascending index.
func (s *Sorter) Append(dst Vector, terms []Term) Vector {
	s.order = s.order[:0]
	for place, term := range terms {
		s.order = append(s.order, uint64(term.Index)<<32|uint64(place))
	}
	slices.Sort(s.order)
	for _, entry := range s.order {
		dst = append(dst, terms[uint32(entry)])
	}
	return dst
}

// AppendSum appends v + times × w to dst.
func AppendSum(dst, v, w Vector, times Number) Vector {
	for _, t := range w {
		for len(v) > 0 && v[0].Index < t.Index {
			dst, v = append(dst, v[0]), v[1:]
		}
		t.Value = t.Value.Mul(times)
		if len(v) > 0 && v[0].Index == t.Index {
			t.Value, v = t.Value.Add(v[0].Value), v[1:]
		}
		if !t.Value.IsZero() {
			dst = append(dst, t)
		}
	}
	return append(dst, v...)
}

// A Tally adds up numbers under a few indices out of many. The zero value is empty.
type Tally struct {
	places []int32 // for each index, its place in terms plus 1
	terms  []Term
}

// Add adds a number under an index.
func (t *Tally) Add(index int32, value Number) {
	if missing := int(index) + 1 - len(t.places); missing > 0 {
		t.places = append(t.places, make([]int32, missing)...)
	}
	if place := t.places[index]; place > 0 {
		t.terms[place-1].Value = t.terms[place-1].Value.Add(value)
		return
	}
	t.terms = append(t.terms, Term{index, value})
	t.places[index] = int32(len(t.terms))
}

// AddMultiple adds times × v.
func (t *Tally) AddMultiple(v Vector, times Number) {
	for _, term := range v {
		t.Add(term.Index, term.Value.Mul(times))
	}
}

// At returns the sum under an index.
func (t *Tally) At(index int32) Number {
	if int(index) < len(t.places) && t.places[index] > 0 {
		return t.terms[t.places[index]-1].Value
	}
	return Number{}
}

// Drain empties the tally. It returns the sums that are not 0, in the order in
// which their indices first came, and valid until the next Add.
func (t *Tally) Drain() []Term {
	sums := t.terms[:0]
	for _, term := range t.terms {
		if t.places[term.Index] = 0; !term.Value.IsZero() {
			sums = append(sums, term)
		}
	}
	t.terms = t.terms[:0]
	return sums
}
