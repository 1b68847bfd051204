package query

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/source"
)

// An Outcome holds the folded facts, from which results are read until it is closed.
type Outcome struct {
	// Tables are in the order of the plan's.
	Tables []TableOutcome
	// Facts is how many were read. A source may skip those that no filter lets through.
	Facts   int64
	Dropped []Dropped
	// DifferingTotals counts the dropped totals that differ from their parts by over 1%.
	DifferingTotals int
	// LeftOut counts the rows that never became facts, such as those that fail a source's where.
	LeftOut []source.Omission
	// Untried counts the rows of confidential tables that were hidden because the search
	// met a limit on its work. That is safe, but some of them may be needless.
	Untried int

	budget *cube.Budget
}

// A TableOutcome has what one table gives. Results that it does not give are nil.
type TableOutcome struct {
	Name   string
	Result *Result
	// Review is a confidential table with all its values, for the office alone.
	Review *Result
	// Differences lists the reported totals that fail the table's check, and
	// Differing counts them.
	Differences *Result
	Differing   int
}

// Dropped counts the facts that a dimension or a join left out for one reason.
type Dropped struct {
	// Reason follows the word "facts" in a sentence.
	Reason string
	Facts  int64
	// Members are the five that the most of these facts name, if a dimension dropped them.
	Members []string
}

// Table returns what the first table of that name gives.
func (o *Outcome) Table(name string) (table TableOutcome, ok bool) {
	for _, t := range o.Tables {
		if t.Name == name {
			return t, true
		}
	}
	return table, false
}

// Close removes the outcome's temporary files. On a nil outcome it does nothing.
func (o *Outcome) Close() error {
	if o == nil {
		return nil
	}
	return o.budget.Close()
}
