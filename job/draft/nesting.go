package draft

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// A family is a row or code with its own amount, and the sum of those right under it.
type family struct {
	own, parts float64
	children   int
}

// addsUp allows for rounding, and for a few parts that are not published.
func (f family) addsUp() bool {
	return math.Abs(f.own-f.parts) <= 0.02*math.Abs(f.own)
}

// mostly reports whether something holds in two of three families, and there is one.
func mostly(families []family, holds func(family) bool) bool {
	failing := slices.DeleteFunc(slices.Clone(families), holds)
	return len(families) > 0 && 3*len(failing) <= len(families)
}

// findOutline takes the indents in the first column of labels for a hierarchy, if the
// amounts bear that out. A stray space must not make a total of the row above it.
func (d *drafter) findOutline(ctx context.Context) error {
	d.outlined = query.Dimension{Separator: combine.OutlineSeparator, Inner: query.Drop}
	labels := d.those(func(c *column) bool { return c.any(func(v value) bool { return !isNumber(v) }) })
	amounts := d.those(func(c *column) bool { return c.all(isNumber) && d.whyNoAmount(c) == "" })
	if d.facts.Outline != "" || len(labels) == 0 || len(amounts) == 0 {
		return nil
	}
	indents, err := d.indents(ctx, labels[0].name)
	if err != nil {
		return err
	}
	rows, tops := outlineFamilies(indents, amounts[0])
	parents := slices.DeleteFunc(slices.Clone(rows), func(f family) bool { return f.children == 0 })
	switch name := text.Quote(labels[0].name); {
	case len(parents) == 0:
		return nil
	case !mostly(parents, func(f family) bool { return f.own == 0 || f.addsUp() }):
		d.doubt("%s has indents, but its rows are not the sums of those under them. If they include them all the same, write `outline: %s`, "+
			"and give its dimension `separator: \" > \"` and `inner: rest`", name, scalar(labels[0].name))
		return nil
	}
	d.facts.Outline = labels[0].name
	d.findRoot(labels[0], rows, tops)
	return nil
}

// findRoot looks among the rows without an indent for one such as "Total, 16 years and over".
func (d *drafter) findRoot(labels *column, rows []family, tops []int) {
	sum, totals := 0.0, 0
	for _, row := range tops {
		sum += rows[row].own
		if label := labels.at(row).text; rows[row].children == 0 && text.WordForTotalIn(label) != "" && !text.IsWordForTotal(label) {
			totals++
		}
	}
	if totals > 1 { // each closes a section, though Total assets does equal the others together
		return
	}
	for _, row := range tops {
		label, own := labels.at(row).text, rows[row].own
		if rows[row].children == 0 && text.WordForTotalIn(label) != "" && !text.IsWordForTotal(label) && (family{own: own, parts: sum - own}).addsUp() {
			d.outlined.Total = label
		}
	}
}

// indents returns those of a column's first rows, and -1 where it is empty.
func (d *drafter) indents(ctx context.Context, name string) (indents []int, _ error) {
	plain := d.facts
	plain.Fill, plain.Unique = nil, nil
	rows, err := d.open(ctx, plain)
	if err != nil {
		return nil, err
	}
	request := source.Request{Workers: 1, Copy: true}
	for _, c := range d.columns { // as in the profile, so that the rows are the same
		request.Needs = append(request.Needs, source.Need{Column: c.name, Optional: true, Indented: c.name == name})
	}
	need := slices.Index(d.names(), name)
	err = sample(ctx, rows, request, func(batch source.Batch) error {
		texts := batch.Texts(need, nil)
		for _, code := range texts.Codes {
			indents = append(indents, strings.IndexFunc(texts.Dict.Text(code), func(r rune) bool { return r != ' ' }))
		}
		return nil
	})
	return indents, err
}

// outlineFamilies returns one for each row, and lists the rows that lie under no other.
func outlineFamilies(indents []int, amounts *column) (rows []family, tops []int) {
	rows = make([]family, min(len(indents), len(amounts.rows)))
	parents := make([]int, len(rows))
	var open []int
	for row := range rows {
		parents[row] = -1
		if indents[row] < 0 {
			continue
		}
		for len(open) > 0 && indents[open[len(open)-1]] >= indents[row] {
			open = open[:len(open)-1]
		}
		if len(open) == 0 {
			tops = append(tops, row)
		} else {
			parents[row] = open[len(open)-1]
		}
		open = append(open, row)
	}
	for row := len(rows) - 1; row >= 0; row-- {
		rows[row].own = amounts.at(row).size()
		if parent := parents[row]; parent >= 0 {
			rows[parent].parts += cmp.Or(rows[row].own, rows[row].parts)
			rows[parent].children++
		}
	}
	return rows, tops
}

// codesNest reports whether codes are the sums of the longer ones that start with them, as
// AT1 is of AT11 and AT12.
func codesNest(codes, amounts *column) bool {
	families := make([]family, len(codes.values))
	for row, code := range codes.rows {
		families[code].own += amounts.at(row).size()
	}
	for code, v := range codes.values {
		for length := len(v.text) - 1; length > 0 && !strings.Contains(v.text, " "); length-- {
			if parent, ok := codes.known[v.text[:length]]; ok {
				families[parent].parts += families[code].own
				families[parent].children++
				break
			}
		}
	}
	families = slices.DeleteFunc(families, func(f family) bool { return f.children < 2 || f.own == 0 })
	return mostly(families, family.addsUp)
}
