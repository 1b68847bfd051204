package query

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
)

// Explain describes, for people, how a plan runs. It reads the facts, since the
// members and base cells that they give decide each table's strategy and size.
func Explain(ctx context.Context, plan *Plan, options Options) (description string, err error) {
	p, err := prepare(ctx, plan)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = p.with(options, func(r *run) error { return r.explain(ctx, &out) })
	return out.String(), err
}

func (r *run) explain(ctx context.Context, out io.Writer) (err error) {
	ways := make([]string, len(r.scans))
	for i, s := range r.scans {
		if ways[i], err = s.Explain(ctx); err != nil {
			return err
		}
	}
	if err := r.read(ctx); err != nil {
		return err
	}
	for number, s := range r.scans {
		fmt.Fprintf(out, "pass %d: %s\n", number+1, text.Plural(s.Count(), "fact"))
		for line := range strings.Lines(ways[number]) {
			fmt.Fprintf(out, "  %s\n", strings.TrimRight(line, "\n"))
		}
		for i, t := range r.tables {
			if t.Scan != s.Plan {
				continue
			}
			stages, _ := r.stagesOf(i)
			if err := t.Explain(ctx, out, stages); err != nil {
				return err
			}
			if err := r.explainNoise(ctx, i, out); err != nil {
				return err
			}
		}
	}
	if r.protection != nil {
		return r.protection.Explain(ctx, out)
	}
	return nil
}
