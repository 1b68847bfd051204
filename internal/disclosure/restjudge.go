package disclosure

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// A restJudge applies the rules to every rest in one cell after another.
type restJudge struct {
	tester     *Tester
	identities *identityTester
	// tested has the keys of the rests that are quantities of their own.
	tested map[string]bool

	cell     *gathering
	fitter   fitter
	operands []operand
	columns  []shown    // by operand
	sums     []*summand // by operand, and then some to spare
	anchors  set        // a rest must have one of these
	subset   gathering
	result   adder
	minus    []decimal.Decimal // each is -1
}

// A summand is an operand, added up by contributor.
type summand struct {
	adder
	floats []float64
	turned bool // it is never above 0, as costs may be, so its opposite is the operand
}

// A sensitiveRest is valid until the next cell.
type sensitiveRest struct {
	name string
	sums Amounts // by contributor
}

func (j *restJudge) start(cell *gathering) {
	j.cell = cell
	j.operands = j.operands[:0]
	j.columns = j.columns[:0]
	j.anchors = set{}
}

// add offers a column's sum over some of the cell's facts. One that is sensitive
// is left out: it is protected anyway, and with it every rest that it is in.
func (j *restJudge) add(c shown, k kind, amounts *Amounts, has func(fact uint32) bool, anchor bool) error {
	if len(j.operands) == mostOperands {
		return nil
	}
	if len(j.operands) == len(j.sums) {
		j.sums = append(j.sums, &summand{})
	}
	s := j.sums[len(j.operands)]
	j.subset.take(j.cell, has)
	repeats := func(other operand) bool { return other.measure == k.measure && slices.Equal(other.values, s.floats) }
	if !s.read(j.cell, amounts.Plain, has) || slices.ContainsFunc(j.operands, repeats) {
		return nil
	}
	s.Amounts = *amounts
	s.Amounts = j.subset.sums(&s.adder)
	status, err := j.tester.Test(s.Amounts, 0, j.cell.count)
	if err != nil || status != Safe {
		return err
	}
	if anchor {
		j.anchors = j.anchors.with(len(j.operands))
	}
	j.operands = append(j.operands, operand{k, s.floats})
	j.columns = append(j.columns, c)
	return nil
}

// read reports whether any of the values is not 0.
func (s *summand) read(cell *gathering, values *decimal.Vector, has func(fact uint32) bool) bool {
	var positive, negative bool
	s.floats = s.floats[:0]
	for _, fact := range cell.from {
		value := 0.0
		if has(fact) && !values.IsEmpty(int(fact)) {
			value = values.Float64(int(fact))
		}
		s.floats = append(s.floats, value)
		positive = positive || value > 0
		negative = negative || value < 0
	}
	s.turned = !positive
	for i := 0; s.turned && i < len(s.floats); i++ {
		s.floats[i] = -s.floats[i]
	}
	return positive || negative
}

// verdict is that on the first rest that is sensitive.
func (j *restJudge) verdict() (verdict, error) {
	if j.anchors.isEmpty() {
		return verdict{}, nil
	}
	for r := range j.fitter.rests(j.operands) {
		if !j.anchors.hasAny(r.operands()) {
			continue
		}
		sums := j.sumsOf(r)
		v, err := j.tester.verdictOn(sums, j.cell.count)
		if err != nil {
			return v, err
		}
		if v.status == Safe {
			continue
		}
		made := j.combination(r)
		if j.anchors.hasAll(r.operands()) && j.tested[made.under(nil).key()] || j.isRounding(r, made) {
			continue
		}
		v.rest = &sensitiveRest{made.Name, sums}
		return v, nil
	}
	return verdict{}, nil
}

// isRounding reports whether a rest is only what rounding leaves of an identity.
func (j *restJudge) isRounding(r rest, made Combination) bool {
	unit := j.identities.rounding(made)
	for i, fact := range j.cell.from {
		var sides [2]float64
		for side, operands := range []set{r.totals, r.parts} {
			for at := range operands.members() {
				sides[side] += j.operands[at].values[i]
			}
		}
		if math.Abs(sides[0]-sides[1]) > unit*j.identities.size(int(fact))+floatError*math.Abs(sides[0]) {
			return false
		}
	}
	return j.identities.holds(made)
}

func (j *restJudge) combination(r rest) Combination {
	made, at := r.combination(j.columns), 0
	for _, side := range []set{r.totals, r.parts} {
		for i := range side.members() {
			if j.sums[i].turned {
				made.Terms[at].Factor = made.Terms[at].Factor.Neg()
			}
			at++
		}
	}
	return made
}

func (j *restJudge) sumsOf(r rest) Amounts {
	sums, weighted := Amounts{Count: true}, false
	for i := range r.operands().members() {
		sums.Count = sums.Count && j.operands[i].count
		weighted = weighted || j.operands[i].weighted
	}
	sums.Plain = j.workOut(r, &j.result.plainSums, func(s *summand) *decimal.Vector { return s.Plain })
	sums.Grossed = sums.Plain
	if weighted {
		sums.Grossed = j.workOut(r, &j.result.grossedSums, func(s *summand) *decimal.Vector { return s.Grossed })
	}
	return sums
}

// workOut returns a rest for each contributor.
func (j *restJudge) workOut(r rest, into *state.Numbers, valuesOf func(*summand) *decimal.Vector) *decimal.Vector {
	rows := cube.Sequence(j.cell.count)
	for len(j.minus) < len(rows) {
		j.minus = append(j.minus, one.Neg())
	}
	into.Resize(0)
	into.Resize(len(rows))
	for i := range r.operands().members() {
		var factors []decimal.Decimal
		if r.parts.has(i) != j.sums[i].turned {
			factors = j.minus[:len(rows)]
		}
		into.Merge(rows, &state.Numbers{Values: *valuesOf(j.sums[i])}, rows, factors)
	}
	return into.Vector()
}
