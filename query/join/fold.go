package join

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// isRemote reports whether a source is likely to be a server.
func isRemote(src source.Source) bool {
	_, folds := src.(formula.Folder)
	return folds
}

// A partial is an aggregate that a fold delivers.
type partial struct {
	formula.Aggregate
	// owners are the relations whose columns it reads.
	owners relations
	// input works it out from rows. It is nil for a plain count, and for a partial
	// that is handed down to the facts, which then deliver it at this offset.
	input  *formula.Input
	offset int
}

func (a *partial) isPlainCount() bool { return a.Value == nil && a.Where == nil }

// Expect announces a fold or scan to come. If all the joins of a cache do so before
// any is run, each of their tables is read just once.
func (j *joined) Expect(ctx context.Context, request source.Request, partials []formula.Aggregate) {
	p, err := j.planFold(ctx, request, partials, false)
	if err != nil {
		return
	}
	for _, m := range p.relations {
		if m != p.facts() || m.store.factsLimit() > 0 {
			m.store.expect(m.needs)
		}
	}
}

// Fold implements query.Folder. It declines unless it can spare itself rows.
func (j *joined) Fold(ctx context.Context, request source.Request, partials []formula.Aggregate, visit source.Visit) error {
	if isRemote(j.tables[0].Source) {
		if err := j.fold(ctx, request, partials, true, visit); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	if !slices.ContainsFunc(j.tables[1:], func(t Join) bool { return t.Many }) {
		return errors.ErrUnsupported
	}
	return j.fold(ctx, request, partials, false, visit)
}

func (j *joined) fold(ctx context.Context, request source.Request, partials []formula.Aggregate, handDown bool, visit source.Visit) (err error) {
	p, err := j.planFold(ctx, request, partials, handDown)
	if err != nil {
		return err
	}
	defer func() {
		if !errors.Is(err, errors.ErrUnsupported) {
			p.tell()
		}
	}()
	if err := p.prepare(ctx); err != nil || p.empty != "" {
		return err
	}
	if err := p.chooseSummed(ctx); err != nil {
		return err
	}
	if !handDown && !slices.ContainsFunc(p.order, func(m *relation) bool { return m.summed }) {
		return errors.ErrUnsupported
	}
	line, err := p.pipeline(ctx, p.facts(), p.arrange())
	if err != nil {
		return err
	}
	folded := make([]*foldedBatch, p.workers())
	visitor := line.visitor(ctx, p.workers(), func(worker int, b *batch) error {
		if folded[worker] == nil {
			folded[worker] = p.newFoldedBatch(b)
		}
		if err := folded[worker].weigh(); err != nil {
			return err
		}
		return b.guard.Visit(visit, worker, folded[worker], request.Skip)
	})
	if handDown {
		err = p.facts().Source.(formula.Folder).Fold(ctx, p.factsRequest(), p.handed, visitor)
	} else {
		err = p.stream(ctx, visitor)
	}
	for _, a := range p.partials {
		if a.input != nil {
			err = a.input.Check(err)
		}
	}
	return err
}

// planFold is plan with partials. If they are handed down, the facts add up those
// that are theirs alone.
func (j *joined) planFold(ctx context.Context, request source.Request, aggregates []formula.Aggregate, handDown bool) (*plan, error) {
	var columns []string
	for _, a := range aggregates {
		columns = slices.Concat(columns, a.Value.Columns(), a.Where.Columns())
	}
	p, err := j.plan(ctx, request, columns...)
	if err != nil {
		return nil, err
	}
	if handDown {
		p.handed = []formula.Aggregate{{Func: formula.Count}}
	}
	// Partials get needs of their own, so that those of the request stay as they are.
	extended := source.Request{Needs: make([]source.Need, len(request.Needs))}
	p.partials = make([]partial, len(aggregates))
	for _, counts := range []bool{false, true} { // a count reads a column as numbers if a sum has asked for them
		for i, a := range aggregates {
			if (a.Func == formula.Count) != counts {
				continue
			}
			if p.partials[i], err = p.newPartial(a, &extended); err != nil {
				return nil, err
			}
		}
	}
	return p, p.serve(extended.Needs[len(request.Needs):])
}

func (p *plan) newPartial(aggregate formula.Aggregate, extended *source.Request) (a partial, err error) {
	a.Aggregate = aggregate
	plain := map[string]*formula.Node{}
	for _, name := range slices.Concat(a.Value.Columns(), a.Where.Columns()) {
		owner, column, err := p.relations.find(name)
		if err != nil {
			return a, err
		}
		if plain[name] = formula.Column(column); !slices.Contains(a.owners, owner) {
			a.owners = append(a.owners, owner)
		}
	}
	switch {
	case a.isPlainCount():
	case p.handed != nil && slices.Equal(a.owners, relations{p.facts()}):
		rename := func(name string) *formula.Node { return plain[name] }
		aggregate.Value, aggregate.Where = a.Value.Replace(rename), a.Where.Replace(rename)
		a.offset, p.handed = len(p.handed), append(p.handed, aggregate)
	default:
		a.input, err = a.Compile(extended)
	}
	return a, err
}

// A foldedBatch has the partials as further needs.
type foldedBatch struct {
	*batch
	needs   int
	weigher *weigher
	totals  *totals
	pickers []sourcekit.Picker
}

func (p *plan) newFoldedBatch(b *batch) *foldedBatch {
	return &foldedBatch{b, len(p.request.Needs), p.newWeigher(b), p.newTotals(), make([]sourcekit.Picker, len(p.partials))}
}

func (f *foldedBatch) weigh() error {
	f.totals.reset(f.Len())
	return f.weigher.addTo(f.totals, cube.Sequence(f.Len()))
}

func (f *foldedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	i := need - f.needs
	if i < 0 {
		return f.batch.Numbers(need, rows)
	}
	values := f.totals.values[i]
	if values == nil {
		values = &f.totals.counts
	}
	numbers := f.pickers[i].Numbers(source.Numbers{Vector: values.Vector(), Faults: f.weigher.faults[i]}, rows)
	numbers.Unrounded = f.totals.unrounded(i, rows)
	return numbers
}
