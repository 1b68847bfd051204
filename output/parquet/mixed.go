package parquet

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/source"
)

// A notationList numbers the notations that a column's texts bring along, as those of a join do.
type notationList struct {
	list    []source.Notation
	numbers sourcekit.Readings[int64]
}

func (l *notationList) number(notation *source.Notation) int64 {
	at := slices.IndexFunc(l.list, func(known source.Notation) bool { return sourcekit.SameNotation(&known, notation) })
	if at < 0 {
		at = len(l.list)
		l.list = append(l.list, *notation)
	}
	return int64(at)
}

// byCode returns the number for each entry of a dictionary.
func (l *notationList) byCode(batch source.Batch, dict *source.Dict) []int64 {
	return l.numbers.Table(batch, dict, func(code uint32, _ *source.Notation) int64 {
		return l.number(sourcekit.NotationOf(batch, dict, code))
	})
}

// findMixed returns those of some needs that have several notations in one of the batches that will be
// written. Even 3 and 4 must keep their own, since a formula may make 3/4/2024 of them. A column
// loses its type if its values themselves would be misread in any one notation.
func findMixed(ctx context.Context, src source.Source, needs []source.Need, types []columnType, suspects []int) (mixed []int, err error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	err = src.Scan(ctx, inOrder(needs), func(_ int, batch source.Batch) error {
		for _, need := range suspects {
			if types[need].kind == plainText && slices.Contains(mixed, need) {
				continue
			}
			texts := batch.Texts(need, nil)
			_, suits := converted.ColumnNotation(batch, texts)
			if !suits {
				types[need] = columnType{kind: plainText}
			}
			if !slices.Contains(mixed, need) && (!suits || varies(batch, texts)) {
				mixed = append(mixed, need)
			}
		}
		return nil
	})
	slices.Sort(mixed)
	return mixed, err
}

// varies reports whether the texts that are not empty have several notations.
func varies(batch source.Batch, texts source.Texts) bool {
	var first *source.Notation
	return slices.ContainsFunc(texts.Codes, func(code uint32) bool {
		if texts.Dict.Text(code) == "" {
			return false
		}
		own := sourcekit.NotationOf(batch, texts.Dict, code)
		first = cmp.Or(first, own)
		return !sourcekit.SameNotation(first, own)
	})
}

// A marker is the further column that says how each row of a mixed one is written.
type marker struct {
	copier
	notationList
}

func newMarker(name string, taken []*column) *marker {
	name += " (notation)"
	for slices.ContainsFunc(taken, func(c *column) bool { return c.name == name }) {
		name += "_"
	}
	return &marker{copier: copier{column: newColumn(name, columnType{kind: integer, digits: digits32})}}
}

func (m *marker) mark(batch source.Batch, texts source.Texts) {
	m.integers = mem.Gather(m.integers, m.byCode(batch, texts.Dict), texts.Codes)
}
