package formula

import (
	"cmp"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// printedNotation is that of a fraction which a formula prints: it has a point,
// whatever mark the facts have.
var printedNotation = &source.Notation{Mark: source.Point}

// A blender finds the notation of texts that are put together from several columns.
type blender struct {
	known map[[2]*source.Notation]*source.Notation
}

// of returns the notation of one row of the parts, or nil if none of its own is involved.
func (b *blender) of(batch source.Batch, parts []source.Texts, row int) *source.Notation {
	if !slices.ContainsFunc(parts, func(part source.Texts) bool { return part.Dict.Notation(part.Codes[row]) != nil }) {
		return nil
	}
	var all *source.Notation
	for _, part := range parts {
		if part.Dict.Text(part.Codes[row]) != "" {
			all = b.blend(all, sourcekit.NotationOf(batch, part.Dict, part.Codes[row]))
		}
	}
	return all
}

// blend keeps what either notation knows, unless the other contradicts it. So a day from
// a dmy file and a month from an mdy file make a date only where the order is plain.
func (b *blender) blend(x, y *source.Notation) *source.Notation {
	if x == nil || sourcekit.SameNotation(x, y) {
		return y
	}
	pair := [2]*source.Notation{x, y}
	if b.known[pair] == nil {
		if b.known == nil {
			b.known = map[[2]*source.Notation]*source.Notation{}
		}
		b.known[pair] = &source.Notation{
			Mark:    agreed(x.Mark, y.Mark, source.UnknownMark),
			Zone:    cmp.Or(x.Zone, y.Zone),
			Order:   agreed(x.Order, y.Order, source.UnknownOrder),
			Missing: slices.Concat(x.Missing, y.Missing),
			Flags:   x.Flags || y.Flags,
		}
	}
	return b.known[pair]
}

func agreed[T comparable](x, y, unknown T) T {
	switch {
	case x == unknown:
		return y
	case y == unknown || x == y:
		return x
	}
	return unknown
}
