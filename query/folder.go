package query

import (
	"context"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A Folder is a source that can add facts up by itself, as a database or a join
// can, and so deliver far fewer rows.
type Folder interface {
	source.Source

	// Fold is like Scan, but a row of a batch stands for any number of facts that
	// agree in all the request's needs. After those needs come the partials, as
	// numbers: partial i is need len(request.Needs)+i. A value that cannot be read
	// is a fault in the row that stands for its fact.
	//
	// Each partial is a sum, a count, a minimum or a maximum, and the first counts
	// the facts. Before it visits anything, Fold may decline with
	// [errors.ErrUnsupported], and is then scanned.
	Fold(ctx context.Context, request source.Request, partials []formula.Aggregate, visit source.Visit) error

	// Explain describes, for people, how Fold would go about it.
	Explain(ctx context.Context, request source.Request, partials []formula.Aggregate) (string, error)
}

// An expectant source shares its reading with others, as the joins of one cache
// do, and reads less often if it hears of all the scans before the first.
type expectant interface {
	Expect(ctx context.Context, request source.Request, partials []formula.Aggregate) error
}

func (r *run) announce(ctx context.Context) {
	for _, s := range r.scans {
		if facts, ok := s.facts.(expectant); ok {
			request := s.fullRequest()
			_ = facts.Expect(ctx, request, s.partials(len(request.Needs))) // the scan meets the same error, in its turn
		}
	}
}
