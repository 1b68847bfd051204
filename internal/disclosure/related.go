package disclosure

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// A Combination is sums that a measure adds or subtracts, as in sum(sales) - sum(costs).
type Combination struct {
	Name  string
	Terms []Term
}

// A Term is a multiple of a measure, on the facts that meet some of the study's conditions.
type Term struct {
	Measure    int
	Conditions []int
	Factor     decimal.Decimal
}

// A derived quantity is made of measures. No table need have it as a column: a
// reader who has total and domestic sales has the exports.
type derived struct {
	Amounts
	columns []shown
	// difference is set if the quantity is tested only where one sum is a part of the other.
	difference *difference
}

// A difference is one sum less another, or less several.
type difference struct {
	fits []fit // by fact
	// covers are those of its sums that are hidden wherever the difference must be.
	covers []*adder
}

// A fit says how two values lie. That of a cell has the bits that all its facts have.
type fit uint8

const (
	secondWithin fit = 1 << iota // between 0 and the first
	firstWithin
	secondZero
	firstZero
)

// isPart reports whether one sum is a part of the other. Against a sum of zeros, the
// difference is just the other sum, which is tested anyway.
func (f fit) isPart() bool {
	return f&(secondWithin|secondZero) == secondWithin || f&(firstWithin|firstZero) == firstWithin
}

// combined returns the quantity of a combination whose conditions are keys.
func (l *layout) combined(c Combination) derived {
	c, columns, _ := l.underAllConditions(c)
	amounts := l.sumOfTerms(c.Terms)
	amounts.Count = !slices.ContainsFunc(c.Terms, func(t Term) bool { return !l.Measures[t.Measure].Count })
	return derived{Amounts: amounts, columns: columns}
}

// distinctColumns lists the first column of each measure under each of its conditions.
func (l *layout) distinctColumns() (sums []shown) {
	for _, c := range l.columns() {
		if !slices.ContainsFunc(sums, func(other shown) bool { return c.isOf(other.term(one)) }) {
			sums = append(sums, c)
		}
	}
	return sums
}

// pairs lists the differences to test: of two sums, of two counts, and of a count and a sum, which may be of 0 and 1.
func (l *layout) pairs() (pairs []Combination) {
	sums := l.distinctColumns()
	paired := map[[2]int]bool{}
	for i, first := range sums {
		for _, second := range sums[i+1:] {
			pair := [2]shown{first, second}
			if l.Measures[second.Measure].Count {
				pair = [2]shown{second, first}
			}
			if !l.kindOf(pair[0]).takes(l.kindOf(pair[1])) {
				continue
			}
			if slices.Equal(first.own, second.own) { // one pair stands for all the conditions
				measures := [2]int{min(first.Measure, second.Measure), max(first.Measure, second.Measure)}
				if paired[measures] {
					continue
				}
				paired[measures] = true
			}
			name := fmt.Sprintf("the difference of %s and %s", pair[0].Name, pair[1].Name)
			made := Combination{name, []Term{pair[0].term(one), pair[1].term(one.Neg())}}
			pairs = append(pairs, made)
			if narrow, ok := l.narrowed(made); ok {
				pairs = append(pairs, narrow)
			}
		}
	}
	return pairs
}

// differenceOf returns the quantity of a pair or a rest, unless no fact has one side as a part of the other.
func (l *layout) differenceOf(pair Combination) (_ derived, ok bool) {
	pair, columns, everywhere := l.underAllConditions(pair)
	sides := make([]Amounts, len(pair.Terms))
	for i, t := range pair.Terms {
		t.Factor = one
		sides[i] = l.sumOfTerms([]Term{t})
		sides[i].Count = l.Measures[t.Measure].Count
	}
	d := derived{Amounts: l.sumOfTerms(pair.Terms), columns: columns, difference: &difference{fits: make([]fit, len(l.Contributors))}}
	counts := !slices.ContainsFunc(sides, func(side Amounts) bool { return !side.Count })
	d.Count = counts
	totals := slices.IndexFunc(pair.Terms, func(t Term) bool { return t.Factor.Sign() < 0 })
	whole := l.sumOfTerms(pair.Terms[:totals]).Plain
	taken := l.sumOfTerms(pair.Terms[totals:]).Plain // with its minus sign
	all, differs := ^fit(0), false
	for fact := range d.difference.fits {
		f := fitOf(signOf(whole, fact), -signOf(taken, fact), signOf(d.Plain, fact))
		if sides[0].Count && !d.Count || len(sides) > 2 { // the first can only be the whole
			f &^= firstWithin
		}
		if d.Count { // its cells have only the facts on which the counts differ, and there one may well be 0
			f &^= firstZero | secondZero
		}
		d.difference.fits[fact] = f
		if slices.ContainsFunc(columns, func(c shown) bool { return l.takes(c.Column, fact) }) {
			all &= f
			ok = ok || f.isPart()
			differs = differs || signOf(d.Plain, fact) != 0
		}
	}
	if all&(firstWithin|secondWithin) == firstWithin { // so that it is known not to be negative
		d.Amounts = l.sumOfTerms(pair.turned().Terms)
		d.Count = counts
	}
	for i, side := range sides {
		if everywhere[i] && !d.Count { // a count cannot be judged on just the facts where it differs
			d.difference.covers = append(d.difference.covers, &adder{Amounts: side})
		}
	}
	return d, ok && (differs || !d.Count)
}

func fitOf(first, second, difference int) (f fit) {
	for bit, holds := range [...]bool{second*difference >= 0, first*difference <= 0, second == 0, first == 0} {
		if holds {
			f |= 1 << bit
		}
	}
	return f
}

