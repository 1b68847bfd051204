package join

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A plan is one scan of a join.
type plan struct {
	*joined
	request   source.Request
	relations relations
	outer     relations
	// served has the column for each need that batches can be asked for.
	served []ref

	// partials are those of a fold. If the facts add themselves up, they are handed these.
	partials []partial
	handed   []formula.Aggregate

	// problems are the rows of loaded tables that [source.Request.Skip] is to hear of.
	problems []source.Error
	// held is about how many bytes the loaded tables take.
	held int64
	// order lists the relations but the facts.
	order relations
	// empty, if set, is the proof that the join has no rows.
	empty string
}

// plan finds the columns that a request names, and reads nothing but headers.
func (j *joined) plan(ctx context.Context, request source.Request, likely ...string) (*plan, error) {
	for _, need := range request.Needs {
		likely = append(likely, need.Column)
	}
	p := &plan{joined: j, request: request}
	var err error
	if p.relations, err = j.relations(ctx, likely); err != nil {
		return nil, err
	}
	if p.outer, err = p.relations.connect(); err != nil {
		return nil, err
	}
	if err := p.serve(request.Needs); err != nil {
		return nil, err
	}
	p.shareWanted()
	return p, nil
}

func (p *plan) serve(needs []source.Need) error {
	for _, need := range needs {
		r, err := p.relations.resolve(need)
		if err != nil {
			return err
		}
		p.served = append(p.served, r)
	}
	return nil
}

func (p *plan) facts() *relation { return p.relations[0] }

func (p *plan) workers() int { return max(p.request.Workers, 1) }

// prepare loads and filters the tables, and chooses their order.
func (p *plan) prepare(ctx context.Context) error {
	if err := p.load(ctx); err != nil {
		return err
	}
	for _, m := range p.relations[1:] {
		if err := p.checkKeys(ctx, m); err != nil {
			return err
		}
	}
	for _, m := range p.relations {
		if m.table != nil {
			if err := m.filter(ctx, p.workers()); err != nil {
				return err
			}
		}
	}
	if err := p.chooseOrder(ctx); err != nil {
		return err
	}
	p.empty = p.proveEmpty()
	return nil
}

func (p *plan) chooseOrder(ctx context.Context) error {
	inner := p.relations.inner()
	e, err := newEstimator(ctx, p.workers(), inner)
	if err != nil {
		return err
	}
	order, err := e.order(p.facts(), inner[1:])
	if err != nil {
		return err
	}
	if p.reorder != nil {
		order = p.reorder(order)
	}
	earlier := relations{p.facts()}
	for _, m := range order {
		m.attach(earlier)
		m.growth, _ = e.growth(m, func(other *relation) bool { return slices.Contains(earlier, other) })
		earlier = append(earlier, m)
	}
	p.order = slices.Concat(order, p.outer)
	for _, m := range p.order {
		if m.index, err = newCompound(ctx, p.workers(), columnsOf(m.own)); err != nil {
			return err
		}
		if m.isAsOf() {
			m.index.history = newHistory(m.index, m.own[len(m.own)-1].column())
		}
		if !m.inner {
			m.growth = float64(m.passing) / float64(max(m.index.distinct, 1))
		}
	}
	return nil
}

// factsRequest is what the source of streamed facts is asked for.
func (p *plan) factsRequest() source.Request {
	request := sourcekit.WithNeeds(p.request, p.facts().needs)
	request.Workers = p.workers()
	request.Currency = func(sign source.Sign) { p.tellCurrency(p.facts(), sign) }
	if p.request.Memory > 0 {
		request.Memory = max(p.request.Memory-p.held, 1)
	}
	request.Tested, request.Monthly = p.factsOnlyIn(p.request.Tested), p.factsOnlyIn(p.request.Monthly)
	for _, list := range p.facts().wanted {
		var conditions []source.Condition
		for _, c := range list {
			conditions = append(conditions, c.written)
		}
		request.Wanted = append(request.Wanted, conditions)
	}
	return request
}

// factsOnlyIn lists the needs of the facts that serve some of these needs, and no others.
func (p *plan) factsOnlyIn(needs []int) (own []int) {
	only := map[ref]bool{}
	for need, r := range p.served {
		soFar, seen := only[r]
		only[r] = (soFar || !seen) && slices.Contains(needs, need)
	}
	for _, m := range p.relations {
		if m.isAsOf() { // each day may have another match
			only[m.links[len(m.links)-1][1]] = false
		}
	}
	for need := range p.facts().needs {
		if only[ref{p.facts(), need}] {
			own = append(own, need)
		}
	}
	return own
}

// stream visits the facts.
func (p *plan) stream(ctx context.Context, visit source.Visit) error {
	facts := p.facts()
	if facts.table == nil {
		return facts.Source.Scan(ctx, p.factsRequest(), visit)
	}
	return facts.scan(ctx, p.workers(), facts.table.ranges(), func(worker int, s *loadedBatch) error {
		if p.request.Progress != nil {
			p.request.Progress(float64(s.Len()) / float64(facts.table.rows))
		}
		return visit(worker, s)
	})
}

// scan visits ranges of a loaded table.
func (m *relation) scan(ctx context.Context, workers int, ranges []rowRange, visit func(worker int, s *loadedBatch) error) error {
	batches := make([]*loadedBatch, workers)
	return parallel.Each(ctx, workers, len(ranges), func(worker, i int) error {
		if batches[worker] == nil {
			batches[worker] = newLoadedBatch(m)
		}
		batches[worker].rowRange = ranges[i]
		return visit(worker, batches[worker])
	})
}
