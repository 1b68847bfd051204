package pass

import (
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// Problems decides what bad input does to a run. It ends the run, unless someone
// collects the problems, as marrow check does.
type Problems struct {
	// Collect may be nil. It is called once at a time.
	Collect func(*source.Error)

	lock sync.Mutex
}

// WantsAll reports whether it is worth finding more problems than the first.
func (p *Problems) WantsAll() bool { return p.Collect != nil }

// Tolerate returns the error, unless it is bad input and was collected.
func (p *Problems) Tolerate(err error) error {
	problem, ok := errors.AsType[*source.Error](err)
	if !ok || p.Collect == nil {
		return err
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.Collect(problem)
	return nil
}

// TolerateAll is [Problems.Tolerate] for several problems, the earliest first.
func (p *Problems) TolerateAll(problems []*source.Error) error {
	slices.SortStableFunc(problems, func(a, b *source.Error) int { return a.Place.Compare(b.Place) })
	for _, problem := range problems {
		if err := p.Tolerate(problem); err != nil {
			return err
		}
	}
	return nil
}
