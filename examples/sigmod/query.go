package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
)

// A database has one cache, so that all queries share the relations' indexes and statistics.
type database struct {
	relations []source.Source
	cache     join.Cache
}

// addQuery adds a table without dimensions, which has a single row.
func (db *database) addQuery(batch *query.Plan, line string) error {
	parts := strings.Split(line, "|")
	if len(parts) != 3 {
		return errors.New("it must be relations|predicates|sums")
	}
	equalities, filters, err := parsePredicates(parts[1])
	if err != nil {
		return err
	}
	table := query.Table{Name: fmt.Sprint("query ", len(batch.Tables)+1), Where: filters, Empty: true}
	if table.Facts, err = db.join(strings.Fields(parts[0]), equalities); err != nil {
		return err
	}
	for summed := range strings.FieldsSeq(parts[2]) {
		sum := query.Measure{Name: fmt.Sprint("sum", len(batch.Measures)), Formula: "sum(" + column(summed) + ")"}
		batch.Measures, table.Measures = append(batch.Measures, sum), append(table.Measures, sum.Name)
	}
	batch.Tables = append(batch.Tables, table)
	return nil
}

// join takes the first relation for the facts. Inner joins pool their equalities,
// so it does not matter which of them is given which.
func (db *database) join(relations []string, equalities []join.Equality) (source.Source, error) {
	var tables []join.Join
	for position, relation := range relations {
		n, err := strconv.Atoi(relation)
		if err != nil || n < 0 || n >= len(db.relations) {
			return nil, fmt.Errorf("there is no relation %s", relation)
		}
		tables = append(tables, join.Join{Name: fmt.Sprint("t", position), Source: db.relations[n], On: equalities, Many: true, Unmatched: join.Drop})
	}
	if len(tables) == 0 || len(tables) == 1 && len(equalities) > 0 {
		return nil, errors.New("it names too few relations")
	}
	return db.cache.New(tables[0].Source, tables[1:])
}

func parsePredicates(predicates string) (equalities []join.Equality, filters []query.Filter, err error) {
	for predicate := range strings.SplitSeq(predicates, "&") {
		at := strings.IndexAny(predicate, "<=>")
		if at < 0 {
			return nil, nil, fmt.Errorf("%q compares nothing", predicate)
		}
		left, sign, right := column(predicate[:at]), predicate[at], predicate[at+1:]
		switch {
		case sign == '=' && strings.Contains(right, "."):
			equalities = append(equalities, join.Equality{Left: left, Right: column(right)})
		case sign == '=':
			filters = append(filters, query.Filter{Name: left, Min: right, Max: right})
		case sign == '<': // bounds are inclusive, so less is "not at least"
			filters = append(filters, query.Filter{Name: left, Min: right, Not: true})
		default:
			filters = append(filters, query.Filter{Name: left, Max: right, Not: true})
		}
	}
	return equalities, filters, nil
}

// column turns 1.2 into t1.c2.
func column(written string) string {
	position, number, _ := strings.Cut(written, ".")
	if position == "0" {
		return "facts.c" + number
	}
	return "t" + position + ".c" + number
}
