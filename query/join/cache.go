package join

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/source"
)

// A Cache lets joins over the same sources share the columns that they load,
// with their indexes and statistics. It never forgets, so make one for each job.
// The zero value is ready to use, from any number of goroutines.
type Cache struct {
	lock    sync.Mutex
	stores  map[source.Source]*store
	lexicon lexicon.Table
}

// A store holds what is known of one source.
type store struct {
	source  source.Source
	lexicon *lexicon.Table

	lock            sync.Mutex
	asFacts, asJoin int
	names           []string
	// expected are needs that the next reading of the source should meet too.
	expected []source.Need
	// streams is set once the source has proved too large to keep as facts.
	streams bool

	// reading is held by whoever uses the fields below. It is a channel, so that
	// the wait for it can be cancelled.
	reading chan struct{}
	table   *table
	columns map[source.Need]*column
	// glossary is set if computed columns took the meaning of their conditions from it.
	glossary formula.Glossary
}

func (c *Cache) storeOf(src source.Source, asFacts bool) *store {
	c.lock.Lock()
	defer c.lock.Unlock()
	s := c.stores[src]
	if s == nil {
		if c.stores == nil {
			c.stores = map[source.Source]*store{}
		}
		s = &store{source: src, lexicon: &c.lexicon, reading: make(chan struct{}, 1)}
		c.stores[src] = s
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if asFacts {
		s.asFacts++
	} else {
		s.asJoin++
	}
	return s
}

// header returns the source's columns, of which the certain ones must be some.
func (s *store) header(ctx context.Context, certain, possible []string) ([]string, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	lacks := func(name string) bool {
		_, err := source.Find(s.names, name)
		return err != nil
	}
	if s.names == nil || slices.ContainsFunc(certain, lacks) {
		names, err := s.source.Columns(ctx, slices.Concat(certain, possible))
		if err != nil {
			return nil, err
		}
		s.names = names
	}
	return s.names, nil
}

// expect has the next reading of the source meet these needs as well.
func (s *store) expect(needs []source.Need) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.expected = union(s.expected, needs)
}

// smallFacts is how many rows facts may have to be kept for several joins.
const smallFacts = 1 << 18

// factsLimit is how many rows are worth loading in place of streaming them, if any.
func (s *store) factsLimit() int {
	s.lock.Lock()
	defer s.lock.Unlock()
	switch {
	case s.streams || isRemote(s.source):
		return 0
	case s.asJoin > 0:
		return maxRows
	case s.asFacts > 1:
		return smallFacts
	}
	return 0
}

// load returns the columns for the needs. It reads those that it does not have.
func (s *store) load(ctx context.Context, needs []source.Need, l loader) (*table, []*column, error) {
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if s.table != nil && !l.lenient {
		if err := s.table.remarks.firstSkipped(); err != nil {
			return nil, nil, err
		}
	}
	if s.table != nil && l.asFacts && !s.table.forFacts {
		s.table = nil
	}
	if s.glossary != nil && !formula.SameRun(s.glossary, l.glossary) {
		s.table, s.glossary = nil, nil
	}
	if s.table == nil || len(s.missing(needs)) > 0 {
		if err := s.fill(ctx, needs, l); err != nil {
			return nil, nil, err
		}
	}
	columns := make([]*column, len(needs))
	for i, need := range needs {
		columns[i] = s.columns[need]
	}
	return s.table, columns, nil
}

// fill reads the needs, and those that are expected if they fit as well.
func (s *store) fill(ctx context.Context, needs []source.Need, l loader) error {
	s.lock.Lock()
	all, streams := union(slices.Clone(needs), s.expected), s.streams
	s.expected, l.lexicon, l.forFacts = nil, s.lexicon, s.asFacts > 0
	s.lock.Unlock()
	if l.asFacts && streams {
		return errTooLarge
	}
	err := s.read(ctx, all, l)
	switch {
	case !errors.Is(err, errTooLarge):
	case l.asFacts:
		s.lock.Lock()
		defer s.lock.Unlock()
		s.streams = true
	case len(all) > len(needs):
		return s.read(ctx, needs, l)
	}
	return err
}

var errChanged = errors.New("it changed while it was being read; run the job again")

func (s *store) read(ctx context.Context, needs []source.Need, l loader) error {
	// A server may give its rows in another order each time, so the columns of
	// two readings cannot be put side by side.
	adding := s.table != nil && !isRemote(s.source)
	if adding {
		needs, l.forFacts = s.missing(needs), false
	}
	if glossary, ok := l.glossary.(formula.Glossary); ok {
		l.glossary = storeGlossary{glossary, s}
	}
	table, columns, err := l.load(ctx, s.source, needs)
	switch {
	case err != nil:
		return err
	case !adding:
		s.table, s.columns = table, map[source.Need]*column{}
	case table.rows != s.table.rows:
		return errChanged
	}
	for i, need := range needs {
		s.columns[need] = columns[i]
	}
	return nil
}

// A storeGlossary notes that a store's columns depend on the query. Under another's
// dimensions, if(account = 'Revenue', 1, 0) may have other values.
type storeGlossary struct {
	formula.Glossary
	store *store
}

func (g storeGlossary) Define(column formula.Definition, n *formula.Node, scope formula.Scope) (*formula.Node, error) {
	if n.Comparisons() != nil {
		g.store.lock.Lock()
		g.store.glossary = g.Glossary
		g.store.lock.Unlock()
	}
	return g.Glossary.Define(column, n, scope)
}

func (s *store) missing(needs []source.Need) []source.Need {
	return slices.DeleteFunc(slices.Clone(needs), func(need source.Need) bool { return s.columns[need] != nil })
}

func union(needs, more []source.Need) []source.Need {
	for _, need := range more {
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return needs
}
