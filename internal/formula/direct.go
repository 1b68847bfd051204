package formula

// Direct returns measures that are each no more than one of some aggregates.
func Direct(aggregates []Aggregate, in Definition) *Formulas {
	m := &Measures{}
	f := &Formulas{measures: m}
	seen := map[int]bool{}
	for _, a := range aggregates {
		slot := len(m.terms)
		node := &Node{Op: opRolledUp, Text: a.String(), Type: Number, slot: slot}
		m.terms = append(m.terms, &term{aggregate: &a, Definition: in}, &term{formula: node, Definition: in})
		f.selected = append(f.selected, slot+1)
		f.need(slot+1, seen)
	}
	return f
}

// Counted returns the condition that holds for just the facts that a count counts, or nil for all.
func (a Aggregate) Counted() *Node {
	if a.Value == nil {
		return a.Where
	}
	value := a.Value.counted()
	if value.natural() != Number {
		value = apply(OpPresent, value)
	}
	hasValue := apply(OpGreaterOrEqual, apply(OpAbs, value), &Node{Op: OpNumber})
	if a.Where == nil {
		return hasValue
	}
	return apply(OpAnd, a.Where, hasValue)
}
