// Package expr adds computed columns to a source, and leaves rows out of it.
//
//	facts, err := expr.Derive(sales, []expr.Definition{
//		{Name: "net", Formula: "price * quantity"},
//		{Name: "band", Formula: "if(net < 100, 'small', 'large')"},
//	})
//
// The formulas are those of a job's columns, as docs/formulas.md describes them.
package expr

import (
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A Definition gives a formula a name. Its fields are Name, Formula, and At:
// where it was written, for errors.
type Definition = formula.Definition

// Derive returns a source with more columns. A formula may use the columns that
// are defined before it, and hides any column of src that has its name.
//
// If src adds up its own rows, as a database does, then so does the result.
func Derive(src source.Source, columns []Definition) (source.Source, error) {
	return formula.Derive(src, columns)
}

// Where returns the rows of a source for which a condition holds, such as
// "level = 50". A query counts the others in its outcome.
//
// If src adds up its own rows, as a database does, it tests them too.
func Where(src source.Source, condition string) (source.Source, error) {
	return formula.Where(src, condition, source.Place{})
}
