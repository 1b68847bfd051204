package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/cube/roll"
)

// Explain describes, for people, how a plan runs. It reads the facts, since the
// members and base cells that they give decide each table's strategy and size.
func Explain(ctx context.Context, plan *Plan, options Options) (description string, err error) {
	r, err := compile(ctx, plan, options)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, r.budget.Close()) }()
	var out strings.Builder
	ways := make([]string, len(r.scans))
	for i, s := range r.scans {
		if folder, ok := s.facts.(Folder); ok && !s.byRow {
			request := s.fullRequest()
			if ways[i], err = folder.Explain(ctx, request, s.partials(len(request.Needs))); err != nil && !errors.Is(err, errors.ErrUnsupported) {
				return "", err
			}
		}
	}
	if err := r.read(ctx); err != nil {
		return "", err
	}
	for i, s := range r.scans {
		fmt.Fprintf(&out, "pass %d: %s\n", i+1, plural(s.count(), "fact"))
		for line := range strings.Lines(ways[i]) {
			fmt.Fprintf(&out, "  %s\n", strings.TrimRight(line, "\n"))
		}
		for _, t := range r.tables {
			if t.scan == s {
				err = cmp.Or(err, t.explain(ctx, &out))
			}
		}
	}
	return out.String(), err
}

func (t *table) explain(ctx context.Context, out *strings.Builder) error {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(out, "    %-9s "+format+"\n", append([]any{label}, args...)...)
	}
	fmt.Fprintf(out, "  table %s\n", t.Name)
	for _, filter := range t.Where {
		line("where", "%s", filter)
	}
	for i, a := range t.axes {
		if i >= len(t.By) {
			line("at", "%s: %s, weights applied", a.Name, a.shown.ID(a.constant(1)[0]))
			continue
		}
		wanted := a.shown.Len()
		if a.wanted != nil {
			wanted = len(slices.DeleteFunc(slices.Clone(a.wanted), func(wanted bool) bool { return !wanted }))
		}
		line("by", "%s: %d of %s, from %s", a.Name, wanted, plural(a.shown.Len(), "member"), a.columnNames())
	}
	for _, measure := range t.measures {
		line("measure", "%s: %s", measure.Name, measure.Formula)
	}
	for _, l := range t.layers {
		var keys []string
		for _, k := range l.fold.keys {
			keys = append(keys, k.columns()...)
		}
		line("fold", "%d by [%s]: at most %s", t.scan.foldNumber(l.fold), strings.Join(keys, ", "), plural(l.fold.cells.Len(), "base cell"))
	}
	forecast, err := roll.Estimate(t.spec())
	if err != nil {
		return err
	}
	cells, err := roll.CountCells(ctx, t.spec())
	line("strategy", "%s", forecast.Strategy)
	line("size", "about %.0f of %.0f possible cells", cells, forecast.Possible)
	return err
}

// foldNumber counts from 1, and shows which tables share a fold.
func (s *scan) foldNumber(of *fold) int {
	var all []*fold
	for _, f := range s.feeds {
		all = append(all, f.folds...)
	}
	return slices.Index(all, of) + 1
}
