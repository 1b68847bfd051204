package join

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// load gives the relations their tables, within the memory that the request allows.
func (p *plan) load(ctx context.Context) error {
	facts := p.facts()
	l := loader{workers: p.workers(), lenient: p.request.Skip != nil, glossary: p.request.Glossary, maxBytes: p.request.Memory}
	l.summed = p.request.Summed
	if l.maxRows = facts.store.factsLimit(); l.maxRows > 0 {
		l.asFacts = true
		if err := p.loadStore(ctx, facts.store, p.relations, l); err != nil && !errors.Is(err, errTooLarge) {
			return err
		}
	}
	l.asFacts, l.maxRows = false, maxRows
	for _, m := range p.relations[1:] {
		if m.table != nil {
			continue
		}
		if p.request.Memory > 0 {
			l.maxBytes = max(p.request.Memory-p.held, 1)
		}
		switch err := p.loadStore(ctx, m.store, p.relations[1:], l); {
		case errors.Is(err, errTooLarge):
			return p.tooLarge(m)
		case errors.Is(err, errChanged):
			return m.errorf("%w", err)
		case err != nil:
			return err
		}
	}
	return p.reserveHashTables()
}

// reserveHashTables counts what keys take that are not dense.
func (p *plan) reserveHashTables() error {
	const slotBytes = 16 // in the table, and in the steps that have a position for each
	var counted []*index
	for _, m := range p.relations[1:] {
		for _, key := range m.lookupKey() {
			if x := key.column().keys; !slices.Contains(counted, x) {
				counted = append(counted, x)
				p.held += slotBytes * int64(len(x.hash))
			}
			if p.held > p.request.Memory && p.request.Memory > 0 {
				return p.tooLarge(m)
			}
		}
	}
	return nil
}

func (p *plan) tooLarge(m *relation) error {
	if p.request.Memory == 0 {
		return m.errorf("it has more than %d rows; make the largest table the facts", maxRows)
	}
	return m.errorf("it does not fit the %.1f MiB that joined tables may take, at up to %d rows each; "+
		"raise --memory, or make the largest table the facts", float64(p.request.Memory)/(1<<20), maxRows)
}

// loadStore loads one source for all the candidates that use it.
func (p *plan) loadStore(ctx context.Context, s *store, candidates relations, l loader) error {
	users := slices.DeleteFunc(slices.Clone(candidates), func(m *relation) bool { return m.store != s })
	var needs []source.Need
	for _, m := range users {
		needs = union(needs, m.needs)
	}
	table, columns, err := s.load(ctx, needs, l)
	if err != nil {
		return err
	}
	size := tableBytes(table.rows, len(needs))
	if l.maxBytes > 0 && size > l.maxBytes { // another join had loaded it
		return errTooLarge
	}
	p.held += size
	p.problems = append(p.problems, table.remarks.skipped...)
	for _, m := range users {
		m.table = table
		for _, need := range m.needs {
			m.columns = append(m.columns, columns[slices.Index(needs, need)])
		}
	}
	return nil
}
