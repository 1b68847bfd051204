package protect

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// A Run is a [Plan] whose facts are read.
type Run struct {
	*Plan
	// Scan is the plan's one scan, and Tables are its tables, bound and in order.
	Scan   *scan.Scan
	Tables []*table.Table

	pattern *disclosure.Pattern // nil until Protect, and if nothing is published
}

// Protect chooses the cells to hide.
func (r *Run) Protect(ctx context.Context) error {
	if r.joint == nil {
		return nil
	}
	report, err := r.report(ctx)
	if err != nil {
		return err
	}
	r.pattern = report.Pattern()
	return r.writeEmptyLeaves(ctx, report)
}

func (r *Run) placed(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil {
		return sourcekit.Placed(r.At, err)
	}
	return err
}

// decidedStudy returns the study with what is released and decided.
func (r *Run) decidedStudy(ctx context.Context) (*disclosure.Study, error) {
	study, err := r.study(ctx)
	for i := 0; err == nil && i < len(r.tables); i++ {
		made := &study.Tables[i]
		switch t := r.tables[i]; {
		case t.Released != nil:
			made.Released = true
			made.Decisions, err = r.readRelease(ctx, r.Tables[i], t.Released)
		case t.Decisions != nil:
			made.Decisions, err = readDecisions(ctx, r.Tables[i], t.Decisions)
		}
	}
	return study, err
}

// Untried counts the rows that Protect hid because it met a limit on its work.
func (r *Run) Untried() int {
	if r.pattern == nil {
		return 0
	}
	return r.pattern.Untried
}

// study loads the joint fold.
func (r *Run) study(ctx context.Context) (*disclosure.Study, error) {
	j := r.joint
	keys, values, err := j.load(ctx, r.Scan)
	if err != nil {
		return nil, err
	}
	study := &disclosure.Study{
		Rules: disclosure.RulesOf(r.Rules), Memory: r.Scan.Memory,
		Conditions: keys[:len(j.keys)], Contributors: keys[len(j.keys)], Combinations: j.combinations,
	}
	if j.sizes != nil {
		study.Sizes = slices.Clone(values[*j.sizes].Ints)
	}
	var columns [][]jointColumn
	for _, all := range j.columns {
		columns = append(columns, settled(all, values))
	}
	dimensions := j.dimensions()
	for _, d := range dimensions {
		study.Dimensions = append(study.Dimensions, disclosure.Dimension{
			Graph: d.Encoder(r.Scan.Pass).Axis().Graph, Codes: keys[slices.Index(j.keys, pass.Key(d))], Twins: twinsOf(d, dimensions),
		})
	}
	for _, m := range j.measures {
		amounts := disclosure.Amounts{Count: m.count, Plain: overlay(m.plain, values)}
		amounts.Grossed = amounts.Plain
		if m.grossed[0] != m.plain[0] {
			amounts.Grossed = overlay(m.grossed, values)
		}
		study.Measures = append(study.Measures, amounts)
	}
	for i, t := range r.Tables {
		made := describe(t, dimensions)
		made.Conditions = j.filters[i]
		made.Withheld = !r.tables[i].isPublic()
		for _, column := range columns[i] {
			made.Columns = append(made.Columns, column.Column)
		}
		study.Tables = append(study.Tables, made)
	}
	return study, r.addSecrets(study, dimensions)
}

type partialValues map[measure.Partial]*decimal.Vector

// settled returns a table's columns, each once, and without those that the facts show it not to give away.
func settled(columns []jointColumn, values partialValues) (kept []jointColumn) {
	for _, c := range columns {
		repeated := slices.ContainsFunc(kept, func(other jointColumn) bool {
			return other.Measure == c.Measure && other.Unweighted == c.Unweighted && slices.Equal(other.Conditions, c.Conditions)
		})
		if !repeated && (c.through == nil || slices.Equal(values[*c.through].Ints, values[c.plain].Ints)) {
			kept = append(kept, c)
		}
	}
	return kept
}

// dimensions lists those among the fold's keys, in the plan's order.
func (j *joint) dimensions() []*members.Dimension {
	return slices.DeleteFunc(slices.Clone(j.scan.Dimensions), func(d *members.Dimension) bool {
		return !slices.Contains(j.keys, pass.Key(d))
	})
}

// describe says which cells a table writes.
func describe(t *table.Table, dimensions []*members.Dimension) disclosure.Table {
	made := disclosure.Table{Name: t.Name, Targets: t.Cells(), StandsAt: map[int]uint32{}}
	for _, a := range t.Axes[:len(t.By)] {
		made.By = append(made.By, disclosure.Axis{Dimension: slices.Index(dimensions, a.Dimension), Graph: a.Graph, Recode: a.Recode, Wanted: a.Wanted})
	}
	for i, code := range t.StandsAt() {
		made.StandsAt[slices.Index(dimensions, t.Axes[len(t.By)+i].Dimension)] = code
	}
	return made
}

// twinsOf lists the other dimensions that read one of a dimension's columns.
func twinsOf(own *members.Dimension, dimensions []*members.Dimension) (twins []int) {
	isOwn := func(column string) bool { return isAmong(own.Columns(), column) }
	for i, d := range dimensions {
		if d != own && slices.ContainsFunc(d.Columns(), isOwn) {
			twins = append(twins, i)
		}
	}
	return twins
}

// load returns the fold as a column for each key and for each partial.
func (j *joint) load(ctx context.Context, s *scan.Scan) (keys [][]uint32, values partialValues, err error) {
	view := s.View(j.fold, j.fold.Keys, j.fold.Partials, func(k pass.Key) []uint32 {
		if d, ok := k.(*members.Dimension); ok {
			return d.Encoder(s.Pass).Axis().Codes()
		}
		return nil
	})
	keys = make([][]uint32, len(j.fold.Keys))
	states := view.Blank()
	var into []uint32
	err = view.Each(func(chunk *cube.Chunk) error {
		into = into[:0]
		for entry := range chunk.Rows {
			into = append(into, uint32(len(keys[0])+entry))
		}
		for i, codes := range chunk.Codes {
			keys[i] = append(keys[i], codes...)
		}
		for i, column := range states {
			column.Resize(len(keys[0]))
			column.Merge(into, chunk.States[i], chunk.Rows, nil)
		}
		return ctx.Err()
	})
	values = partialValues{}
	for i, p := range j.fold.Partials {
		values[p] = vectorOf(states[i])
	}
	return keys, values, err
}

func vectorOf(column cube.State) *decimal.Vector { return column.(*state.Numbers).Vector() }

// overlay returns, for each row, the value of whichever partial has one.
func overlay(partials []measure.Partial, values partialValues) *decimal.Vector {
	all := values[partials[0]]
	for _, p := range partials[1:] {
		more := values[p]
		for row := range all.Len() {
			if all.IsEmpty(row) || p.Op == state.Count && all.Ints[row] == 0 {
				all.SetFrom(row, more, row)
			}
		}
	}
	return all
}
