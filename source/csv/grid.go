package csv

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
)

// A grid is a piece of text that starts with a row, split into fields.
type grid struct {
	delimiter byte
	// text is whole rows, each with its line break.
	text   []byte
	blocks []block
	// Field k, with any quotes, is text[bounds[k] : bounds[k+1]-1].
	bounds []uint32

	fields, rows, lines   int
	hasQuotes, hasReturns bool
	// broken are the places where text follows a closing quote.
	broken []uint32
	// linesBefore is by block, and is filled when first needed.
	linesBefore []uint32
}

// cut takes the whole rows at the start of a text, which must have [input.Slack].
// If the text is the last, it leaves only a row whose quote is never closed.
func (g *grid) cut(text []byte, last bool) (used int) {
	size := len(text)
	// After a CR that is last so far, an LF may yet come.
	if text = append(text, '\n'); !last || size == 0 || text[size-1] == '\n' {
		text = text[:size]
	}
	count := (len(text) + blockSize - 1) / blockSize
	g.blocks = slices.Grow(g.blocks[:0], count)[:count]
	g.hasReturns = classify(g.blocks, text[:size+input.Slack], g.delimiter)
	g.truncate(text, len(text))
	g.broken, g.linesBefore = g.broken[:0], g.linesBefore[:0]
	if g.count(); g.hasQuotes {
		g.hideQuoted()
		g.truncate(text, g.endOfRows())
		g.count()
	} else {
		g.dropUnfinished()
	}
	return min(len(g.text), size)
}

// truncate makes the grid the first so many bytes of the text.
func (g *grid) truncate(text []byte, size int) {
	g.text, g.blocks = text[:size], g.blocks[:(size+blockSize-1)/blockSize]
	if size%blockSize != 0 {
		last, keep := &g.blocks[len(g.blocks)-1], uint64(1)<<(size%blockSize)-1
		*last = block{last.ends & keep, last.breaks & keep, last.quotes & keep}
	}
}

func (g *grid) endOfRows() int {
	for i, b := range slices.Backward(g.blocks) {
		if b.ends&b.breaks != 0 {
			return i*blockSize + bits.Len64(b.ends&b.breaks)
		}
	}
	return 0
}

// dropUnfinished truncates a grid without quotes to whole rows, and keeps its counts right.
func (g *grid) dropUnfinished() {
	end := g.endOfRows()
	g.fields -= bytes.Count(g.text[end:], []byte{g.delimiter})
	g.truncate(g.text, end)
}

func (g *grid) count() {
	var fields, rows, lines int
	var quotes uint64
	for _, b := range g.blocks {
		fields += bits.OnesCount64(b.ends)
		rows += bits.OnesCount64(b.ends & b.breaks)
		lines += bits.OnesCount64(b.breaks)
		quotes |= b.quotes
	}
	g.fields, g.rows, g.lines, g.hasQuotes = fields, rows, lines, quotes != 0
}

// hideQuoted unmarks the ends that lie between quotes. Quotes open and close in
// turn, so that a doubled one closes and opens again. But one that would open in
// the middle of a field is an ordinary character.
func (g *grid) hideQuoted() {
	var carry uint64       // all ones, if the block starts between quotes
	var justClosed uint64  // 1, if the block starts after a closing quote
	justEnded := uint64(1) // 1, if the block starts a field
	for i := range g.blocks {
		b := &g.blocks[i]
		inside := alternate(b.quotes) ^ carry
		for checked := uint64(0); ; {
			odd := b.quotes & inside &^ ((b.ends|b.quotes)<<1 | justEnded | justClosed | checked)
			if odd == 0 {
				break
			}
			if first := odd & -odd; g.startsField(i*blockSize + bits.TrailingZeros64(first)) {
				checked |= first
			} else {
				b.quotes &^= first
				inside ^= -first
			}
		}
		closing := b.quotes &^ inside
		for odd := (closing<<1 | justClosed) &^ (b.ends | b.quotes); odd != 0; odd &= odd - 1 {
			if at := i*blockSize + bits.TrailingZeros64(odd); !g.endsField(at) {
				g.broken = append(g.broken, uint32(at))
			}
		}
		b.ends &^= inside
		carry, justClosed, justEnded = -(inside >> 63), closing>>63, b.ends>>63
	}
}

