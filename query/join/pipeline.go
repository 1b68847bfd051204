package join

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/source"
)

// batchRows is the most rows in a batch that the join cuts itself.
const batchRows = 2048

// A pipeline takes the rows of its driver, usually the facts, through steps.
type pipeline struct {
	driver *relation
	// order lists the relations that facts can fail to match.
	order  relations
	steps  []*step
	served []ref
	views  map[ref]*view
	// counted is how many rows the batches of a fold have stood for.
	counted atomic.Int64
	// unmatched, if set, hears how many of the driver's rows gave no tuple.
	unmatched func(rows int)
}

// arrange lets each relation follow its parent where it can, and returns the others.
func (p *plan) arrange() (heads relations) {
	for _, m := range p.order {
		parent := m.parent()
		if parent != nil && parent != p.facts() && m.canFollow(parent) {
			parent.followers = append(parent.followers, m)
		} else {
			heads = append(heads, m)
		}
	}
	return heads
}

func (m *relation) canFollow(parent *relation) bool {
	if parent.summed {
		return m.summed && m.apart == nil
	}
	return !m.summed && !m.multiplies()
}

// pipeline makes a step of each head.
func (p *plan) pipeline(ctx context.Context, driver *relation, heads relations) (*pipeline, error) {
	line := &pipeline{driver: driver, served: p.served, views: map[ref]*view{}}
	for _, head := range heads {
		build := p.listRows
		if head.summed {
			build = p.sumRows
		}
		s, err := build(ctx, head)
		if err != nil {
			return nil, err
		}
		line.steps = append(line.steps, s)
		s.slot = len(line.steps)
		for _, m := range head.family() {
			m.step = s
		}
		for _, r := range head.from {
			if r.relation != driver {
				x := r.column().keys
				line.view(r).keys = x.keysOf(nil, layOut(x.groups, r.relation.rows))
			}
		}
		if err := line.serve(ctx, p.workers(), s, p.askable(driver, head)); err != nil {
			return nil, err
		}
	}
	// A follower of a summed relation is never lost: the fold would be declined.
	line.order = slices.DeleteFunc(slices.Clone(p.order), func(m *relation) bool {
		return !slices.Contains(heads, m) && (m.summed || !slices.Contains(line.steps, m.step))
	})
	return line, nil
}

// askable lists the columns that may be read through a head's step.
func (p *plan) askable(driver, head *relation) []ref {
	switch {
	case !head.summed:
		return p.served
	case driver == p.facts():
		return p.served[:len(p.request.Needs)]
	}
	return nil
}

func (line *pipeline) view(r ref) *view {
	if line.views[r] == nil {
		line.views[r] = &view{}
	}
	return line.views[r]
}

// serve lays out by position the columns that batches can be asked for.
func (line *pipeline) serve(ctx context.Context, workers int, s *step, columns []ref) error {
	var texts []ref
	for _, r := range columns {
		switch {
		case r.relation.step != s || slices.Contains(texts, r):
		case r.relation.needs[r.need].Kind == source.Number:
			line.view(r).numbers.Take(&r.column().numbers, r.relation.rows)
		default:
			texts = append(texts, r)
		}
	}
	records, fields, err := pack(ctx, workers, len(s.head.rows), texts)
	s.records = records
	for i, field := range fields {
		line.view(texts[i]).field = field
	}
	return err
}

// visitor returns what joins each batch of the driver, and delivers the outcome.
func (line *pipeline) visitor(ctx context.Context, workers int, deliver func(worker int, b *batch) error) source.Visit {
	probes := make([]*probe, workers)
	return func(worker int, driven source.Batch) error {
		if probes[worker] == nil {
			probes[worker] = newProbe(line, func(b *batch) error { return deliver(worker, b) })
		}
		return probes[worker].run(ctx, driven)
	}
}
