package html

import (
	"cmp"
	"slices"

	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// newHeadings makes a dimension with a member for each column. The columns of a
// pivot keep the labels, nesting and signs of the members that they were.
func newHeadings(columns []query.Column) (*dimension, error) {
	outline := layout.PivotOutline(columns)
	if outline == nil {
		headings := emptyDimension("Measures")
		for _, c := range columns {
			headings.IDs = append(headings.IDs, c.Name)
		}
		return headings, nil
	}
	members, _, err := newDimension(columns[0].Pivot.Key, outline)
	if err != nil || len(members.IDs) == len(columns) {
		return members, err
	}
	headings := emptyDimension(members.Name)
	headings.Calendar = members.Calendar
	for ofMeasure := range slices.Chunk(columns, len(members.IDs)) {
		headings.repeat(members, ofMeasure)
	}
	return headings, nil
}

// repeat adds the members of a pivot once more, as the columns of one measure.
func (d *dimension) repeat(members *dimension, columns []query.Column) {
	first := len(d.IDs)
	for i, c := range columns {
		d.IDs = append(d.IDs, c.Name)
		d.Parts[first+i] = c.Pivot.Measure + " " + cmp.Or(members.Labels[i], members.Parts[i], members.IDs[i])
		if head, ok := members.Heads[i]; ok {
			d.Heads[first+i] = head
		}
		if kind, ok := members.Kinds[i]; ok {
			d.Kinds[first+i] = kind
		}
	}
	for _, l := range members.Links {
		d.Links = append(d.Links, link{first + l.Parent, first + l.Child, l.Weight})
	}
}
