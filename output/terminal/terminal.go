// Package terminal writes a result for people to read: members indented under
// their parents, and numbers lined up on their points.
package terminal

import (
	"context"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	usertext "github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// Options says how to write.
type Options struct {
	// Color sets the header and the totals in bold.
	Color bool
	// Title puts the result's name above it.
	Title bool
}

const (
	// pageValues bounds memory: a longer result is written as several tables.
	pageValues    = 100_000
	deepestIndent = 20
)

// Write shows the same rows and digits as CSV does.
func Write(ctx context.Context, w io.Writer, result *query.Result, options Options) error {
	if err := layout.Check(result); err != nil {
		return err
	}
	p := &page{Options: options, w: w, result: result, outlines: layout.NewOutlines(result)}
	err := layout.Blocks(ctx, result, func(block *query.Block) error {
		p.outlines.Show(block)
		p.blocks, p.rows = append(p.blocks, block), p.rows+block.Len
		if p.rows*(len(result.Keys)+len(result.Columns)) < pageValues {
			return nil
		}
		return p.write()
	})
	if err != nil || p.rows == 0 && p.written {
		return err
	}
	return p.write()
}

// A page is the rows that are lined up together.
type page struct {
	Options
	w        io.Writer
	result   *query.Result
	outlines layout.Outlines
	blocks   []*query.Block
	rows     int
	written  bool
}

func (p *page) write() error {
	grid := p.newGrid()
	columns := make([][]string, len(p.result.Columns))
	for i := range columns {
		columns[i] = p.columnTexts(i)
	}
	for _, block := range p.blocks {
		for row := range block.Len {
			cells, total := p.memberCells(block, row), p.outlines.IsTotal(block, row)
			for _, texts := range columns {
				cells = append(cells, p.stress(texts[grid.Length()], total))
			}
			grid.AppendRow(cells)
		}
	}
	drawn := grid.Render() + "\n"
	if p.Title && !p.written {
		drawn = p.stress(usertext.Printable(p.result.Name), true) + "\n" + drawn
	}
	p.blocks, p.rows, p.written = nil, 0, true
	_, err := io.WriteString(p.w, drawn)
	return err
}

func (p *page) newGrid() table.Writer {
	style := table.StyleRounded
	style.Format.Header = text.FormatDefault
	grid := table.NewWriter()
	grid.SetStyle(style)

	var header table.Row
	for _, name := range layout.Headers(p.result) {
		header = append(header, p.stress(usertext.Printable(name), true))
	}
	grid.AppendHeader(header)

	var configs []table.ColumnConfig
	for i, column := range p.result.Columns {
		if !column.OnlyWords {
			number := len(header) - len(p.result.Columns) + i + 1
			configs = append(configs, table.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	grid.SetColumnConfigs(configs)
	return grid
}

func (p *page) memberCells(block *query.Block, row int) table.Row {
	var cells table.Row
	for i, key := range p.result.Keys {
		outline, member := p.outlines[i], block.Members[i][row]
		indent, total := strings.Repeat("  ", min(outline.Depth(member), deepestIndent)), outline.IsTotal(member)
		cells = append(cells, indent+p.stress(usertext.Printable(outline.ID(member)), total))
		if key.ShowLabel {
			cells = append(cells, indent+p.stress(usertext.Printable(outline.Label(member)), total))
		}
		if key.ShowLevel {
			cells = append(cells, outline.Level(member))
		}
	}
	return cells
}

// columnTexts pads a column's numbers so that their points line up.
func (p *page) columnTexts(index int) []string {
	fraction := func(value string) int {
		if point := strings.IndexByte(value, '.'); point >= 0 {
			return len(value) - point
		}
		return 0
	}
	column, texts, longest := &p.result.Columns[index], make([]string, 0, p.rows), 0
	for _, block := range p.blocks {
		for row := range block.Len {
			value := usertext.Printable(string(layout.AppendValue(nil, column, block.Values[index], row)))
			texts, longest = append(texts, value), max(longest, fraction(value))
		}
	}
	if !column.OnlyWords {
		for i, value := range texts {
			texts[i] += strings.Repeat(" ", longest-fraction(value))
		}
	}
	return texts
}

func (p *page) stress(s string, bold bool) string {
	if p.Color && bold {
		return text.Bold.EscapeSeq() + s + text.EscapeReset
	}
	return s
}
