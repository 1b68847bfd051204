package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// dateColumns lists those of some columns that the plan says, or a run has shown, to hold dates.
func (p *preparer) dateColumns(columns []string) []string {
	dates := slices.Clone(p.dates)
	for _, d := range p.plan.Dimensions {
		dates = append(dates, d.Date)
		if len(d.Calendar) > 0 {
			dates = append(dates, d.columns()...)
		}
	}
	return slices.DeleteFunc(columns, func(column string) bool { return !slices.Contains(dates, column) })
}

// tryDates prepares a plan and uses it. Only the facts can tell that max(paid_on) is a
// date, and looking first would slow every job with a maximum down. So such a column is
// read as numbers, and if that meets a date, the run starts again. It tends to meet one
// in its first batch.
func tryDates(ctx context.Context, fresh preparer, options Options, use func(*prepared, Options) error) error {
	var earlier error
	for {
		p := fresh
		made, err := p.prepare(ctx)
		if err != nil {
			return err
		}
		found := ""
		note := func(problem error) {
			if found == "" {
				found = dateIn(problem, p.measures.Extremes())
			}
		}
		watched := options
		if options.Problem != nil {
			watched.Problem = func(problem *source.Error) {
				if note(problem); found == "" {
					options.Problem(problem)
				}
			}
		}
		err = use(made, watched)
		if note(err); found == "" {
			return cmp.Or(laterOf(earlier, err), p.measures.CheckDates())
		}
		fresh.dates = append(fresh.dates, found)
		earlier = err
	}
}

// dateIn returns the one of some columns in which an error blames a date, or "".
func dateIn(err error, columns []string) string {
	bad, ok := errors.AsType[*source.ValueError](err)
	if !ok {
		return ""
	}
	_, isDate := source.OrderOf(bad.Value)
	for _, column := range columns {
		if isDate && strings.HasSuffix("."+text.Caseless(column), "."+text.Caseless(bad.Column)) {
			return column
		}
	}
	return ""
}

// laterOf blames a stray date among numbers, and not the first of those numbers.
func laterOf(asNumbers, asDates error) error {
	first, isPlaced := errors.AsType[*source.Error](asNumbers)
	second, isPlacedToo := errors.AsType[*source.Error](asDates)
	if isPlaced && isPlacedToo && second.Place.Line > 0 && second.Place.Compare(first.Place) < 0 {
		return asNumbers
	}
	return asDates
}
