package xlsx

import (
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/result"
)

// Excel's limits.
const (
	deepestIndent = 15
	deepestGroup  = 7
	mostPlaces    = 30
	mostDigits    = 15
)

type style struct {
	kind         kind
	bold, header bool
	right        bool
	indent       int
	places       int
	wrap         bool
	derived      result.Derivation
}

type kind int

const (
	textCell    kind = iota
	fixedCell        // a number with that many places
	generalCell      // a number as the spreadsheet sees fit
	dateCell
)

const textFormat = 49 // "@": the cell stays text when it is edited

var derivedColors = map[result.Derivation]string{result.Calculated: "0B6B6B", result.Other: "5A6B70"}

// cell pairs a value with a style, which it registers on first use.
func (b *builder) cell(value any, s style) (excelize.Cell, error) {
	id, ok := b.styles[s]
	if !ok {
		var err error
		if id, err = b.file.NewStyle(s.spelledOut()); err != nil {
			return excelize.Cell{}, err
		}
		b.styles[s] = id
	}
	return excelize.Cell{StyleID: id, Value: value}, nil
}

func (s style) spelledOut() *excelize.Style {
	out := &excelize.Style{
		Font:      &excelize.Font{Family: "Calibri", Size: 11, Bold: s.bold || s.header, Italic: s.derived != 0, Color: derivedColors[s.derived]},
		Alignment: &excelize.Alignment{Horizontal: "left", Indent: s.indent, WrapText: s.wrap},
	}
	if s.right {
		out.Alignment.Horizontal = "right"
	}
	switch s.kind {
	case textCell:
		out.NumFmt = textFormat
	case dateCell:
		out.CustomNumFmt = new("yyyy-mm-dd")
	case fixedCell:
		out.CustomNumFmt = new(strings.TrimSuffix("#,##0."+strings.Repeat("0", s.places), "."))
	}
	if s.header {
		out.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E6EEF0"}}
		out.Border = []excelize.Border{{Type: "bottom", Color: "7A8C91", Style: 1}}
	}
	return out
}
