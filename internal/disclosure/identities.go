package disclosure

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// An identity is multiples of measures that add up to 0 on every fact, as total less
// domestic less exports does. A reader is taken to know it.
type identity []Term

// A series is a sum's value on each fact, with 0 for none.
type series struct {
	measure int
	values  []float64
	unit    float64 // of the last digit
}

// identities finds the sums that equal others added or subtracted, or a multiple of one
// other, within a unit of the last digit. Least squares proposes, and the facts decide.
func (l *layout) identities() (found []identity) {
	var free []series // those that follow from no earlier ones
	var subtotals []subtotal
	var fitter leastSquares
	for _, s := range l.series() {
		factors, rest := fitter.fit(s.values)
		for i := range factors {
			factors[i] = max(-1, min(1, math.Round(factors[i])))
		}
		made := l.verify(s, free, factors, roundedShare)
		if made == nil {
			made = l.verifyThrough(s, free, factors, subtotals)
		}
		if made != nil {
			subtotals = append(subtotals, subtotal{s, factors})
		}
		for i := 0; made == nil && i < len(free); i++ {
			made = l.multiple(s, free[i])
		}
		if made != nil {
			found = append(found, made)
		} else if fitter.extend(s.values, rest) {
			free = append(free, s)
		}
	}
	return found
}

// A subtotal is a sum that equals these multiples of the free ones.
type subtotal struct {
	series
	factors []float64
}

// verifyThrough puts subtotals in the place of their parts, the latest first. A rounded total
// may be within a unit of its subtotals, and yet further from the sum of all their parts.
func (l *layout) verifyThrough(s series, free []series, factors []float64, subtotals []subtotal) identity {
	others, factors := slices.Clone(free), slices.Clone(factors)
	for _, sub := range slices.Backward(subtotals) {
		for _, sign := range []float64{1, -1} {
			if !sub.isWithin(factors, sign) {
				continue
			}
			for i, factor := range sub.factors {
				factors[i] -= sign * factor
			}
			others = append(others, sub.series)
			factors = append(factors, sign)
			if made := l.verify(s, others, factors, roundedShare); made != nil {
				return made
			}
		}
	}
	return nil
}

func (s subtotal) isWithin(factors []float64, sign float64) bool {
	for i, factor := range s.factors {
		if factor != 0 && factors[i] != sign*factor {
			return false
		}
	}
	return true
}

// Any two columns of 0 and 1 agree within a unit. So all that an identity leaves
// over must also be small beside its smallest term.
const (
	roundedShare  = 0.25
	multipleShare = 0.01
)

// floatError is the share of a sum's terms within which floats are not trusted.
const floatError = 1e-12

func (l *layout) series() (all []series) {
	var sums []int
	for _, c := range l.columns() {
		if !l.Measures[c.Measure].Count {
			place(&sums, c.Measure)
		}
	}
	for i := 0; len(sums) > 1 && i < len(sums); i++ {
		all = append(all, seriesOf(sums[i], l.Measures[sums[i]].Plain))
	}
	return all
}

func seriesOf(measure int, plain *decimal.Vector) series {
	s := series{measure: measure, values: make([]float64, plain.Len()), unit: lastDigit(plain)}
	for fact := range s.values {
		if !plain.IsEmpty(fact) {
			s.values[fact] = plain.Float64(fact)
		}
	}
	return s
}

func lastDigit(values *decimal.Vector) float64 {
	if values.Form == decimal.Float {
		return 0
	}
	return math.Pow10(-values.Scale)
}

// multiple looks for a short factor, such as that between units and thousands.
func (l *layout) multiple(s, of series) identity {
	const mostDigits = 6
	ratio := dot(s.values, of.values) / dot(of.values, of.values)
	for digits := 1; digits <= mostDigits; digits++ {
		factor, _ := strconv.ParseFloat(strconv.FormatFloat(ratio, 'g', digits, 64), 64)
		if made := l.verify(s, []series{of}, []float64{factor}, multipleShare); made != nil {
			return made
		}
	}
	return nil
}

// verify returns the identity that a sum is those multiples of others, if it holds.
func (l *layout) verify(s series, others []series, factors []float64, share float64) identity {
	made, terms, times := identity{{Measure: s.measure, Factor: one}}, []series{s}, []float64{1}
	unit := s.unit
	for i, factor := range factors {
		written, err := decimal.Parse(strconv.FormatFloat(-factor, 'f', -1, 64))
		if err != nil || factor == 0 {
			continue
		}
		made = append(made, Term{Measure: others[i].measure, Factor: written})
		terms = append(terms, others[i])
		times = append(times, -factor)
		unit = max(unit, math.Abs(factor)*others[i].unit)
	}
	over, sizes := 0.0, make([]float64, len(terms))
	for fact := range s.values {
		var sum, size float64
		for i, t := range terms {
			value := times[i] * t.values[fact]
			sum += value
			size += math.Abs(value)
			sizes[i] += math.Abs(value)
		}
		if !(math.Abs(sum) <= unit*l.size(fact)+floatError*size) {
			return nil
		}
		over += math.Abs(sum)
	}
	if len(made) == 1 || over >= share*slices.Min(sizes) {
		return nil
	}
	return made
}

