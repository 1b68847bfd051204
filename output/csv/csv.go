// Package csv writes a result as comma- or tab-separated text: UTF-8, a header,
// lines that end in a line feed, and quotes only where they are needed.
package csv

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// Options says how to write. The zero value is CSV that is safe to open in a spreadsheet.
type Options struct {
	// Tabs separates fields with tabs, not commas.
	Tabs bool
	// Raw leaves out the apostrophe before text that a spreadsheet would run.
	Raw bool
}

// Write formats the rows in parallel and writes them in order, in large
// pieces: w needs no buffer.
func Write(ctx context.Context, w io.Writer, result *query.Result, options Options) error {
	if err := layout.Check(result); err != nil {
		return err
	}
	file := &file{w: w, result: result, dialect: dialect{separator: ',', raw: options.Raw}}
	if options.Tabs {
		file.separator = '\t'
	}
	headers := layout.Headers(result)
	if len(headers) == 0 {
		return errors.New("a table needs a dimension or a measure")
	}
	file.lone = len(headers) == 1
	for _, name := range headers {
		file.header = file.appendField(file.header, name)
	}
	file.header[len(file.header)-1] = '\n'
	for _, key := range result.Keys {
		file.keys = append(file.keys, newMemberTexts(key, file.dialect))
	}
	if err := result.Stream(ctx, file.newPart); err != nil {
		return err
	}
	return file.write(nil)
}

// A file is what the parts share.
type file struct {
	dialect
	w      io.Writer
	result *query.Result
	keys   []memberTexts
	header []byte // held back, so that a result that fails at once writes nothing
}

func (f *file) write(rows []byte) error {
	pieces := [][]byte{f.header, rows}
	f.header = nil
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		if _, err := f.w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

type dialect struct {
	separator byte
	raw       bool
	lone      bool // there is one column, so an empty field would be an empty line
}

// appendField adds a text and the separator after it.
func (d dialect) appendField(dst []byte, text string) []byte {
	if !d.raw && looksLikeFormula(text) {
		text = "'" + text
	}
	if d.needsQuotes(text) {
		dst = append(dst, '"')
		dst = append(dst, strings.ReplaceAll(text, `"`, `""`)...)
		return append(dst, '"', d.separator)
	}
	return append(append(dst, text...), d.separator)
}

func (d dialect) needsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ',' && (c == d.separator || c == '"' || c == '\n' || c == '\r') {
			return true
		}
	}
	return text == "" && d.lone
}

func looksLikeFormula(text string) bool {
	if len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		_, err := decimal.Parse(text)
		return err != nil && !errors.Is(err, decimal.ErrOverflow)
	}
	return false
}
