package formula

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// whereColumn is the computed column that holds a source's condition. As a column, it
// means what any other condition does, and has its texts watched for slips.
const whereColumn = "(where)"

const failsWhere = "by the source's where"

// Where returns the rows of a source for which a condition holds. At is where that
// was written. If src can fold its rows, it works the condition out as it does so.
func Where(src source.Source, condition string, at source.Place) (source.Source, error) {
	definition := Definition{Name: whereColumn, Formula: condition, At: at}
	parsed, err := Parse(condition)
	if err == nil {
		_, err = parsed.As(Condition)
	}
	if err != nil {
		return nil, definition.fail("column", err)
	}
	marked, err := Derive(src, []Definition{definition})
	if err != nil {
		return nil, err
	}
	if folder, ok := marked.(Folder); ok {
		return &filteredFolder{filtered{marked}, folder}, nil
	}
	return &filtered{marked}, nil
}

// filtered leaves out rows of a source that has the [whereColumn].
type filtered struct{ marked source.Source }

func (f *filtered) Size() int64  { return ability.Size(f.marked) }
func (f *filtered) Serial() bool { return ability.IsSerial(f.marked) }

func (f *filtered) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, f.marked)
}

func (f *filtered) Origins(ctx context.Context, likely []string) ability.Origins {
	return ability.OriginsOf(ctx, f.marked, likely)
}

func (f *filtered) Columns(ctx context.Context, likely []string) ([]string, error) {
	columns, err := f.marked.Columns(ctx, likely)
	return slices.DeleteFunc(columns, func(name string) bool { return name == whereColumn }), err
}

func (f *filtered) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return f.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (f *filtered) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	request.Needs = slices.Clone(request.Needs)
	passing, err := Aggregate{Func: Count, Where: Column(whereColumn)}.Compile(&request)
	if err != nil {
		return err
	}
	readers := make([]*Reader, max(1, request.Workers))
	subsets := make([]sourcekit.Subset, len(readers))
	return ability.ScanReusing(ctx, f.marked, request, caches, func(worker int, batch source.Batch) error {
		if readers[worker] == nil {
			readers[worker] = passing.NewReader()
		}
		counts := readers[worker].Numbers(batch, nil)
		subset := &subsets[worker]
		subset.Batch = batch
		failure := keepCounted(subset, counts, request.Skip)
		sourcekit.Omit(request, failsWhere, int64(batch.Len()-len(subset.Kept)-len(counts.Faults)))
		if err := subset.Visit(visit, worker); err != nil {
			return err
		}
		return failure
	})
}

// keepCounted keeps the rows whose count is above 0. A row in which the condition cannot
// be worked out goes to skip. Without that, only the rows before it are kept, since their
// errors come first, and its own is returned.
func keepCounted(subset *sourcekit.Subset, counts source.Numbers, skip func(*source.Error)) (failure error) {
	end := subset.Batch.Len()
	for _, fault := range counts.Faults {
		problem := sourcekit.Placed(subset.Batch.Place(fault.Row), fault.Err)
		if skip == nil {
			end = fault.Row
			failure = problem
			break
		}
		skip(problem)
	}
	subset.Kept = subset.Kept[:0]
	for row := range end {
		if countAt(counts, row) > 0 {
			subset.Kept = append(subset.Kept, uint32(row))
		}
	}
	return failure
}

// countAt is 0 for an empty row.
func countAt(counts source.Numbers, row int) int64 {
	if counts.Form == decimal.Narrow {
		return max(0, counts.Ints[row])
	}
	exact, _ := counts.Exact(row)
	count, _ := exact.Scaled(0)
	return count
}

// A filteredFolder adds its condition to that of each partial. So a server tests the
// facts, and yet can say how many fail.
type filteredFolder struct {
	filtered
	inner Folder
}

// conditioned puts a count of all the facts before the partials.
func conditioned(partials []Aggregate) []Aggregate {
	all := []Aggregate{{Func: Count}}
	for _, a := range partials {
		if a.Where == nil {
			a.Where = Column(whereColumn)
		} else {
			a.Where = apply(OpAnd, Column(whereColumn), a.Where)
		}
		all = append(all, a)
	}
	return all
}

func (f *filteredFolder) Fold(ctx context.Context, request source.Request, partials []Aggregate, visit source.Visit) error {
	if len(partials) == 0 {
		return f.Scan(ctx, request, visit)
	}
	first := len(request.Needs)
	subsets := make([]sourcekit.Subset, max(1, request.Workers))
	return f.inner.Fold(ctx, request, conditioned(partials), func(worker int, batch source.Batch) error {
		all := batch.Numbers(first, nil)
		passing := batch.Numbers(first+1, nil)
		var failing int64
		for row := range batch.Len() {
			failing += countAt(all, row) - countAt(passing, row)
		}
		sourcekit.Omit(request, failsWhere, failing)
		subset := &subsets[worker]
		subset.Batch = withoutNeed{batch, first}
		failure := keepCounted(subset, passing, request.Skip)
		if err := subset.Visit(visit, worker); err != nil {
			return err
		}
		return failure
	})
}

func (f *filteredFolder) Explain(ctx context.Context, request source.Request, partials []Aggregate) (string, error) {
	if len(partials) > 0 {
		partials = conditioned(partials)
	}
	return f.inner.Explain(ctx, request, partials)
}

// Expect implements [ability.Expecter].
func (f *filteredFolder) Expect(ctx context.Context, request source.Request, partials []Aggregate) {
	ability.Expect(ctx, f.inner, request, conditioned(partials))
}

// withoutNeed hides one of a folded batch's partials.
type withoutNeed struct {
	source.Batch
	hidden int
}

func (b withoutNeed) Numbers(need int, rows source.Rows) source.Numbers {
	if need >= b.hidden {
		need++
	}
	return b.Batch.Numbers(need, rows)
}

func (b withoutNeed) Faults(rows source.Rows) []source.Fault { return source.RowFaults(b.Batch, rows) }
