package xlsx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// A paragraph is a row of the sheet of notes.
type paragraph struct {
	text    string
	heading bool
}

// writeNotes adds a sheet for titles and notes, if there is anything to say.
func (b *builder) writeNotes(about Workbook, extents []*extent) error {
	paragraphs := section(nil, about.Title, about.Notes)
	for _, e := range extents {
		notes := append(slices.Clip(e.result.Notes), e.legend()...)
		if e.result.Title != "" {
			paragraphs = section(paragraphs, e.result.Name+": "+e.result.Title, append(notes, e.missingTotals()...))
		} else if len(notes) > 0 {
			paragraphs = section(paragraphs, e.result.Name, append(notes, e.missingTotals()...))
		}
	}
	if len(paragraphs) == 0 {
		return nil
	}
	const width = 100
	name, err := b.addSheet("Notes", false)
	if err = cmp.Or(err, b.file.SetColWidth(name, "A", "A", width)); err != nil {
		return err
	}
	for i, p := range paragraphs {
		if textLength(p.text) > excelize.TotalCellChars {
			return fmt.Errorf("the note %s does not fit the 32,767 characters of a worksheet's cell; split it", text.Quote(p.text))
		}
		at := "A" + strconv.Itoa(i+1)
		cell, err := b.cell(p.text, style{bold: p.heading, wrap: true})
		if err = cmp.Or(err, b.file.SetCellStr(name, at, p.text), b.file.SetCellStyle(name, at, at, cell.StyleID)); err != nil {
			return err
		}
	}
	return nil
}

// section adds a heading and its notes, after an empty row.
func section(paragraphs []paragraph, heading string, notes []string) []paragraph {
	if len(paragraphs) > 0 {
		paragraphs = append(paragraphs, paragraph{})
	}
	if heading != "" {
		paragraphs = append(paragraphs, paragraph{heading, true})
	}
	for _, note := range notes {
		paragraphs = append(paragraphs, paragraph{text: note})
	}
	return paragraphs
}

// legend explains the marks and styles that a table's sheet uses.
func (e *extent) legend() (notes []string) {
	if e.hides {
		notes = append(notes, layout.HiddenNote)
	}
	if e.shows(result.Calculated) {
		notes = append(notes, "Green italics are calculated from other members, and are part of no total.")
	}
	if e.shows(result.Other) {
		notes = append(notes, "(other) is all that the listed members leave of their total.")
	}
	return notes
}

func (e *extent) shows(wanted result.Derivation) bool {
	for i, key := range e.result.Keys {
		for member, derivation := range key.Derived {
			if derivation == wanted && e.outlines[i].IsShown(member) {
				return true
			}
		}
	}
	return slices.ContainsFunc(e.result.Columns, func(c query.Column) bool {
		return c.Pivot != nil && c.Pivot.Key.Derived[c.Pivot.Member] == wanted
	})
}

// missingTotals names the dimensions that have several members at the top.
func (e *extent) missingTotals() (notes []string) {
	for i, key := range e.result.Keys {
		outline, tops := e.outlines[i], 0
		for member := range uint32(outline.Len()) {
			if outline.IsShown(member) && outline.Depth(member) == 0 && key.Derived[member] != result.Calculated {
				tops++
			}
		}
		if tops > 1 {
			notes = append(notes, "The table has no total over "+key.Name+".")
		}
	}
	return notes
}
