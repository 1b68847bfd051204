package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A table is the source that [Server.Source] returns. It keeps what it learns.
type table struct {
	server *Server
	spec   Table

	lock     sync.Mutex
	from     string // what follows FROM
	columns  []Column
	names    []string
	notation *source.Notation
	extents  map[string]extent
}

func (t *table) place() source.Place {
	return source.Place{File: cmp.Or(t.spec.Name, strings.Join(t.spec.Paths, ", "), "query")}
}

// blame says which table and server an error is about.
func (t *table) blame(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return cmp.Or(ctx.Err(), t.place().Errorf("%s: %w", t.server.dialect.Name, err))
}

// query returns an error of row as it is.
func (t *table) query(ctx context.Context, statement string, row func(fields [][]byte) error) error {
	var own error
	err := t.server.driver.Query(ctx, statement, func(fields [][]byte) error {
		own = row(fields)
		return own
	})
	return cmp.Or(own, t.blame(ctx, err))
}

// describe asks the server for the table's columns, the first time.
func (t *table) describe(ctx context.Context) (err error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.columns != nil {
		return nil
	}
	selection := strings.TrimRight(t.spec.Query, "; \t\r\n")
	if len(t.spec.Paths) > 0 {
		if selection, err = t.server.driver.(FileDriver).Files(ctx, &t.spec); err != nil {
			return t.blame(ctx, err)
		}
	}
	switch {
	case t.spec.Name != "":
		t.from = t.server.dialect.tableName(t.spec.Name)
	case strings.Contains(selection, "--"): // a comment must not swallow the parenthesis
		t.from = "(" + selection + "\n)"
	default:
		t.from = "(" + selection + ")"
	}
	if t.columns, err = t.server.driver.Describe(ctx, "SELECT * FROM "+t.from+" AS t0"); err != nil {
		return t.blame(ctx, err)
	}
	for _, column := range t.columns {
		t.names = append(t.names, column.Name)
	}
	return nil
}

func (t *table) Columns(ctx context.Context, _ []string) ([]string, error) {
	if err := t.describe(ctx); err != nil {
		return nil, err
	}
	return slices.Clone(t.names), nil
}

// Origins implements [ability.Tracer].
func (t *table) Origins(ctx context.Context, _ []string) ability.Origins {
	origins := ability.Origins{}
	if t.describe(ctx) != nil {
		return origins
	}
	for _, column := range t.columns {
		origins.Set(column.Name, ability.Origin{Denied: column.Denied})
	}
	return origins
}

// Floats implements [ability.Floater].
func (t *table) Floats(ctx context.Context) (map[string]int, error) {
	if err := t.describe(ctx); err != nil {
		return nil, err
	}
	bits := map[string]int{}
	for _, column := range t.columns {
		if column.Type.isFloat() {
			bits[column.Name] = column.Type.bits()
		}
	}
	return bits, nil
}

// A field is a column of one of the tables in a statement.
type field struct {
	Column
	table *table
	sql   string
}

// field finds a column of the table, which has that position in its statement.
func (t *table) field(position int, name string) (*field, error) {
	i, err := source.Find(t.names, name)
	if err != nil {
		return nil, &source.Error{Place: t.place(), Err: err}
	}
	return &field{t.columns[i], t, t.sql(position, t.columns[i])}, nil
}

// sql is how a statement reads a column, if the table has that position in it.
func (t *table) sql(position int, column Column) string {
	sql := fmt.Sprintf("t%d.%s", position, t.server.dialect.name(column.Name))
	if column.Cast != "" {
		return cast(sql, column.Cast)
	}
	return sql
}

// A relation is the rows that a statement reads: a table, or a join of several.
type relation struct {
	facts *table
	from  string
	find  func(name string) (*field, error)
}

func (t *table) statement(ctx context.Context, request source.Request, partials []formula.Aggregate) (*statement, error) {
	if err := t.describe(ctx); err != nil {
		return nil, err
	}
	find := func(name string) (*field, error) { return t.field(0, name) }
	return newStatement(ctx, relation{t, t.from + " AS t0", find}, request, partials)
}

func (t *table) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return t.Fold(ctx, request, nil, visit)
}

// Fold implements query.Folder. Without partials it is a scan.
func (t *table) Fold(ctx context.Context, request source.Request, partials []formula.Aggregate, visit source.Visit) error {
	s, err := t.statement(ctx, request, partials)
	if err != nil {
		return err
	}
	return s.run(ctx, visit)
}

// Explain implements query.Folder.
func (t *table) Explain(ctx context.Context, request source.Request, partials []formula.Aggregate) (string, error) {
	s, err := t.statement(ctx, request, partials)
	if err != nil {
		return "", err
	}
	return s.explain(), nil
}
