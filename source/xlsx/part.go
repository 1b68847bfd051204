package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
)

// longestRow is the limit for a row, and for a text that rows refer to, as XML.
const longestRow = 16 << 20

var errLongRow = errors.New("a row is over the limit of 16 MiB")

// A part is one of a workbook's XML files, being read.
type part struct {
	ctx     context.Context
	reader  io.Reader
	decoder *xml.Decoder
	depth   int // of the elements that are open
	// value and inline gather the two forms that a cell's content can take.
	value, inline []byte
	// read counts bytes, of size in all. The current row or text began at began.
	read, size, began int64
}

func (w *workbook) stream(ctx context.Context, name string, limit uint64) (*part, error) {
	file, err := w.find(name, limit)
	if err != nil {
		return nil, err
	}
	p := &part{ctx: ctx, size: int64(file.UncompressedSize64)}
	p.reader, err = file.Open()
	p.decoder = xml.NewDecoder(p)
	return p, err
}

// Read is for the decoder.
func (p *part) Read(into []byte) (int, error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	if p.read-p.began > longestRow {
		return 0, errLongRow
	}
	n, err := p.reader.Read(into)
	p.read += int64(n)
	return n, err
}

// done is the share that has been read.
func (p *part) done() float64 { return float64(p.read) / float64(max(1, p.size)) }

// token gives [io.EOF] only after a whole document. Where a program offers
// content in an extension of its own (a Choice) and in the standard's terms (the
// Fallback), it gives just the latter.
func (p *part) token() (xml.Token, error) {
	for {
		token, err := p.anyToken()
		if start, ok := token.(xml.StartElement); !ok || start.Name.Local != "Choice" {
			return token, err
		}
		for depth := p.depth; p.depth >= depth; {
			if _, err := p.anyToken(); err != nil {
				return nil, err
			}
		}
	}
}

func (p *part) anyToken() (xml.Token, error) {
	token, err := p.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	if errors.Is(err, io.EOF) && p.depth != 0 {
		err = io.ErrUnexpectedEOF
	}
	return token, err
}

// seek goes into the next element of that name.
func (p *part) seek(name string) (xml.StartElement, error) {
	for {
		p.began = p.read
		token, err := p.token()
		if start, ok := token.(xml.StartElement); err != nil || ok && start.Name.Local == name {
			return start, err
		}
	}
}

// A content is what an element for a cell or a shared text holds.
type content struct {
	text                 string
	hasValue, hasFormula bool
}

// content reads to the end of the current element. It joins the pieces of a text
// in several fonts, and leaves out guides to its pronunciation. Of a cell that has
// both a value and an inline text, it takes the one that the cell's type names.
func (p *part) content(isInline bool) (content, error) {
	var c content
	var into *[]byte
	p.value, p.inline = p.value[:0], p.inline[:0]
	inGuide := false
	for depth := p.depth; p.depth >= depth; {
		token, err := p.token()
		if err != nil {
			return c, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			into = p.bufferFor(t.Name.Local)
			inGuide = inGuide || t.Name.Local == "rPh"
			c.hasValue = c.hasValue || into != nil
			c.hasFormula = c.hasFormula || t.Name.Local == "f"
		case xml.EndElement:
			into = nil
			inGuide = inGuide && t.Name.Local != "rPh"
		case xml.CharData:
			if into != nil && !inGuide {
				*into = append(*into, t...)
			}
		}
	}
	stored := p.value
	if len(stored) == 0 || isInline && len(p.inline) > 0 {
		stored = p.inline
	}
	if text := unescape(string(stored)); strings.TrimSpace(text) != "" {
		c.text = text
	}
	return c, nil
}

func (p *part) bufferFor(element string) *[]byte {
	switch element {
	case "v":
		return &p.value
	case "t":
		return &p.inline
	}
	return nil
}

// unescape restores the characters that are written like _x000D_, and makes line
// breaks LF. Escapes are UTF-16, so _xD83D__xDE00_ is one character.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var plain strings.Builder
	for text != "" {
		units, rest := cutEscapes(text)
		if units != nil {
			text = rest
			plain.WriteString(string(utf16.Decode(units)))
			continue
		}
		plain.WriteByte(text[0])
		text = text[1:]
	}
	return strings.ReplaceAll(plain.String(), "\r\n", "\n")
}

// cutEscapes takes all the escapes from the start of a text.
func cutEscapes(text string) (units []uint16, rest string) {
	const size = len("_x0000_")
	for len(text) >= size && text[:2] == "_x" && text[size-1] == '_' {
		unit, err := strconv.ParseUint(text[2:size-1], 16, 16)
		if err != nil {
			break
		}
		units = append(units, uint16(unit))
		text = text[size:]
	}
	return units, text
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
