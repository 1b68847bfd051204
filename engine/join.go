package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
)

// Join is like [join.Cache.New]. But if the facts and all the tables are on one
// server, a fold of the result joins them there, unless one is chosen by its dates.
//
// The server is first asked whether any key is odd, repeats in a look-up, or finds
// no match where it must. If so the tables are joined locally after all, which
// trims such keys or reports them.
func Join(cache *join.Cache, facts source.Source, joins []join.Join) (source.Source, error) {
	local, err := cache.New(facts, joins)
	if err != nil {
		return nil, err
	}
	j := &joined{Folder: local.(query.Folder), joins: append([]join.Join{{Name: "facts", Source: facts}}, joins...)}
	for _, member := range j.joins {
		t, ok := member.Source.(*table)
		if j.tables = append(j.tables, t); !ok || t.server != j.tables[0].server || member.AsOf != (join.AsOf{}) {
			return local, nil
		}
	}
	return j, nil
}

// joined is a local join, whose fold the server can take over.
type joined struct {
	query.Folder
	// joins and tables start with the facts.
	joins  []join.Join
	tables []*table
}

// Origins implements [ability.Tracer].
func (j *joined) Origins(ctx context.Context, likely []string) ability.Origins {
	return ability.OriginsOf(ctx, j.Folder, likely)
}

// Floats implements [ability.Floater].
func (j *joined) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, j.Folder)
}

// errLocal says that the server cannot be trusted with a join.
var errLocal = errors.New("the join must be made locally")

func (j *joined) Fold(ctx context.Context, request source.Request, partials []formula.Aggregate, visit source.Visit) error {
	s, err := j.statement(ctx, request, partials)
	switch {
	case errors.Is(err, errLocal):
		return j.Folder.Fold(ctx, request, partials, visit)
	case err != nil:
		return err
	}
	return s.run(ctx, visit)
}

func (j *joined) Explain(ctx context.Context, request source.Request, partials []formula.Aggregate) (string, error) {
	if partials != nil {
		if s, err := j.statement(ctx, request, partials); err == nil {
			return s.explain(), nil
		} else if !errors.Is(err, errLocal) {
			return "", err
		}
	}
	return j.Folder.Explain(ctx, request, partials)
}

func (j *joined) statement(ctx context.Context, request source.Request, partials []formula.Aggregate) (*statement, error) {
	for _, t := range j.tables {
		if err := t.describe(ctx); err != nil {
			return nil, err
		}
	}
	from, doubts := j.tables[0].from+" AS t0", []string(nil)
	for i := 1; i < len(j.tables); i++ {
		step, err := j.step(i, from)
		if err != nil {
			return nil, err
		}
		from, doubts = step.from, union(doubts, step.doubts)
	}
	find := func(name string) (*field, error) {
		f, _, err := j.find(name)
		return f, err
	}
	s, err := newStatement(ctx, relation{j.tables[0], from, find}, request, partials)
	if err == nil && !s.grouped { // the inputs of several tables may be too many for one statement
		return nil, errLocal
	}
	for _, doubt := range doubts {
		if err == nil {
			err = j.tables[0].query(ctx, "SELECT '' FROM "+doubt+" LIMIT 1", func([][]byte) error { return errLocal })
		}
	}
	return s, err
}

// find returns a field, and the position of its table. A name that is wrong or
// ambiguous is left to the local join to explain.
func (j *joined) find(name string) (found *field, position int, err error) {
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		prefix := text.Caseless(text.Clean(name[:dot]))
		if i := slices.IndexFunc(j.joins, func(m join.Join) bool { return text.Caseless(m.Name) == prefix }); i >= 0 {
			if found, err = j.tables[i].field(i, name[dot+1:]); err != nil {
				return nil, 0, errLocal
			}
			return found, i, nil
		}
	}
	for i, t := range j.tables {
		if f, err := t.field(i, name); err == nil && found == nil {
			found, position = f, i
		} else if !errors.Is(err, source.ErrNoColumn) {
			return nil, 0, errLocal
		}
	}
	if found == nil {
		return nil, 0, errLocal
	}
	return found, position, nil
}

// A step joins one more table.
type step struct {
	from string
	// doubts are what follows FROM in statements that must give no row.
	doubts []string
	// equalities must all hold, and keys are the table's own sides of them.
	equalities, keys []string
}

func (j *joined) step(i int, before string) (*step, error) {
	st, member, table := &step{}, j.joins[i], fmt.Sprintf("%s AS t%d", j.tables[i].from, i)
	for _, equality := range member.On {
		if err := j.link(st, i, equality); err != nil {
			return nil, err
		}
	}
	on, keys := strings.Join(st.equalities, " AND "), strings.Join(st.keys, ", ")
	if !member.Many {
		given := strings.Join(st.keys, " IS NOT NULL AND ") + " IS NOT NULL"
		st.doubts = append(st.doubts, fmt.Sprintf("%s WHERE %s GROUP BY %s HAVING count(*) > 1", table, given, keys))
	}
	if member.Unmatched == "" {
		st.doubts = append(st.doubts, fmt.Sprintf("%s WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s)", before, table, on))
	}
	kind := "JOIN"
	if member.Unmatched == join.Keep {
		kind = "LEFT JOIN"
	}
	st.from = fmt.Sprintf("%s\n  %s %s ON %s", before, kind, table, on)
	return st, nil
}

// link adds an equality between table i and an earlier one.
func (j *joined) link(st *step, i int, equality join.Equality) error {
	own, ownAt, ownErr := j.find(equality.Left)
	other, otherAt, otherErr := j.find(equality.Right)
	if otherAt == i {
		own, ownAt, other, otherAt = other, otherAt, own, ownAt
	}
	if ownErr != nil || otherErr != nil || ownAt != i || otherAt >= i {
		return errLocal
	}
	d, sides := own.table.server.dialect, []string{own.sql, other.sql}
	for side, f := range []*field{own, other} {
		switch {
		case f.Type.isFloat() || f.Type == Timestamp:
			return errLocal
		case f.Type == Text:
			sides[side] = "nullif(" + d.text(f.sql) + ", '')"
			st.doubts = append(st.doubts, fmt.Sprintf("%s AS t%d WHERE %s", f.table.from, []int{ownAt, otherAt}[side], d.matches(d.text(f.sql), oddText)))
		case own.Type != other.Type || f.Type == Decimal:
			sides[side] = d.text(f.sql)
		}
	}
	st.equalities, st.keys = append(st.equalities, sides[0]+" = "+sides[1]), append(st.keys, sides[0])
	return nil
}
