package query

import (
	"context"
	"errors"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// recheck looks for listed values that have not occurred among the rows that the
// source skipped for another filter. Such a row may hold one, or its look-alike.
func (s *scan) recheck(ctx context.Context) error {
	for _, f := range s.feeds {
		for _, v := range f.sieves {
			for _, w := range v.watches {
				if len(v.where) < 2 || w.column == "" || w.isSettled() {
					continue
				}
				// Files that are read with a pipe cannot be looked at again.
				if err := s.show(ctx, w); err != nil && !errors.Is(err, sourcekit.ErrReadOnce) {
					return err
				}
			}
		}
	}
	return nil
}

// show reads a watch's column alone, and has it see each value.
func (s *scan) show(ctx context.Context, w *watch) error {
	request := source.Request{Workers: 1, Memory: s.options.Memory}
	need := request.Need(w.column, source.Text)
	if values := w.hints(); values != nil {
		request.Wanted = [][]source.Condition{{{Need: need, Values: values}}}
	}
	var seen source.Memo[bool]
	visit := func(_ int, batch source.Batch) error {
		source.RowFaults(batch, source.Rows{}) // the scan has judged them
		texts := batch.Texts(need, nil)
		known := seen.Table(texts.Dict, func(uint32) bool { return false })
		for _, code := range texts.Codes {
			if !known[code] {
				known[code] = true
				w.hasText(texts.Dict.Text(code))
			}
		}
		return nil
	}
	if folder, ok := s.facts.(Folder); ok {
		if err := folder.Fold(ctx, request, []formula.Aggregate{{Func: formula.Count}}, visit); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return s.facts.Scan(ctx, request, visit)
}
