package combine

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// ordered is a source in some of whose columns a value depends on the rows above it.
// So each file is read on one worker, and none of its rows may be skipped.
type ordered struct {
	source  source.Source
	columns []string
	// rewrite starts on a need for one of the columns, and may change the request for
	// its sake. It returns nil to leave the need as it is.
	rewrite func(request *source.Request, need int) rewriter
	// refusal is why the source cannot be read in this way, if it cannot.
	refusal func(source.Source) error
}

// A rewriter works out one need for all the rows of one batch after another.
type rewriter interface {
	// next is told whether the batch starts a file or a sheet.
	next(batch source.Batch, isFirst bool) rewritten
}

// rewritten has either texts or numbers.
type rewritten struct {
	texts   source.Texts
	numbers source.Numbers
}

// around wraps each file of a list on its own, so that they can be read side by side.
func (o ordered) around(src source.Source) source.Source {
	if several, ok := src.(*concat); ok {
		return Concat(wrapEach(several.parts, o.around)...)
	}
	o.source = sourcekit.NotNil(src)
	return &o
}

func wrapEach(parts []source.Source, wrap func(source.Source) source.Source) (wrapped []source.Source) {
	for _, part := range parts {
		wrapped = append(wrapped, wrap(part))
	}
	return wrapped
}

func (o *ordered) Size() int64  { return ability.Size(o.source) }
func (o *ordered) Serial() bool { return true }

func (o *ordered) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, o.source)
}

func (o *ordered) Origins(ctx context.Context, likely []string) ability.Origins {
	return ability.OriginsOf(ctx, o.source, slices.Concat(likely, o.columns))
}

func (o *ordered) Columns(ctx context.Context, likely []string) ([]string, error) {
	return o.source.Columns(ctx, slices.Concat(likely, o.columns))
}

// Headings implements [sheet.Stacked].
func (o *ordered) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	return sheet.HeadingsOf(ctx, o.source, slices.Concat(likely, o.columns))
}

// Sheets implements [sheet.Book].
func (o *ordered) Sheets(ctx context.Context, required []string, request source.Request) ([]source.Source, error) {
	sheets, err := sheet.SheetsOf(ctx, o.source, slices.Concat(required, o.columns), request)
	return wrapEach(sheets, o.around), err
}

func (o *ordered) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return o.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (o *ordered) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	if o.refusal != nil {
		if err := o.refusal(o.source); err != nil {
			return err
		}
	}
	inner := sourcekit.WithNeeds(request, slices.Clone(request.Needs))
	inner.Workers = 1
	b := &orderedBatch{needs: make([]orderedColumn, len(request.Needs))}
	for i, need := range request.Needs {
		if _, err := source.Find(o.columns, need.Column); err == nil {
			b.needs[i].rewriter = o.rewrite(&inner, i)
		}
	}
	for _, column := range o.columns { // a slip in its name must not go unnoticed
		inner.Needs = append(inner.Needs, source.Need{Column: column})
	}
	return ability.ScanReusing(ctx, o.source, inner, caches, func(worker int, batch source.Batch) error {
		if batch.Len() == 0 {
			return nil
		}
		b.enter(batch)
		return visit(worker, b)
	})
}

type orderedBatch struct {
	source.Batch
	needs []orderedColumn
	// file is that of the batch before.
	file string
}

type orderedColumn struct {
	rewriter rewriter // nil for a need that stays as it is
	rewritten
	picker sourcekit.Picker
}

// enter works out all that is rewritten, since later batches depend on it even if nobody asks.
func (b *orderedBatch) enter(batch source.Batch) {
	file := batch.Place(0).File
	for i := range b.needs {
		if c := &b.needs[i]; c.rewriter != nil {
			c.rewritten = c.rewriter.next(batch, b.Batch == nil || file != b.file)
		}
	}
	b.Batch = batch
	b.file = file
}

func (b *orderedBatch) Texts(need int, rows source.Rows) source.Texts {
	if c := &b.needs[need]; c.rewriter != nil {
		return c.picker.Texts(c.texts, rows)
	}
	return b.Batch.Texts(need, rows)
}

func (b *orderedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	if c := &b.needs[need]; c.rewriter != nil {
		return c.picker.Numbers(c.numbers, rows)
	}
	return b.Batch.Numbers(need, rows)
}

func (b *orderedBatch) Integers(need int, rows source.Rows) ([]int64, bool) {
	if b.needs[need].rewriter != nil {
		return nil, false
	}
	return b.Batch.Integers(need, rows)
}

func (b *orderedBatch) Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	return b.needs[need].rewriter == nil && ability.Sift(b.Batch, need, accept, mask)
}

func (b *orderedBatch) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	if b.needs[need].rewriter != nil {
		return dictionary.Keys{}, false
	}
	return ability.Spell(b.Batch, need, rows)
}

func (b *orderedBatch) Words(need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	if b.needs[need].rewriter != nil {
		return nil, false, false
	}
	return ability.Words(b.Batch, need, rows)
}

func (b *orderedBatch) Missing() []string        { return ability.Missing(b.Batch) }
func (b *orderedBatch) Defer() *ability.Deferred { return ability.Defer(b.Batch) }

func (b *orderedBatch) Faults(rows source.Rows) []source.Fault {
	return source.RowFaults(b.Batch, rows)
}
