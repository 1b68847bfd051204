package protect

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
)

// A secret is a dimension of which the reader must not be sure that all of a group are in one leaf.
type secret struct {
	*members.Dimension
	// filters has, by table, those on this dimension.
	filters map[int]*where.Set
	origins ability.Origins
}

func (s *secret) reads(column string) bool { return isAmong(s.Columns(), column) }

func isAmong(columns []string, column string) bool {
	return slices.ContainsFunc(columns, func(own string) bool { return sourcekit.SameColumn(own, column) })
}

// feeds reports whether some columns are the dimension's, or are worked out or looked up from those.
func (s *secret) feeds(columns []string) bool {
	reached := slices.Clone(columns)
	for i := 0; i < len(reached); i++ {
		origin := s.origins.Of(reached[i])
		for _, column := range slices.Concat(origin.From, origin.Key) {
			if !slices.Contains(reached, column) {
				reached = append(reached, column)
			}
		}
	}
	return slices.ContainsFunc(reached, func(column string) bool { return column == s.Name || s.reads(column) })
}

// follows reports whether a column is worked out or looked up from some others alone, as a
// band is from the age. Those on the path wait for the answer.
func (s *secret) follows(column string, others, path []string) bool {
	if isAmong(others, column) {
		return true
	}
	from := s.origins.Of(column).From
	return len(from) > 0 && !slices.Contains(path, column) &&
		!slices.ContainsFunc(from, func(input string) bool { return !s.follows(input, others, append(path, column)) })
}

// isToldBy reports whether cutting the facts by some columns would tell the leaves apart.
func (s *secret) isToldBy(columns []string) bool {
	return s.feeds(columns) || slices.ContainsFunc(s.Columns(), func(own string) bool { return s.follows(own, columns, nil) })
}

func (s *secret) isSubjectOf(f where.Filter) bool { return f.Name == s.Name || s.reads(f.Name) }

// prepareSecrets finds the secret dimensions, and the filters on them.
func (p *Plan) prepareSecrets(ctx context.Context) error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.Secret))) {
		d, err := p.scan.Dimension(name, p.At)
		if err != nil {
			return err
		}
		s := &secret{d, map[int]*where.Set{}, ability.OriginsOf(ctx, p.scan.Facts, p.likelyColumns())}
		for i, t := range p.tables {
			if err := s.admit(t); err != nil {
				return t.Fail(err)
			}
			own := t.Feed.Filters[0].Only(s.isSubjectOf)
			if len(own.Filters) > 0 {
				s.filters[i] = own
			}
		}
		if len(s.filters) == 0 && !slices.ContainsFunc(p.tables, s.isShownBy) {
			return p.At.Errorf("secret names %s, but no table has that in its by or where", text.Quote(name))
		}
		p.secrets = append(p.secrets, s)
	}
	return nil
}

// likelyColumns lists names by which a source finds its header.
func (p *Plan) likelyColumns() (names []string) {
	for _, d := range p.scan.Dimensions {
		names = append(names, d.Columns()...)
	}
	return names
}

func (s *secret) isShownBy(t Table) bool { return slices.Contains(t.DimensionNames(), s.Name) }

// admit refuses the other ways to tell the leaves apart, since no empty cell of theirs could be hidden.
func (s *secret) admit(t Table) error {
	for _, k := range t.Keys() {
		if d := k.(*members.Dimension); d != s.Dimension && s.isToldBy(d.Columns()) {
			return fmt.Errorf("dimension %s reads a column of the secret dimension %s, and would give it away; use %[2]s", d.Name, s.Name)
		}
	}
	for _, f := range t.Where {
		if !s.isSubjectOf(f) && s.isToldBy(t.Scan.ColumnsOf(f.Name)) {
			return fmt.Errorf("the filter on %s reads a column of the secret dimension %s, and would give it away; filter on %[2]s", f.Name, s.Name)
		}
	}
	for _, a := range t.Formulas.Aggregates {
		tested := slices.ContainsFunc(a.Where.Columns(), func(name string) bool { return s.isToldBy(t.Scan.ColumnsOf(name)) })
		if tested || s.feeds(a.Value.Columns()) {
			return fmt.Errorf("%v reads the secret dimension %s, and would give it away; put that in the table's by or where", a, s.Name)
		}
	}
	return nil
}

// openFilters returns a table's filters without those on secret dimensions, since a group is all the facts that pass these.
func (p *Plan) openFilters(table int) *where.Set {
	all := p.tables[table].Feed.Filters[0]
	if !slices.ContainsFunc(p.secrets, func(s *secret) bool { return s.filters[table] != nil }) {
		return all
	}
	return all.Only(func(f where.Filter) bool {
		return !slices.ContainsFunc(p.secrets, func(s *secret) bool { return s.isSubjectOf(f) })
	})
}

