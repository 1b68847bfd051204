package join

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// relations are the tables of a join, the facts first.
type relations []*relation

// relations reads the header of each table.
func (j *joined) relations(ctx context.Context, likely []string) (relations, error) {
	all := make(relations, len(j.tables))
	likely = slices.Clone(likely)
	for i := range all {
		all[i] = &relation{Join: &j.tables[i], store: j.stores[i]}
		for _, e := range all[i].On {
			likely = append(likely, e.Left, e.Right)
		}
		if all[i].isAsOf() {
			likely = append(likely, all[i].AsOf.Fact, all[i].AsOf.Row)
		}
	}
	for _, m := range all {
		var certain, possible []string
		for _, name := range likely {
			if owner, column := all.split(name); owner == m {
				certain = append(certain, column)
			} else if owner == nil {
				possible = append(possible, name)
			}
		}
		var err error
		if m.header, err = m.store.header(ctx, certain, possible); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// split takes the longest name of a table off the front of a column's name.
func (all relations) split(name string) (owner *relation, column string) {
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		prefix := text.Caseless(text.Clean(name[:dot]))
		for _, m := range all {
			if text.Caseless(m.Name) == prefix {
				return m, name[dot+1:]
			}
		}
	}
	return nil, name
}

// find returns the table that has a column, and what it calls it.
func (all relations) find(name string) (*relation, string, error) {
	var missing error
	if owner, column := all.split(name); owner != nil {
		at, err := source.Find(owner.header, column)
		if err == nil {
			return owner, owner.header[at], nil
		}
		missing = fmt.Errorf("in %s, %w", owner.Name, err)
		if !errors.Is(err, source.ErrNoColumn) {
			return nil, "", missing
		}
	}
	var (
		owner     *relation
		column    string
		qualified []string
	)
	for _, m := range all {
		at, err := source.Find(m.header, name)
		if err == nil {
			owner, column = m, m.header[at]
			qualified = append(qualified, m.Name+"."+column)
		} else if !errors.Is(err, source.ErrNoColumn) {
			return nil, "", fmt.Errorf("in %s, %w", m.Name, err)
		}
	}
	switch {
	case len(qualified) == 1:
		return owner, column, nil
	case len(qualified) > 1:
		return nil, "", fmt.Errorf("several tables have a column %s; write %s", text.Quote(name), strings.Join(qualified, " or "))
	case missing == nil:
		missing = &source.NoColumnError{Name: name, Detail: fmt.Sprintf(" in %s%s",
			all.names(" or "), text.Suggest(name, slices.Values(all.columnNames())))}
	}
	return nil, "", missing
}

// resolve asks the table that has a column to read it.
func (all relations) resolve(need source.Need) (ref, error) {
	owner, column, err := all.find(need.Column)
	switch {
	case err == nil:
		return owner.need(source.Need{Column: column, Kind: need.Kind, Counted: need.Counted}), nil
	case need.Optional && errors.Is(err, source.ErrNoColumn):
		return all[0].need(need), nil
	}
	return ref{}, err
}

// columnNames includes the plain names that several tables have, so that whoever
// asks for one is told to choose.
func (all relations) columnNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, qualify := range []bool{false, true} {
		for _, m := range all {
			for _, name := range m.header {
				if qualify {
					name = m.Name + "." + name
				}
				if folded := text.Caseless(text.Clean(name)); !seen[folded] {
					seen[folded] = true
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func (all relations) names(separator string) string {
	names := make([]string, len(all))
	for i, m := range all {
		names[i] = m.Name
	}
	return strings.Join(names, separator)
}
