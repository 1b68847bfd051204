package table

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/text"
)

// Explain writes a line for each stage of a bound table, with those that follow its rollup.
func (t *Table) Explain(ctx context.Context, out io.Writer, stages []result.Stage) error {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(out, "    %-9s "+format+"\n", append([]any{label}, args...)...)
	}
	fmt.Fprintf(out, "  table %s\n", t.Name)
	for _, filter := range t.Where {
		line("where", "%s", filter)
	}
	for _, a := range t.Axes[:len(t.By)] {
		wanted := a.Graph.Len()
		for _, is := range a.Wanted {
			wanted -= mem.Bit(!is)
		}
		line("by", "%s: %d of %s, from %s", a.Name, wanted, text.Plural(a.Graph.Len(), "member"), a.ColumnNames())
	}
	for i, code := range t.StandsAt() {
		a := t.Axes[len(t.By)+i]
		line("at", "%s: %s, weights applied", a.Name, a.Graph.ID(code))
	}
	for _, m := range t.Measures {
		line("measure", "%s: %s", m.Name, m.Formula)
	}
	for _, l := range t.layers {
		var keys []string
		for _, k := range l.fold.Keys {
			keys = append(keys, k.Columns()...)
		}
		line("fold", "%d by [%s]: at most %s", t.Scan.FoldNumber(l.fold), strings.Join(keys, ", "), text.Plural(t.scan.BaseCells(l.fold).Len(), "base cell"))
	}
	if t.Derives() {
		line("derive", "rolls the base cells up again for each function, top and calculated row; strategy and size are those of the table's own cells")
	}
	spec := t.Rollup().spec()
	forecast, err := roll.Estimate(spec)
	if err != nil {
		return err
	}
	cells, err := roll.CountCells(ctx, spec)
	line("strategy", "%s", forecast.Strategy)
	line("size", "about %.0f of %.0f possible cells", cells, forecast.Possible)
	for _, stage := range stages {
		line("then", "%s", stage)
	}
	if t.Check != nil {
		line("check", "%s", result.Check{})
	}
	return err
}
