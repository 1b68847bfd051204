package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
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
	buffer  []byte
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

// token gives [io.EOF] only after a whole document.
func (p *part) token() (xml.Token, error) {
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
// in several fonts, and leaves out guides to its pronunciation.
func (p *part) content() (content, error) {
	var c content
	p.buffer = p.buffer[:0]
	isText, inGuide := false, false
	for depth := p.depth; p.depth >= depth; {
		token, err := p.token()
		if err != nil {
			return c, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			isText, inGuide = t.Name.Local == "v" || t.Name.Local == "t", inGuide || t.Name.Local == "rPh"
			c.hasValue, c.hasFormula = c.hasValue || isText, c.hasFormula || t.Name.Local == "f"
		case xml.EndElement:
			isText, inGuide = false, inGuide && t.Name.Local != "rPh"
		case xml.CharData:
			if isText && !inGuide {
				p.buffer = append(p.buffer, t...)
			}
		}
	}
	if text := unescape(string(p.buffer)); strings.TrimSpace(text) != "" {
		c.text = text
	}
	return c, nil
}

// unescape restores the characters that are written like _x000D_, and makes line breaks LF.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var plain strings.Builder
	for text != "" {
		if len(text) >= len("_x0000_") && text[:2] == "_x" && text[6] == '_' {
			if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				plain.WriteRune(rune(code))
				text = text[7:]
				continue
			}
		}
		plain.WriteByte(text[0])
		text = text[1:]
	}
	return strings.ReplaceAll(plain.String(), "\r\n", "\n")
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
