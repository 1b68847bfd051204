package formula

import "slices"

// A Multiple is a sum, a mean or a count, times a factor.
type Multiple struct {
	Aggregate
	Factor float64

	// over is the text of what it is divided by, if that is no constant.
	over string
	// unsigned says that it stands in abs, so its factor may have either sign.
	unsigned bool
}

// A Linear is a part of a measure that adds or subtracts several means, or several sums and counts.
// The sums come before the counts.
type Linear struct {
	// Text is the part as a formula.
	Text  string
	Terms []Multiple
}

// Linears lists the largest such parts of the selected measures. A margin of
// (sales - costs) / sales has one, and so has sales / staff - costs / staff + 1.
func (f *Formulas) Linears() (found []Linear) {
	m, seen := f.measures, map[int]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		if named := m.formulaOf(n); named != nil {
			if seen[n.slot] {
				return
			}
			seen[n.slot] = true
		}
		s := addends{measures: m}
		s.add(n, Multiple{Factor: 1})
		for _, inner := range s.others {
			visit(inner)
		}
		for _, terms := range alike(s.terms) {
			for _, signed := range withEitherSign(terms) {
				found = append(found, Linear{n.String(), signed})
			}
		}
	}
	for _, i := range f.selected {
		visit(&Node{Op: opRolledUp, Text: quoteName(m.terms[i].Name), slot: i})
	}
	return found
}

// formulaOf returns the formula that a node names, or nil.
func (m *Measures) formulaOf(n *Node) *Node {
	if n.Op != opRolledUp || m.terms[n.slot].aggregate != nil {
		return nil
	}
	return m.terms[n.slot].formula
}

// addends are what a linked formula adds up, less its constants.
type addends struct {
	measures *Measures
	terms    []Multiple
	// others are the formulas within it that may have addends of their own.
	others []*Node
}

// add takes in a formula, scaled as by says.
func (s *addends) add(n *Node, by Multiple) {
	m := s.measures
	times := func(factor float64) Multiple {
		scaled := by
		scaled.Factor *= factor
		return scaled
	}
	var numbers [3]float64
	var isNumber [3]bool
	if n.Op != OpAdd && n.Op != OpSubtract {
		for i, arg := range n.Args[:min(len(n.Args), len(numbers))] {
			numbers[i], isNumber[i] = m.constant(arg)
		}
	}
	switch {
	case m.formulaOf(n) != nil:
		s.add(m.formulaOf(n), by)
	case n.Op == opRolledUp:
		a := m.terms[n.slot].aggregate
		if a != nil && by.Factor != 0 && (a.Func == Sum || a.Func == Mean || a.Func == Count) {
			by.Aggregate = *a
			s.terms = append(s.terms, by)
		}
	case n.Op == OpAdd:
		s.add(n.Args[0], by)
		s.add(n.Args[1], by)
	case n.Op == OpSubtract:
		s.add(n.Args[0], by)
		s.add(n.Args[1], times(-1))
	case n.Op == OpRound, n.Op == OpCoalesce && isNumber[1]:
		s.add(n.Args[0], by)
	case n.Op == OpNegate:
		s.add(n.Args[0], times(-1))
	case n.Op == OpMultiply && isNumber[0]:
		s.add(n.Args[1], times(numbers[0]))
	case n.Op == OpMultiply && isNumber[1]:
		s.add(n.Args[0], times(numbers[1]))
	case n.Op == OpDivide && isNumber[1] && numbers[1] != 0:
		s.add(n.Args[0], times(1/numbers[1]))
	default:
		s.others = append(s.others, n.Args...)
		s.addLoosely(n, by, isNumber)
	}
}

// addLoosely takes in the one aggregate that a formula passes on in some way.
func (s *addends) addLoosely(n *Node, by Multiple, isNumber [3]bool) {
	inner := addends{measures: s.measures}
	switch {
	case n.Op == OpDivide:
		by.over += "/" + n.Args[1].String()
		inner.add(n.Args[0], by)
	case n.Op == OpAbs:
		by.unsigned = true
		inner.add(n.Args[0], by)
	case n.Op == OpIf && isNumber[2]:
		inner.add(n.Args[1], by)
	case n.Op == OpIf && isNumber[1]:
		inner.add(n.Args[2], by)
	}
	if len(inner.terms) == 1 {
		s.terms = append(s.terms, inner.terms[0])
	}
}

// constant works out a linked formula that has only numbers, such as 1 - 0.2.
func (m *Measures) constant(n *Node) (value float64, ok bool) {
	switch {
	case m.formulaOf(n) != nil:
		return m.constant(m.formulaOf(n))
	case n.Op == OpNumber:
		return n.Number.Float64(), true
	case n.Op == OpNegate:
		value, ok = m.constant(n.Args[0])
		return -value, ok
	case n.Op != OpAdd && n.Op != OpSubtract && n.Op != OpMultiply && n.Op != OpDivide:
		return 0, false
	}
	left, ok := m.constant(n.Args[0])
	if !ok {
		return 0, false
	}
	right, ok := m.constant(n.Args[1])
	switch n.Op {
	case OpAdd:
		return left + right, ok
	case OpSubtract:
		return left - right, ok
	case OpMultiply:
		return left * right, ok
	}
	return left / right, ok && right != 0
}

// alike returns the groups of two or more terms that have one divisor, and one function or else
// both sums and counts, as in sum(pay) - 800 * count().
func alike(terms []Multiple) (groups [][]Multiple) {
	for _, t := range terms {
		at := slices.IndexFunc(groups, func(group []Multiple) bool { return group[0].Func == t.Func && group[0].over == t.over })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], t)
	}
	for _, sums := range groups {
		for _, counts := range groups {
			if sums[0].Func == Sum && counts[0].Func == Count && sums[0].over == counts[0].over {
				groups = append(groups, slices.Concat(sums, counts))
			}
		}
	}
	return slices.DeleteFunc(groups, func(group []Multiple) bool { return len(group) < 2 })
}

// withEitherSign returns the terms with each choice of signs for the first few that stand in abs.
func withEitherSign(terms []Multiple) [][]Multiple {
	const mostChoices = 16
	choices := [][]Multiple{terms}
	for i, t := range terms {
		if !t.unsigned || len(choices) == mostChoices {
			continue
		}
		for _, choice := range choices {
			turned := slices.Clone(choice)
			turned[i].Factor = -t.Factor
			choices = append(choices, turned)
		}
	}
	return choices
}
