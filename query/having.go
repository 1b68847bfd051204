package query

import (
	"errors"
	"slices"
)

// havingMeasure is 1 in the rows that pass a table's Having. The table works it out as
// its last measure, and a stage then drops it, and the rows that failed.
func (t *Table) havingMeasure() Measure {
	return Measure{Name: "having " + t.Having, Formula: "if(" + t.Having + ", 1, 0)", At: t.At}
}

// allMeasures lists the plan's own, and those for its tables' Having.
func (p *Plan) allMeasures() ([]Measure, error) {
	all := slices.Clone(p.Measures)
	for _, t := range p.Tables {
		m := t.havingMeasure()
		switch {
		case t.Having == "" || slices.ContainsFunc(all, func(other Measure) bool { return other.Name == m.Name }):
		case p.Confidentiality != nil:
			return nil, t.At.Errorf("table %s: %w", t.Name, errors.New("under confidentiality there is no having, since the rows that it keeps would tell of hidden values"))
		default:
			all = append(all, m)
		}
	}
	return all, nil
}
