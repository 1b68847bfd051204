package routes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// A kind is the type that a column has in the formats that have types.
type kind int

const (
	text kind = iota
	integer
	cents
	float
	date
	// These are text in every format, and written in its notation.
	numberText
	dateText
)

type column struct {
	name string
	kind kind
}

// A table has its numbers with a point, and its dates as 2024-03-31.
type table struct {
	columns []column
	rows    [][]string
}

func (d dice) facts() table {
	t := table{columns: []column{
		{"town", text}, {"channel", text}, {"code", text}, {"account", text}, {"side", text},
		{"qty", integer}, {"gaps", integer}, {"price", cents}, {"ratio", pick(d, cents, float)}, {"written", numberText},
		{"day", date}, {"typed", dateText},
	}}
	for range 10 + d.IntN(60) {
		t.rows = append(t.rows, []string{
			pick(d, "Paris", "Lyon", "Bonn", "Kyoto"),
			pick(d, "web", "web", "store", "café", "it's, \"so\"", ""),
			pick(d, "1", "2", "10", "007", "x"),
			pick(d, "Costs:Air", "Costs:Rail", "Sales"),
			pick(d, "debit", "credit"),
			fmt.Sprint(d.IntN(7) - 2),
			pick(d, "", "0", "3", "-8", "123456789012"),
			d.amount(pick(d, 20, 20, 1_000_000)),
			pick(d, d.amount(2), d.amount(1_000_000_000), ""),
			pick(d, "", "0", "1", "2.50", "-3.125", "1200.5"),
			d.day(),
			pick(d, d.day(), d.day(), d.day(), ""),
		})
	}
	return t
}

// amount never ends in 0, which a workbook would drop, along with its place.
func (d dice) amount(below int) string {
	return fmt.Sprintf("%s%d.%d%d", pick(d, "", "", "-"), d.IntN(below), d.IntN(10), 1+d.IntN(9))
}

func (d dice) day() string {
	return pick(d, "2023-12", "2024-01", "2024-02", "2024-04") + pick(d, "-01", "-05", "-29")
}

func (t table) index(name string) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
}

func (t table) names() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

func (t table) shuffled(d dice) table {
	t.rows = slices.Clone(t.rows)
	d.Shuffle(len(t.rows), func(i, j int) { t.rows[i], t.rows[j] = t.rows[j], t.rows[i] })
	return t
}

// only returns a copy of some columns.
func (t table) only(names ...string) table {
	part := table{rows: make([][]string, len(t.rows))}
	for _, name := range names {
		at := t.index(name)
		part.columns = append(part.columns, t.columns[at])
		for i, row := range t.rows {
			part.rows[i] = append(part.rows[i], row[at])
		}
	}
	return part
}

func (t table) without(names ...string) table {
	return t.only(slices.DeleteFunc(t.names(), func(name string) bool { return slices.Contains(names, name) })...)
}

// with returns a copy that has one more column.
func (t table) with(c column, value func(row int) string) table {
	wider := t.without()
	wider.columns = append(wider.columns, c)
	for i, row := range wider.rows {
		wider.rows[i] = append(row, value(i))
	}
	return wider
}

func (t table) value(row int, name string) string { return t.rows[row][t.index(name)] }

// split moves some columns to groups, which has each of their combinations once.
// The tables match where the details' group_id is the groups' id.
func (t table) split(names ...string) (details, groups table) {
	moved := t.only(names...)
	groups.columns = append(slices.Clone(moved.columns), column{"id", integer})
	ids := map[string]string{}
	details = t.without(names...).with(column{"group_id", integer}, func(row int) string {
		key := strings.Join(moved.rows[row], "|")
		if ids[key] == "" {
			ids[key] = fmt.Sprint(len(ids) + 1)
			groups.rows = append(groups.rows, append(moved.rows[row], ids[key]))
		}
		return ids[key]
	})
	return details, groups
}