func signOf(values *decimal.Vector, row int) int {
	if values.IsEmpty(row) {
		return 0
	}
	return cmp.Compare(values.Float64(row), 0)
}

// sumOfTerms works a combination out for each fact. It is empty where all its terms are.
func (l *layout) sumOfTerms(terms []Term) Amounts {
	var plain, grossed state.Numbers
	weighted := slices.ContainsFunc(terms, func(t Term) bool { return l.Measures[t.Measure].Grossed != l.Measures[t.Measure].Plain })
	plain.Resize(len(l.Contributors))
	if weighted {
		grossed.Resize(len(l.Contributors))
	}
	for _, t := range terms {
		m := &l.Measures[t.Measure]
		var facts []uint32
		for fact := range l.Contributors {
			if !m.lacks(fact) && l.takes(&Column{Conditions: t.Conditions}, fact) {
				facts = append(facts, uint32(fact))
			}
		}
		var factors []decimal.Decimal
		if t.Factor != one {
			factors = slices.Repeat([]decimal.Decimal{t.Factor}, len(facts))
		}
		plain.Merge(facts, &state.Numbers{Values: *m.Plain}, facts, factors)
		if weighted {
			grossed.Merge(facts, &state.Numbers{Values: *m.Grossed}, facts, factors)
		}
	}
	sum := Amounts{Plain: plain.Vector()}
	sum.Grossed = sum.Plain
	if weighted {
		sum.Grossed = grossed.Vector()
	}
	return sum
}

// underAllConditions is columnsOf for a combination whose terms have one condition, or none. It returns
// the terms without it, and their columns under each condition that all of them are shown with. A reader
// who has sales and domestic sales, in all and for small firms, has the exports of the large ones.
func (l *layout) underAllConditions(c Combination) (_ Combination, columns []shown, everywhere []bool) {
	first := c.Terms[0]
	if slices.ContainsFunc(c.Terms, func(t Term) bool { return !slices.Equal(t.Conditions, first.Conditions) || !l.isShown(t) }) {
		columns, everywhere = l.columnsOf(c)
		return c, columns, everywhere
	}
	all := l.columns()
	everywhere = slices.Repeat([]bool{true}, len(c.Terms))
	var tried [][]int
	for _, column := range all {
		if column.Measure != first.Measure || slices.ContainsFunc(tried, func(own []int) bool { return slices.Equal(own, column.own) }) {
			continue
		}
		tried = append(tried, column.own)
		variant := c.under(column.own)
		if slices.ContainsFunc(variant.Terms, func(t Term) bool { return !l.isShown(t) }) {
			continue
		}
		places, inAll := l.columnsOf(variant)
		for _, place := range places {
			place.Conditions = slices.Concat(place.Conditions, column.own)
			place.own = column.own
			columns = append(columns, place)
		}
		for i := range everywhere {
			everywhere[i] = everywhere[i] && inAll[i]
		}
	}
	return c.under(nil), columns, everywhere
}

// under returns the combination with these conditions on each term.
func (c Combination) under(conditions []int) Combination {
	c.Terms = slices.Clone(c.Terms)
	for i := range c.Terms {
		c.Terms[i].Conditions = conditions
	}
	return c
}

// turned returns the opposite of a combination.
func (c Combination) turned() Combination {
	c.Terms = slices.Clone(c.Terms)
	for i := range c.Terms {
		c.Terms[i].Factor = c.Terms[i].Factor.Neg()
	}
	return c
}

// columnsOf says where a reader may learn a combination, and which terms are in all those places.
//
// The terms may be in different tables. It is then enough to take the combination for
// published wherever the least detailed term is: whatever those tables leave open, that
// term alone could account for, while the others stand still.
func (l *layout) columnsOf(c Combination) (columns []shown, everywhere []bool) {
	places := make([][]shown, len(c.Terms))
	for _, column := range l.columns() {
		for i, t := range c.Terms {
			if column.isOf(t) {
				places[i] = append(places[i], column)
			}
		}
	}
	for i, t := range c.Terms {
		if len(places[i]) == 0 {
			places[i] = l.standIns(t)
		}
	}
	for _, column := range slices.MinFunc(places, func(a, b []shown) int { return cmp.Compare(l.detail(a), l.detail(b)) }) {
		made := *column.Column
		made.Name = c.Name
		made.Conditions = made.Conditions[:len(made.Conditions)-len(column.own)]
		// A count ignores the weights in hierarchies, but the sum beside it need not.
		for _, other := range slices.Concat(places...) {
			made.Unweighted = made.Unweighted && (other.table != column.table || other.Unweighted)
		}
		columns = append(columns, shown{Column: &made, table: column.table, axes: column.axes})
	}
	for i, own := range places {
		everywhere = append(everywhere, l.isShown(c.Terms[i]) && !slices.ContainsFunc(columns, func(column shown) bool {
			return !slices.ContainsFunc(own, func(other shown) bool { return other.table == column.table })
		}))
	}
	return columns, everywhere
}

// detail is about how many cells some columns publish. Those that are released count
// for far more, since it is too late to hide them.
func (l *layout) detail(columns []shown) (cells float64) {
	const tooLate = 1e9
	for _, c := range columns {
		size := 1.0
		for _, a := range c.axes {
			size *= float64(a.Graph.Len())
		}
		switch t := &l.tables[c.table]; {
		case t.Released:
			cells += size * tooLate
		case !t.Withheld:
			cells += size
		}
	}
	return cells
}

func (c shown) term(factor decimal.Decimal) Term { return Term{c.Measure, c.own, factor} }

func (c shown) isOf(t Term) bool { return c.Measure == t.Measure && slices.Equal(c.own, t.Conditions) }
