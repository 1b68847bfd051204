// Package guard finds the sums that would be meaningless or too large: those of
// two units, such as euros and yen, and those that repeat a look-up's value for each fact.
package guard

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// Add gives tables their guards. It comes before [table.ChooseFolds].
func Add(ctx context.Context, scans []*scan.Plan, tables []*table.Plan) error {
	for _, s := range scans {
		own := slices.DeleteFunc(slices.Clone(tables), func(t *table.Plan) bool { return t.Scan != s || t.SumsKeys })
		f := describe(ctx, s, own)
		for _, t := range own {
			f.guardLookUps(t)
			if err := f.guardUnits(t); err != nil {
				return err
			}
		}
		s.Converted = f.converted(own)
	}
	return nil
}

// facts is what a source says of its columns. It is asked only if a measure needs
// the answer. An error is left for the scan to meet.
type facts struct {
	*scan.Plan
	columns func() []string
	origins func() ability.Origins
}

func describe(ctx context.Context, s *scan.Plan, tables []*table.Plan) *facts {
	likely := sync.OnceValue(func() []string { return likelyColumns(s, tables) })
	return &facts{
		Plan: s,
		columns: sync.OnceValue(func() []string {
			columns, _ := s.Facts.Columns(ctx, likely())
			return columns
		}),
		origins: sync.OnceValue(func() ability.Origins { return ability.OriginsOf(ctx, s.Facts, likely()) }),
	}
}

// likelyColumns lists those that the scan will ask for, by which a source finds its header.
func likelyColumns(s *scan.Plan, tables []*table.Plan) []string {
	var names []string
	for _, d := range s.Dimensions {
		names = append(names, d.Columns()...)
	}
	for _, t := range tables {
		for _, f := range t.Where {
			names = append(names, f.Name)
		}
		for _, a := range t.Formulas.Aggregates {
			names = append(names, a.Value.Columns()...)
			names = append(names, a.Where.Columns()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *facts) has(column string) bool {
	_, err := source.Find(f.columns(), column)
	return err == nil
}
