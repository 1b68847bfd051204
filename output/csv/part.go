package csv

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/digits"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// Short texts are copied as one chunk of fixed size, which takes no call and no
// loop. What is copied beyond a text's end is overwritten by the next.
const chunkSize = 32

type chunk = [chunkSize]byte

// A part formats one stretch of rows after another. Every field is written with
// a separator after it, and a row's last separator becomes its line feed.
type part struct {
	*file
	out     []byte
	digits  *digits.Table
	columns []column

	steady  int     // so many keys are in the prefix; the others change in nearly every row
	prefix  []byte  // the fields of those keys, as in the previous row
	ends    []int   // where each key starts in prefix
	changed []int32 // per row, the first key that differs from the row before
}

// A column is one of the current block.
type column struct {
	*query.Column
	query.Values
	ints []int64 // set if PutScaled can write its numbers
}

func (f *file) newPart() query.Part {
	return &part{
		file:    f,
		digits:  digits.Shared(),
		columns: make([]column, len(f.result.Columns)),
		prefix:  make([]byte, 0, 4*chunkSize),
		ends:    make([]int, len(f.result.Keys)),
	}
}

func (p *part) Flush() error {
	rows := p.out
	p.out = p.out[:0]
	return p.write(rows)
}

func (p *part) Add(block *query.Block) error {
	for i, values := range block.Values {
		c := column{Column: &p.result.Columns[i], Values: values}
		if v := values.Numbers; values.Marks == nil && !c.Date && v.Form == decimal.Narrow && v.Scale == c.Scale && v.Scale < digits.PerWord {
			c.ints = v.Ints
		}
		p.columns[i] = c
	}
	p.findChanges(block)
	for first := 0; first < block.Len; first += mem.Stretch {
		end := min(first+mem.Stretch, block.Len)
		for key := range p.keys {
			p.keys[key].makeReady(block.Members[key][first:end])
		}
		for row := p.addShortRows(block, first, end); row < end; row = p.addShortRows(block, row+1, end) {
			p.addRow(block, row)
		}
	}
	return nil
}

// addRow adds any row.
func (p *part) addRow(block *query.Block, row int) {
	out := p.out
	if cap(out)-len(out) < 2*len(shortRow{}) {
		out = slices.Grow(out, len(out)+2*len(shortRow{}))
	}
	if int(p.changed[row]) < p.steady {
		p.renewPrefix(block, row)
	}
	out = appendText(out, p.prefix)
	for key := p.steady; key < len(p.keys); key++ {
		out = appendText(out, p.keys[key].text(block.Members[key][row]))
	}
	out = p.appendValues(out, row)
	out[len(out)-1] = '\n'
	p.out = out
}

// A shortRow has room for a prefix, a member and a number.
type shortRow = [3 * chunkSize]byte

// addShortRows is addRow for the commonest rows, which have short keys and one
// exact number. It returns the first row from there up to end that it cannot add.
func (p *part) addShortRows(block *query.Block, row, end int) int {
	last := len(p.keys) - 1
	if last != p.steady || len(p.columns) != 1 || p.columns[0].ints == nil {
		return row
	}
	members, pages := block.Members[last][:end], p.keys[last].pages
	ints, changed := p.columns[0].ints[:len(members)], p.changed[:len(members)]
	out, at, scale := p.out[:cap(p.out)], len(p.out), p.columns[0].Scale
	for ; row < len(members) && len(out)-at >= len(shortRow{}); row++ {
		if int(changed[row]) < last {
			p.renewPrefix(block, row)
		}
		member, n := members[row], ints[row]
		prefix, text := p.prefix, pages[member/pageMembers].Load().textOf(member)
		if len(text) > chunkSize || len(prefix) > chunkSize || n == decimal.EmptyInt {
			break
		}
		line := (*shortRow)(out[at:])
		copyChunk((*chunk)(line[:]), (*chunk)(prefix[:chunkSize]))
		copyChunk((*chunk)(line[len(prefix):]), (*chunk)(text[:chunkSize]))
		length := len(prefix) + len(text)
		if scale == 0 && digits.IsShort(n) {
			length += p.digits.PutShort(line[length:], n)
		} else {
			length += p.digits.PutScaled((*chunk)(line[length:]), n, scale)
		}
		line[length] = '\n'
		at += length + 1
	}
	p.out = out[:at]
	return row
}

func (p *part) appendValues(dst []byte, row int) []byte {
	for i := range p.columns {
		c, at := &p.columns[i], len(dst)
		if c.ints != nil && c.ints[row] != decimal.EmptyInt && cap(dst)-at >= chunkSize {
			dst = dst[:at+p.digits.PutScaled((*chunk)(dst[at:at+chunkSize]), c.ints[row], c.Scale)+1]
			dst[len(dst)-1] = p.separator
		} else if word, ok := layout.Word(c.Column, c.Values, row); ok || c.Numbers.IsEmpty(row) {
			dst = p.appendField(dst, word)
		} else {
			dst = append(c.Append(dst, c.Numbers, row), p.separator)
		}
	}
	return dst
}

// appendText is append for a text with a capacity of at least a chunk.
func appendText(dst, text []byte) []byte {
	at := len(dst)
	if len(text) > chunkSize || cap(dst)-at < chunkSize {
		return append(dst, text...)
	}
	copyChunk((*chunk)(dst[at:at+chunkSize]), (*chunk)(text[:chunkSize]))
	return dst[:at+len(text)]
}

// copyChunk takes two halves, since the compiler would make a call for the whole.
func copyChunk(to, from *chunk) {
	*(*[16]byte)(to[:16]) = [16]byte(from[:16])
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
}
