package formula

import "slices"

// Summed lists the columns whose values an aggregate takes, as opposed to those that it
// only tests or counts: amount, in sum(if(year = 2024, amount, 0)).
func (a Aggregate) Summed() []string {
	if a.Func == Count || a.Func == Distinct {
		return nil
	}
	return a.Value.amounts()
}

// Summed lists the columns whose values the measures take.
func (m *Measures) Summed() []string {
	summed := []string{}
	for _, t := range m.terms {
		if t.aggregate != nil {
			summed = append(summed, t.aggregate.Summed()...)
		}
	}
	return summed
}

// Columns lists all the columns that the measures read.
func (m *Measures) Columns() (columns []string) {
	for _, t := range m.terms {
		if t.aggregate != nil {
			columns = append(columns, slices.Concat(t.aggregate.Value.Columns(), t.aggregate.Where.Columns())...)
		}
	}
	return columns
}

func (n *Node) amounts() (columns []string) {
	switch {
	case n == nil:
		return nil
	case n.Op == OpColumn:
		return []string{n.Text}
	case n.Op == OpIf:
		return append(n.Args[1].amounts(), n.Args[2].amounts()...)
	}
	for _, arg := range n.Args {
		columns = append(columns, arg.amounts()...)
	}
	return columns
}

// summedInSource turns [source.Request.Summed] into columns of the source.
func (e *expansion) summedInSource(summed []string) []string {
	if summed == nil {
		return nil
	}
	columns := []string{}
	for _, name := range summed {
		columns = append(columns, e.formula(name).amounts()...)
	}
	return columns
}
