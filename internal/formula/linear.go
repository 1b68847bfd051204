package formula

// A Multiple is a sum or a count, times a factor.
type Multiple struct {
	Aggregate
	Factor float64
}

// A Linear is a part of a measure that adds or subtracts several sums or counts.
type Linear struct {
	// Text is the part as a formula.
	Text  string
	Terms []Multiple
}

// Linears lists the largest such parts of the selected measures. A margin
// of (sales - costs) / sales has one.
func (f *Formulas) Linears() (found []Linear) {
	m, seen := f.measures, map[int]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		terms, ok := m.linear(n, 1)
		switch {
		case ok && len(terms) > 1:
			found = append(found, Linear{n.String(), terms})
		case ok:
		case n.Op != opRolledUp:
			for _, arg := range n.Args {
				visit(arg)
			}
		case m.terms[n.slot].formula != nil && !seen[n.slot]:
			seen[n.slot] = true
			visit(m.terms[n.slot].formula)
		}
	}
	for _, i := range f.selected {
		visit(&Node{Op: opRolledUp, Text: quoteName(m.terms[i].Name), slot: i})
	}
	return found
}

// linear writes a multiple of a linked formula as multiples of sums and counts, less its constants.
func (m *Measures) linear(n *Node, factor float64) (terms []Multiple, ok bool) {
	isNumber := func(arg int) bool { return n.Args[arg].Op == OpNumber }
	switch {
	case n.Op == OpNumber:
		return nil, true
	case n.Op == opRolledUp && m.terms[n.slot].aggregate != nil:
		a := m.terms[n.slot].aggregate
		return []Multiple{{*a, factor}}, a.Func == Sum || a.Func == Count
	case n.Op == opRolledUp && m.terms[n.slot].formula != nil:
		return m.linear(m.terms[n.slot].formula, factor)
	case n.Op == OpRound, n.Op == OpCoalesce && isNumber(1):
		return m.linear(n.Args[0], factor)
	case n.Op == OpNegate:
		return m.linear(n.Args[0], -factor)
	case n.Op == OpMultiply && isNumber(0):
		return m.linear(n.Args[1], factor*n.Args[0].Number.Float64())
	case n.Op == OpMultiply && isNumber(1):
		return m.linear(n.Args[0], factor*n.Args[1].Number.Float64())
	case n.Op == OpDivide && isNumber(1) && n.Args[1].Number.Sign() != 0:
		return m.linear(n.Args[0], factor/n.Args[1].Number.Float64())
	case n.Op == OpAdd, n.Op == OpSubtract:
		left, leftOK := m.linear(n.Args[0], factor)
		if n.Op == OpSubtract {
			factor = -factor
		}
		right, rightOK := m.linear(n.Args[1], factor)
		return append(left, right...), leftOK && rightOK
	}
	return nil, false
}
