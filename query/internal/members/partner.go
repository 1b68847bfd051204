package members

import (
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A PartnerKey folds facts by their other party. Its id is [Outsider], or else 1 more
// than the code that the partner's own facts of that date have.
type PartnerKey struct {
	// of is the dimension, but over the partner's column.
	of Dimension
}

// Outsider is the id of a fact without a partner among the members.
const Outsider = 0

func (d *Dimension) preparePartner() {
	if d.Partner != "" {
		d.Partners = &PartnerKey{of: *d}
		d.Partners.of.Spec.Columns = []string{d.Partner}
	}
}

// Columns implements [pass.Key].
func (k *PartnerKey) Columns() []string { return k.of.Columns() }

// Start implements [pass.Key].
func (k *PartnerKey) Start(p *pass.Pass) (pass.KeyReader, error) {
	need := p.Request.Need(k.of.Partner, source.Text)
	return &partnerReader{Dimension: &k.of, need: need, dater: k.of.newDater(p), workers: make([]partnerWorker, p.Workers())}, nil
}

type partnerReader struct {
	*Dimension
	need    int
	dater   *dater // nil unless the links are dated
	workers []partnerWorker
}

type partnerWorker struct {
	parties source.Memo[party]
	ids     []uint32
}

type party struct {
	id  uint32
	err error
}

func (r *partnerReader) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, omits bool) {
	w, texts := &r.workers[c.Worker], c.Batch.Texts(r.need, rows)
	parties := w.parties.Table(texts.Dict, func(code uint32) party {
		if err := texts.Dict.Fault(code); err != nil {
			return party{Outsider, err}
		}
		return r.partyNamed(texts.Dict.Text(code))
	})
	var days []calendar.Day
	var dates source.Texts
	if r.dater != nil {
		dates, days = r.dater.read(c, rows, r.Dimension)
	}
	w.ids = mem.Sized(w.ids, len(texts.Codes))
	for i, code := range texts.Codes {
		p := parties[code]
		if p.err != nil {
			c.Refuse(source.Fault{Row: sourcekit.RowAt(rows, i), Err: p.err})
		}
		if p.id != Outsider && days != nil && days[dates.Codes[i]] != undated {
			p.id = r.declared.StretchOn(p.id-1, days[dates.Codes[i]]).Code + 1
		}
		w.ids[i] = p.id
	}
	return w.ids, false
}

func (r *partnerReader) partyNamed(name string) party {
	if name == "" {
		return party{id: Outsider}
	}
	m, err := r.matchDeclared(name)
	switch {
	case err != nil && len(r.declared.Match(name, r.MatchLabel)) == 0:
		fault := r.fault(name, "is no member of "+r.Name, "")
		fault.Advice = func() string {
			return r.suggest(name) + "; leave an outsider's name empty, or say unknown: keep to take each such partner for one"
		}
		return party{Outsider, fault}
	case m.noID != 0 || r.declared.ID(m.Code) == graph.Unknown:
		return party{Outsider, err}
	}
	return party{id: m.Code + 1}
}

func (r *partnerReader) Finish() {}
