package job

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query"
)

// A probe is an extra table that gives the sums of every member of its first
// dimension. A leaf that equals the sum of its siblings is likely their total,
// and then doubles all that lies above it.
type probe struct {
	dimension string
	sums      []string
}

// addProbes appends a table for each dimension that is shown or declared.
func addProbes(plan *query.Plan) (probes []probe) {
	for _, table := range plan.Tables {
		sums := plainSums(plan.Measures, table.Measures)
		for _, name := range dimensionsOf(plan, &table) {
			if len(sums) == 0 || slices.ContainsFunc(probes, func(p probe) bool { return p.dimension == name }) {
				continue
			}
			by := []query.By{{Dimension: name, At: table.At}}
			for _, other := range table.By {
				if other.Dimension != name { // at its roots, since a weighted one may not be left out
					by = append(by, query.By{Dimension: other.Dimension, Levels: []int{0}, At: other.At})
				}
			}
			probes = append(probes, probe{name, sums})
			plan.Tables = append(plan.Tables, query.Table{
				Name: fmt.Sprintf("%s (by %s)", table.Name, name), Facts: table.Facts, By: by, Measures: sums, Where: table.Where, At: table.At,
			})
		}
	}
	return probes
}

func dimensionsOf(plan *query.Plan, table *query.Table) (names []string) {
	for _, by := range table.By {
		names = append(names, by.Dimension)
	}
	if table.Facts == nil { // other facts may lack a dimension's columns
		for _, d := range plan.Dimensions {
			names = append(names, d.Name)
		}
	}
	return names
}

// plainSums returns those of the wanted measures that are one sum and no more.
func plainSums(measures []query.Measure, wanted []string) (sums []string) {
	definitions := make([]formula.Definition, len(measures))
	for i, m := range measures {
		definitions[i] = formula.Definition(m)
	}
	all, err := formula.NewMeasures(definitions)
	if err != nil {
		return nil // the run reports it
	}
	for _, m := range measures {
		formulas, err := all.Select([]string{m.Name})
		if err != nil || wanted != nil && !slices.Contains(wanted, m.Name) {
			continue
		}
		if i, ok := formulas.Direct(0); ok && formulas.Aggregates[i].Func == formula.Sum {
			sums = append(sums, m.Name)
		}
	}
	return sums
}

func (p probe) likelyTotals(ctx context.Context, result *query.Result) (doubts []string, err error) {
	const mostDoubts = 20
	values, err := p.values(ctx, result)
	if err != nil {
		return nil, err
	}
	g := (*graph.Graph)(result.Keys[0].Frame)
	judge := func(family []uint32) {
		for _, member := range equalToTheRest(family, values) {
			if g.IsLeaf(member) && len(doubts) < mostDoubts {
				doubts = append(doubts, fmt.Sprintf("dimension %s: %s equals the sum of its siblings; if it is their total, leave it out with where, or make it their parent and say inner: drop",
					text.Quote(p.dimension), text.Quote(g.ID(member))))
			}
		}
	}
	judge(g.Roots())
	var family []uint32
	for parent := range uint32(g.Len()) {
		family = family[:0]
		for _, child := range g.Children(parent) {
			if child.Weight.Sign() > 0 {
				family = append(family, child.Member)
			}
		}
		judge(family)
	}
	return doubts, nil
}

// values returns, for each sum, every member's value.
func (p probe) values(ctx context.Context, result *query.Result) ([][]float64, error) {
	values := make([][]float64, len(p.sums))
	for i := range values {
		values[i] = make([]float64, result.Keys[0].Frame.Len())
	}
	return values, result.Each(ctx, func(block *query.Block) error {
		for i := range values {
			for row, member := range block.Members[0][:block.Len] {
				if numbers := block.Values[i].Numbers; !numbers.IsEmpty(row) {
					values[i][member] += numbers.Float64(row)
				}
			}
		}
		return nil
	})
}

// equalToTheRest returns the members that, in some sum, equal two or more others together.
func equalToTheRest(family []uint32, values [][]float64) (suspects []uint32) {
	const rounding = 1e-6 // published totals are often rounded apart from their parts
	for _, value := range values {
		total, count := 0.0, 0
		for _, member := range family {
			if value[member] != 0 {
				total, count = total+value[member], count+1
			}
		}
		for _, member := range family {
			if count > 2 && math.Abs(total-2*value[member]) < rounding*math.Abs(total) && !slices.Contains(suspects, member) {
				suspects = append(suspects, member)
			}
		}
	}
	return suspects
}
