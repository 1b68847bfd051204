package join

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// remarks are what a source told the hooks of its request while it was loaded. They
// are kept with the table, so that every scan hears them, and not just the first.
type remarks struct {
	lock sync.Mutex
	// skipped are the rows that were too malformed to load.
	skipped   []source.Error
	signs     []source.Sign
	unmatched int
	leftOut   sourcekit.Omissions
}

// listen sets the hooks of a request. Unless it is lenient, a malformed row fails it.
func (r *remarks) listen(request *source.Request, lenient bool) {
	if lenient {
		request.Skip = func(problem *source.Error) {
			r.lock.Lock()
			defer r.lock.Unlock()
			r.skipped = append(r.skipped, *problem)
		}
	}
	request.Unmatched = func(facts int) {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.unmatched += facts
	}
	request.LeftOut = r.leftOut.Note
	request.Currency = func(sign source.Sign) {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.signs = append(r.signs, sign)
	}
}

// firstSkipped returns the error that a strict reading would have met, if any.
func (r *remarks) firstSkipped() error {
	if len(r.skipped) == 0 {
		return nil
	}
	return new(slices.MinFunc(r.skipped, func(a, b source.Error) int { return a.Place.Compare(b.Place) }))
}

// tell passes on what was found while the plan was prepared. A fold that declines
// keeps quiet, since the scan that follows it finds the same.
func (p *plan) tell() {
	for _, problem := range p.problems {
		p.request.Skip(&problem)
	}
	if facts := p.facts().table; facts != nil && facts.remarks.unmatched > 0 && p.request.Unmatched != nil {
		p.request.Unmatched(facts.remarks.unmatched)
	}
	if facts := p.facts().table; facts != nil {
		for _, omission := range facts.remarks.leftOut.List() {
			sourcekit.Omit(p.request, omission.Reason, omission.Rows)
		}
	}
	for _, m := range p.relations {
		if m.wanted != nil && p.request.Skipped != nil {
			p.request.Skipped()
		}
		for _, c := range m.columns {
			for _, sign := range c.signs {
				p.tellCurrency(m, sign)
			}
		}
	}
}

// tellCurrency passes a sign on under the name by which its column was asked for.
func (p *plan) tellCurrency(m *relation, sign source.Sign) {
	if p.request.Currency == nil {
		return
	}
	for i, need := range p.request.Needs {
		if r := p.served[i]; r.relation == m && need.Kind == source.Number && text.Caseless(r.name()) == text.Caseless(sign.Column) {
			p.request.Currency(source.Sign{Column: need.Column, Symbol: sign.Symbol, Value: sign.Value, Place: sign.Place})
		}
	}
}
