package join

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// load gives the members their tables, within the memory that the request allows.
func (p *plan) load(ctx context.Context) error {
	facts := p.facts()
	l := loader{workers: p.workers(), lenient: p.request.Skip != nil, glossary: p.request.Glossary, maxBytes: p.request.Memory}
	if l.maxRows = facts.shelf.factsLimit(); l.maxRows > 0 {
		l.asFacts = true
		if err := p.loadShelf(ctx, facts.shelf, p.members, l); err != nil && !errors.Is(err, errTooLarge) {
			return err
		}
	}
	l.asFacts, l.maxRows = false, maxRows
	for _, m := range p.members[1:] {
		if m.table != nil {
			continue
		}
		if p.request.Memory > 0 {
			l.maxBytes = max(p.request.Memory-p.held, 1)
		}
		switch err := p.loadShelf(ctx, m.shelf, p.members[1:], l); {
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

// reserveHashTables looks at the keys only where memory is short.
func (p *plan) reserveHashTables() error {
	var keys []ref
	worst := p.held
	for _, m := range p.members[1:] {
		for _, key := range m.lookupKey() {
			if !slices.ContainsFunc(keys, func(r ref) bool { return r.column() == key.column() }) {
				keys, worst = append(keys, key), worst+hashBytes*int64(m.table.rows)
			}
		}
	}
	if p.request.Memory == 0 || worst <= p.request.Memory {
		return nil
	}
	for _, key := range keys {
		if _, dense := measure(key.column().keys); !dense {
			if p.held += hashBytes * int64(key.member.table.rows); p.held > p.request.Memory {
				return p.tooLarge(key.member)
			}
		}
	}
	return nil
}

func (p *plan) tooLarge(m *member) error {
	if p.request.Memory == 0 {
		return m.errorf("it has more than %d rows; make the largest table the facts", maxRows)
	}
	return m.errorf("it does not fit the %.1f MiB that joined tables may take, at up to %d rows each; "+
		"raise --memory, or make the largest table the facts", float64(p.request.Memory)/(1<<20), maxRows)
}

// loadShelf loads one source for all the candidates that use it.
func (p *plan) loadShelf(ctx context.Context, s *shelf, candidates members, l loader) error {
	users := slices.DeleteFunc(slices.Clone(candidates), func(m *member) bool { return m.shelf != s })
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