func (s *Study) size(fact int) float64 {
	if s.Sizes == nil {
		return 1
	}
	return float64(s.Sizes[fact])
}

// leastSquares fits a column to earlier ones, by the method of Gram and Schmidt.
type leastSquares struct {
	rests   [][]float64 // what each has at right angles to those before it
	recipes [][]float64 // each of those as multiples of the columns
}

// fit returns the best multiples of the earlier columns, and what they leave.
func (f *leastSquares) fit(column []float64) (factors, rest []float64) {
	factors, rest = make([]float64, len(f.rests)), slices.Clone(column)
	for i, earlier := range f.rests {
		times := dot(rest, earlier) / dot(earlier, earlier)
		for row := range rest {
			rest[row] -= times * earlier[row]
		}
		for at, share := range f.recipes[i] {
			factors[at] += times * share
		}
	}
	return factors, rest
}

// extend adds a column, unless it brings nothing new.
func (f *leastSquares) extend(column, rest []float64) bool {
	const negligible = 1e-22
	if !(dot(rest, rest) > negligible*dot(column, column)) {
		return false
	}
	recipe, _ := f.fit(column)
	for i := range recipe {
		recipe[i] = -recipe[i]
	}
	f.rests = append(f.rests, rest)
	f.recipes = append(f.recipes, append(recipe, 1))
	return true
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// families gives each measure the least of those that identities tie it to.
func families(measures int, identities []identity) []int {
	family := make([]int, measures)
	for m := range family {
		family[m] = m
	}
	for _, terms := range identities {
		for _, t := range terms {
			a, b := family[t.Measure], family[terms[0].Measure]
			for m := range family {
				if family[m] == max(a, b) {
					family[m] = min(a, b)
				}
			}
		}
	}
	return family
}

// stateCounts takes the count behind a mean for known, where an identity may give the mean's sum.
func (l *layout) stateCounts(family []int) {
	for _, c := range l.columns() {
		if c.Implied && slices.ContainsFunc(l.columns(), func(other shown) bool { return other.Measure != c.Mean && family[other.Measure] == family[c.Mean] }) {
			c.Implied = false
		}
	}
}

// borrow returns the places of a family's columns, as columns of one measure that is not
// shown there. A table of domestic sales and exports cuts another's total sales like a table of those.
func (l *layout) borrow(own, family []shown) (borrowed []shown) {
	for _, c := range family {
		samePlace := func(other shown) bool { return other.table == c.table && slices.Equal(other.own, c.own) }
		if len(own) == 0 || l.tables[c.table].Withheld || slices.ContainsFunc(own, samePlace) || slices.ContainsFunc(borrowed, samePlace) {
			continue
		}
		c.Column = &Column{Name: own[0].Name, Measure: own[0].Measure, Conditions: c.Conditions, Unweighted: c.Unweighted}
		borrowed = append(borrowed, c)
	}
	return borrowed
}

// addIdentity tells the reader of an identity, with a public cell for each group of
// facts that its measures have an atom for. They were all grouped alike.
func (b *builder) addIdentity(terms identity) {
	row := int32(len(b.rows))
	b.addRow(noTable, nil)
	b.problem.Decided[row] = model.Publish
	slices.SortFunc(terms, func(a, b Term) int { return cmp.Compare(a.Measure, b.Measure) })
	links := make([]model.Cell, b.quantities[terms[0].Measure].groups)
	for _, t := range terms {
		a := b.quantities[t.Measure]
		weight := exact.Decimal(t.Factor).Mul(b.quantities[terms[0].Measure].unit).Div(a.unit)
		for atom, group := range a.groupOf {
			links[group].Atoms = append(links[group].Atoms, a.first+int32(atom))
			links[group].Weights = append(links[group].Weights, weight)
		}
	}
	for _, link := range links {
		if b.leavesFree(&link) {
			link.Row, link.Incidental = row, true
			b.absorbRounding(&link)
			b.add(link, origin{})
		}
	}
}

// leavesFree reports whether a link's atoms can rise together, even if an owner's stand
// still. Where they cannot, the others are all 0, and hiding more would not change that.
func (b *builder) leavesFree(link *model.Cell) bool {
	freeOf := func(owner int32) bool {
		var rises, falls bool
		for i, id := range link.Atoms {
			if owner == model.Nobody || b.problem.Atoms[id].Owner != owner {
				rises = rises || link.Weights[i].Sign() > 0
				falls = falls || link.Weights[i].Sign() < 0
			}
		}
		return rises == falls
	}
	stuck := slices.ContainsFunc(link.Atoms, func(id int32) bool { return !freeOf(b.problem.Atoms[id].Owner) })
	return len(link.Atoms) > 1 && freeOf(model.Nobody) && !stuck
}

// absorbRounding gives the side that rounding left short the room to reach 0 with the other.
func (b *builder) absorbRounding(link *model.Cell) {
	var over exact.Number
	for i, id := range link.Atoms {
		over = over.Add(b.problem.Atoms[id].Room.Mul(link.Weights[i]))
	}
	if short := slices.IndexFunc(link.Weights, func(w exact.Number) bool { return w.Sign() == -over.Sign() }); short >= 0 {
		atom := &b.problem.Atoms[link.Atoms[short]]
		atom.Room = atom.Room.Sub(over.Div(link.Weights[short]))
	}
}
