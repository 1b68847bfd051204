package disclosure

import (
	"iter"
	"slices"
)

// A rest is some sums, added up, less others that fit into them: on every fact, the
// parts together lie between 0 and the totals. Sales less domestic and EU sales are
// a rest, and so are the opening stock and the purchases less what was sold.
type rest struct{ totals, parts set }

func (r rest) operands() set { return r.totals.plus(r.parts) }

// An operand is a sum that may be a total or a part.
type operand struct {
	kind
	values []float64 // by fact, with 0 for none
}

// A kind is what decides whether one sum can be taken from another.
type kind struct {
	measure                  int
	count, weighted, implied bool
}

// takes reports whether a part may lie within this, in a way that tells a reader
// something. A sum may lie within a count, since it may be of 0 and 1.
func (whole kind) takes(part kind) bool {
	switch {
	case whole.measure == part.measure:
		return false
	case part.count:
		return whole.count && !whole.implied && !part.implied
	}
	return !whole.count || !part.weighted
}

// There are 3^n ways to add and subtract n sums. These limits allow all of them for up to six.
const (
	mostTotalSets = 64   // or else just one total or two
	mostBranches  = 4096 // for all sets of so many totals; past that, parts are taken in their order
)

// A fitter finds rests. Safe sums add up to a safe one, so it leaves out each rest
// that is two others added up, or another rest and a further part.
type fitter struct {
	operands []operand
	// faults is on how many facts a part may fail to fit.
	faults int

	clashes []set         // by operand, those that would count some fact's value again
	fitted  map[set][]set // by totals, the greatest sets of parts that fit
	totals  set
	left    [][]float64 // on each fact, the totals, and then what each further part leaves
}

// rests yields them with the fewest totals first.
func (f *fitter) rests(operands []operand) iter.Seq[rest] {
	return func(yield func(rest) bool) {
		f.start(operands[:min(len(operands), mostOperands)])
		sets, tried := []set{{}}, 0
		for size := 1; size < len(f.operands); size++ {
			tried += choose(len(f.operands), size)
			if size > 2 && tried > mostTotalSets {
				return
			}
			sets = f.withOneMore(sets)
			for _, totals := range sets {
				for _, parts := range f.partsOf(totals, mostBranches/len(sets)) {
					if made := (rest{totals, parts}); !f.splits(made) && !yield(made) {
						return
					}
				}
			}
		}
	}
}

func (f *fitter) start(operands []operand) {
	f.operands, f.clashes, f.fitted = operands, make([]set, len(operands)), map[set][]set{}
	for i, a := range operands {
		for j, b := range operands {
			if a.measure == b.measure && overlap(a.values, b.values) {
				f.clashes[i] = f.clashes[i].with(j)
			}
		}
	}
}

func overlap(a, b []float64) bool {
	for fact := range a {
		if a[fact] != 0 && b[fact] != 0 {
			return true
		}
	}
	return false
}

// withOneMore returns the sets of totals that have one more at their end. Counts are not added to sums.
func (f *fitter) withOneMore(sets []set) (longer []set) {
	for _, s := range sets {
		end := s.end()
		for next := end; next < len(f.operands); next++ {
			if end == 0 || !s.hasAny(f.clashes[next]) && f.operands[end-1].count == f.operands[next].count {
				longer = append(longer, s.with(next))
			}
		}
	}
	return longer
}

