package where

import (
	"context"
	"errors"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// Apply returns a source whose computed columns use the glossary, outside any query.
func (g *Glossary) Apply(facts source.Source) source.Source { return &glossed{facts, g} }

type glossed struct {
	source.Source
	glossary *Glossary
}

func (s *glossed) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	if request.Glossary != nil { // a query is asking, and has its own
		return s.Source.Scan(ctx, request, visit)
	}
	watcher, err := s.glossary.Start(pass.New(request.Workers, &pass.Problems{}))
	if err != nil {
		return err
	}
	request.Glossary = watcher
	if err := s.Source.Scan(ctx, request, visit); err != nil {
		return err
	}
	return errors.Join(watcher.Errs()...)
}

// Floats implements [ability.Floater], which a copy needs.
func (s *glossed) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, s.Source)
}