// alternate sets the bits from each odd set bit up to, but not including, the next.
func alternate(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

func (g *grid) isEnd(c byte) bool { return c == g.delimiter || c == '\n' || c == '\r' }

// startsField reports whether only spaces come before a place in its field.
func (g *grid) startsField(at int) bool {
	for at > 0 && !g.isEnd(g.text[at-1]) && g.text[at-1] == ' ' {
		at--
	}
	return at == 0 || g.isEnd(g.text[at-1])
}

// endsField reports whether only spaces come from a place on in its field.
func (g *grid) endsField(at int) bool {
	for at < len(g.text) && !g.isEnd(g.text[at]) && g.text[at] == ' ' {
		at++
	}
	return at >= len(g.text) || g.isEnd(g.text[at])
}

// split finds the bounds of the fields, after cut.
func (g *grid) split() {
	g.bounds = slices.Grow(g.bounds[:0], 1+g.fields+spreadSlack)[:1+g.fields]
	g.bounds[0] = 0
	spread(g.bounds[1:], g.blocks)
}

// A row is the fields from first up to end.
type row struct{ first, end int }

func (g *grid) eachRow() iter.Seq[row] {
	return func(yield func(row) bool) {
		first, before := 0, 0
		for _, b := range g.blocks {
			for last := b.ends & b.breaks; last != 0; last &= last - 1 {
				end := before + bits.OnesCount64(b.ends&(last^(last-1)))
				if !yield(row{first, end}) {
					return
				}
				first = end
			}
			before += bits.OnesCount64(b.ends)
		}
	}
}

// line counts the line breaks before a field.
func (g *grid) line(field int) int64 {
	if field == g.fields {
		return int64(g.lines)
	}
	if len(g.linesBefore) == 0 {
		count := 0
		for _, b := range g.blocks {
			g.linesBefore = append(g.linesBefore, uint32(count))
			count += bits.OnesCount64(b.breaks)
		}
	}
	i, bit := g.bounds[field]/blockSize, g.bounds[field]%blockSize
	return int64(g.linesBefore[i]) + int64(bits.OnesCount64(g.blocks[i].breaks&(1<<bit-1)))
}

// value returns what a field says, which may be a view of the grid's text.
func (g *grid) value(field int) string { return strings.TrimSpace(g.untrimmed(field)) }

func (g *grid) untrimmed(field int) string {
	return unquote(strings.TrimSuffix(view(g.text[g.bounds[field]:g.bounds[field+1]-1]), "\r"))
}

// values adds those of a row to dst.
func (g *grid) values(dst []string, r row) []string {
	for field := r.first; field < r.end; field++ {
		dst = append(dst, g.value(field))
	}
	return dst
}

// firstFilled returns the first of the fields that is not empty, or -1.
func (g *grid) firstFilled(r row) int {
	for field := r.first; field < r.end; field++ {
		if value := g.value(field); value != "" && value != "\x1a" { // DOS ended files with Ctrl-Z
			return field
		}
	}
	return -1
}

// unquote takes a field's quotes off.
func unquote(field string) string {
	if bare := strings.TrimLeft(field, " "); strings.HasPrefix(bare, `"`) {
		field = strings.TrimSuffix(strings.TrimRight(bare[1:], " \r"), `"`)
		field = strings.ReplaceAll(field, `""`, `"`)
		if strings.IndexByte(field, '\r') >= 0 { // the same text, whichever system saved it
			field = strings.ReplaceAll(strings.ReplaceAll(field, "\r\n", "\n"), "\r", "\n")
		}
	}
	return field
}

// view returns bytes as a string, which must not outlive their next change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
