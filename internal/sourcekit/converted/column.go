package converted

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// ColumnNotation returns the entry in [Stretch.Columns] for a column of a batch, or nil
// if it needs none. There is room for just one, so it fails if none suits all the rows.
func ColumnNotation(batch source.Batch, texts source.Texts) (notation *source.Notation, ok bool) {
	if !texts.Dict.HasNotations() {
		return nil, true
	}
	row := slices.IndexFunc(texts.Codes, func(code uint32) bool { return texts.Dict.Text(code) != "" })
	if row < 0 {
		return nil, true
	}
	for range 2 { // the first row's notation, and then that of a row which it does not suit
		notation = sourcekit.NotationOf(batch, texts.Dict, texts.Codes[row])
		row = firstMisread(batch, texts, notation)
		if row < 0 {
			return notation, true
		}
	}
	return nil, false
}

// firstMisread returns the first row that means something else in that notation, or -1.
func firstMisread(batch source.Batch, texts source.Texts, notation *source.Notation) int {
	return slices.IndexFunc(texts.Codes, func(code uint32) bool {
		written := sourcekit.NotationOf(batch, texts.Dict, code)
		text := texts.Dict.Text(code)
		return !sourcekit.SameNotation(written, notation) && meaningOf(text, written) != meaningOf(text, notation)
	})
}

// A meaning is all that a notation makes of a text.
type meaning struct {
	figure    source.Figure
	date      string
	isMissing bool
}

func meaningOf(text string, notation *source.Notation) meaning {
	m := meaning{isMissing: notation.IsMissing(text)}
	m.figure, _ = notation.ParseNumber("", text)
	m.date, _ = notation.ParseDate("", text)
	return m
}