// addSecrets completes a study. A table that filters on a secret dimension is a slice of
// one that shows it, so that one is protected too.
func (r *Run) addSecrets(study *disclosure.Study, dimensions []*members.Dimension) error {
	wholes := map[int]disclosure.Table{}
	for _, s := range r.secrets {
		made := disclosure.Secret{Dimension: slices.Index(dimensions, s.Dimension), Passes: map[int][]bool{}}
		if err := s.checkLeaves(study.Dimensions[made.Dimension].Graph); err != nil {
			return r.At.Errorf("%w", err)
		}
		for _, i := range slices.Sorted(maps.Keys(s.filters)) {
			condition := slices.Index(r.joint.keys, pass.Key(s.filters[i]))
			passes, err := s.outcomes(s.filters[i], &study.Dimensions[made.Dimension], study.Conditions[condition])
			if err != nil {
				return r.tables[i].Fail(err)
			}
			made.Passes[condition] = passes
			whole, known := wholes[i]
			if !known {
				whole = study.Tables[i]
				whole.Withheld, whole.Targets = true, nil
			}
			if !s.isShownBy(r.tables[i]) {
				whole.By = append(slices.Clip(whole.By), disclosure.Axis{Dimension: made.Dimension})
			}
			wholes[i] = whole
			study.Tables[i].Conditions = append(slices.Clip(study.Tables[i].Conditions), condition)
		}
		study.Secrets = append(study.Secrets, made)
	}
	for _, i := range slices.Sorted(maps.Keys(wholes)) {
		study.Tables = append(study.Tables, wholes[i])
	}
	return nil
}

// checkLeaves refuses a dimension in which the facts leave no other leaf that a group might be in.
func (s *secret) checkLeaves(g *graph.Graph) error {
	if s.IsDeclared() {
		return nil
	}
	var leaves []string
	for member := uint32(1); int(member) < g.Len() && len(leaves) < 2; member++ {
		if g.IsLeaf(member) {
			leaves = append(leaves, g.ID(member))
		}
	}
	if len(leaves) == 1 {
		return fmt.Errorf("the secret dimension %s has only the leaf %s, which tells that all the facts are in it; declare its hierarchy, with the other leaves", s.Name, text.Quote(leaves[0]))
	}
	return nil
}

// outcomes says which leaves pass some filters. The facts tell, and for a leaf without any, the members that the filters name.
func (s *secret) outcomes(set *where.Set, d *disclosure.Dimension, passed []uint32) ([]bool, error) {
	passes, met := make([]bool, d.Graph.Len()), make([]bool, d.Graph.Len())
	for fact, member := range d.Codes {
		if met[member] && passes[member] != (passed[fact] == 1) {
			return nil, fmt.Errorf("where cuts through %s of the secret dimension %s; filter by whole members", text.Quote(d.Graph.ID(member)), s.Name)
		}
		passes[member], met[member] = passed[fact] == 1, true
	}
	for leaf := range uint32(len(passes)) {
		if met[leaf] || !d.Graph.IsLeaf(leaf) {
			continue
		}
		over, err := d.Graph.Over(leaf, nil)
		if err != nil {
			return nil, err
		}
		passes[leaf] = !slices.ContainsFunc(set.Filters, func(f where.Filter) bool {
			return f.Not == slices.ContainsFunc(over, func(e graph.Edge) bool {
				return slices.Contains(f.Values, d.Graph.ID(e.Member)) || slices.Contains(f.Values, d.Graph.Label(e.Member))
			})
		})
	}
	return passes, nil
}

// writeEmptyLeaves has the tables write the empty cells of their groups too, which else would show by their absence.
func (r *Run) writeEmptyLeaves(ctx context.Context, report *disclosure.Report) error {
	for i, t := range r.Tables {
		concerned := slices.ContainsFunc(r.secrets, func(s *secret) bool { return s.isShownBy(r.tables[i]) || s.filters[i] != nil })
		if !concerned || !r.tables[i].isPublic() || t.Empty || t.Cells() != nil || len(t.By) == 0 {
			continue
		}
		var rows [][]uint32
		report.Rows(i, func(members []uint32) { rows = append(rows, members) })
		filled, err := t.Rollup().Result(ctx)
		if err != nil {
			return err
		}
		err = filled.Each(ctx, func(block *result.Block) error {
			for row := range block.Len {
				rows = append(rows, membersAt(block, row))
			}
			return nil
		})
		if err != nil {
			return err
		}
		slices.SortFunc(rows, slices.Compare)
		t.WriteOnly(slices.CompactFunc(rows, slices.Equal))
	}
	return nil
}

func membersAt(block *result.Block, row int) (members []uint32) {
	for _, column := range block.Members {
		members = append(members, column[row])
	}
	return members
}
