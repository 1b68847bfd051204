package guard

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// converted returns the test for the columns that may hold several currency signs: those
// that a rate converts in every measure, or all once a currency says whether it may be added.
func (f *facts) converted(tables []*table.Plan) func(column string) bool {
	for _, d := range f.Declared {
		isCurrency := func(name string) bool { return slices.Contains(currencyColumns, bareName(name)) }
		if d.Additive != nil && (isCurrency(d.Name) || slices.ContainsFunc(d.Columns(), isCurrency)) {
			return func(string) bool { return true }
		}
	}
	var values []*formula.Node
	for _, t := range tables {
		for _, a := range t.Formulas.Aggregates {
			if takesValues(a) {
				values = append(values, a.Value)
			}
		}
	}
	return formula.Converted(values)
}