// partsOf returns the greatest sets of parts that fit into some totals.
func (f *fitter) partsOf(totals set, branches int) []set {
	var candidates set
	for part := range f.operands {
		candidates = candidates.with(part)
	}
	for total := range totals.members() {
		for part := range candidates.members() {
			if !f.operands[total].takes(f.operands[part].kind) {
				candidates = candidates.without(part)
			}
		}
	}
	if candidates.isEmpty() {
		return nil
	}
	f.totals = totals
	sum := f.level(0)
	clear(sum)
	for total := range totals.members() {
		for fact, value := range f.operands[total].values {
			sum[fact] += value
		}
	}
	candidates = f.fitting(candidates, sum)
	free := 1
	for count := candidates.size(); free < candidates.size() && count+choose(candidates.size(), free+1) <= branches; free++ {
		count += choose(candidates.size(), free+1)
	}
	if totals.size() == 1 && free < candidates.size() {
		f.fillPairs(candidates)
	}
	f.fill(set{}, candidates, free)
	return f.fitted[totals]
}

// fillPairs sees to it that any two candidates that fit together are in some set, however far apart
// the job lists them. Else the sums between domestic and EU sales could take the room of the latter.
func (f *fitter) fillPairs(candidates set) {
	for first := range candidates.members() {
		begun := set{}.with(first)
		others := f.subtract(set{}, first, candidates)
		for second := range others.members() {
			if second > first && !f.isKnown(f.totals, begun.with(second)) {
				f.fillWith(begun, second, others, 0)
			}
		}
	}
}

// fill adds each of some candidates that fit beside the parts, and then those after it.
// Once so many parts have been chosen freely, it only takes the next that fits.
func (f *fitter) fill(parts, candidates set, free int) {
	for part := range candidates.members() {
		if f.isKnown(f.totals, parts.plus(candidates)) {
			return
		}
		f.fillWith(parts, part, candidates, free)
		if parts.size() >= free {
			return
		}
		candidates = candidates.without(part)
	}
}

// fillWith is one branch of [fitter.fill].
func (f *fitter) fillWith(parts set, part int, candidates set, free int) {
	more := parts.with(part)
	if further := f.subtract(parts, part, candidates); !further.isEmpty() {
		f.fill(more, further, free)
	} else if !f.isKnown(f.totals, more) {
		f.fitted[f.totals] = append(f.fitted[f.totals], more)
	}
}

// subtract takes one more part from what some leave, and returns the other candidates that still fit.
func (f *fitter) subtract(parts set, part int, candidates set) set {
	before, after := f.left[parts.size()], f.level(parts.size()+1)
	for fact, value := range f.operands[part].values {
		after[fact] = before[fact] - value
	}
	return f.fitting(candidates.without(part).minus(f.clashes[part]), after)
}

func (f *fitter) level(depth int) []float64 {
	if depth == len(f.left) {
		f.left = append(f.left, nil)
	}
	facts := len(f.operands[0].values)
	f.left[depth] = slices.Grow(f.left[depth][:0], facts)[:facts]
	return f.left[depth]
}

// fitting returns the candidates that each lie between 0 and what is left.
func (f *fitter) fitting(candidates set, left []float64) set {
	totals := f.left[0]
	for part := range candidates.members() {
		faults := 0
		for fact, value := range f.operands[part].values {
			total := totals[fact]
			if value == 0 || value*total > 0 && (left[fact]-value)*total >= -floatError*total*total {
				continue
			}
			if faults++; faults > f.faults {
				candidates = candidates.without(part)
				break
			}
		}
	}
	return candidates
}

func (f *fitter) isKnown(totals, parts set) bool {
	return parts.isEmpty() || slices.ContainsFunc(f.fitted[totals], func(known set) bool { return known.hasAll(parts) })
}

// splits reports whether some of the totals have room for some of the parts, and the others for the others.
func (f *fitter) splits(r rest) bool {
	subsets := r.totals.subsets()
	for _, some := range subsets[1 : len(subsets)-1] {
		if slices.ContainsFunc(f.fitted[some], func(taken set) bool { return f.isKnown(r.totals.minus(some), r.parts.minus(taken)) }) {
			return true
		}
	}
	return false
}

// choose returns in how many ways k can be taken from n.
func choose(n, k int) int {
	ways := 1
	for i := range k {
		ways = ways * (n - i) / (i + 1)
	}
	return ways
}
