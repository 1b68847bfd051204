package disclosure

import (
	"iter"
	"math/bits"
)

// mostOperands is about as many sums as a job can afford, since each pair of them is a quantity.
const mostOperands = 256

// A set has a bit for each operand.
type set [mostOperands / 64]uint64

func (s set) with(operand int) set {
	s[operand/64] |= 1 << (operand % 64)
	return s
}

func (s set) without(operand int) set { return s.minus(set{}.with(operand)) }

func (s set) plus(other set) set {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s set) minus(other set) set {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s set) isEmpty() bool         { return s == set{} }
func (s set) has(operand int) bool  { return s[operand/64]>>(operand%64)&1 == 1 }
func (s set) hasAll(other set) bool { return other.minus(s).isEmpty() }
func (s set) hasAny(other set) bool { return s.minus(other) != s }

func (s set) size() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// end is the operand after the last, or 0 if there is none.
func (s set) end() (end int) {
	for i, word := range s {
		if word != 0 {
			end = 64*i + bits.Len64(word)
		}
	}
	return end
}

func (s set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// subsets starts with the empty one, and ends with the whole set.
func (s set) subsets() []set {
	all := make([]set, 1, 1<<s.size())
	for operand := range s.members() {
		for _, subset := range all {
			all = append(all, subset.with(operand))
		}
	}
	return all
}
