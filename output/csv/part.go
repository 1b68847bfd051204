package csv

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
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
	keys    []memberTexts
	columns []column

	prefix  []byte // the fields of all keys but the last, as in the previous row
	ends    []int  // where each key starts in prefix
	changed []int32
}

// A column is one of the current block.
type column struct {
	*query.Column
	query.Values
	ints []int64 // set if putScaled can write every value
}

func (f *file) newPart() query.Part {
	p := &part{
		file:    f,
		columns: make([]column, len(f.result.Columns)),
		prefix:  make([]byte, 0, chunkSize),
		ends:    make([]int, len(f.result.Keys)),
	}
	for _, key := range f.result.Keys {
		p.keys = append(p.keys, newMemberTexts(key, f.dialect))
	}
	return p
}

func (p *part) Flush() error {
	rows := p.out
	p.out = p.out[:0]
	return p.write(rows)
}

func (p *part) Add(block *query.Block) error {
	if block.Len == 0 {
		return nil
	}
	p.takeColumns(block)
	last := len(p.keys) - 1
	changed := p.findChanges(block)
	out := p.out
	for row, key := range changed {
		if last >= 0 {
			if int(key) < last {
				p.renewPrefix(block, row, int(key))
			}
			member := block.Members[last][row]
			slot := p.keys[last].slot(member)
			if slot.holds != member+1 {
				p.keys[last].prepare(slot, member)
			}
			out = appendText(appendText(out, p.prefix), slot.text)
		}
		for i := range p.columns {
			c := &p.columns[i]
			if at := len(out); c.ints != nil && c.ints[row] != decimal.EmptyInt && cap(out)-at >= len(numberRoom{}) {
				out = out[:at+putScaled((*numberRoom)(out[at:cap(out)]), c.ints[row], c.Scale)+1]
				out[len(out)-1] = p.separator
			} else {
				out = p.appendValue(out, c, row)
			}
		}
		out[len(out)-1] = '\n'
	}
	p.out = out
	return nil
}

func (p *part) takeColumns(block *query.Block) {
	for i, values := range block.Values {
		c := column{Column: &p.result.Columns[i], Values: values}
		if v := values.Numbers; values.Marks == nil && v.Form == decimal.Narrow && v.Scale == c.Scale && v.Scale < wordDigits {
			c.ints = v.Ints
		}
		p.columns[i] = c
	}
}

// findChanges gives for each row the first key that differs from the row before.
func (p *part) findChanges(block *query.Block) []int32 {
	changed := slices.Grow(p.changed[:0], block.Len)[:block.Len]
	last := len(p.keys) - 1
	for row := range changed {
		changed[row] = int32(last)
	}
	for key := last - 1; key >= 0; key-- {
		members := block.Members[key][:len(changed)]
		previous := members[0]
		for row, member := range members {
			first := changed[row]
			if member != previous {
				first = int32(key)
			}
			changed[row], previous = first, member
		}
	}
	changed[0], p.changed = 0, changed
	return changed
}

func (p *part) renewPrefix(block *query.Block, row, from int) {
	prefix := p.prefix[:p.ends[from]]
	for key := from; key < len(p.keys)-1; key++ {
		prefix = appendText(prefix, p.keys[key].text(block.Members[key][row]))
		p.ends[key+1] = len(prefix)
	}
	p.prefix = prefix
}

// appendText is append for a text with a capacity of at least a chunk.
func appendText(dst, text []byte) []byte {
	at := len(dst)
	if len(text) > chunkSize || cap(dst)-at < chunkSize {
		return append(dst, text...)
	}
	*(*chunk)(dst[at : at+chunkSize]) = *(*chunk)(text[:chunkSize])
	return dst[:at+len(text)]
}

func (p *part) appendValue(dst []byte, c *column, row int) []byte {
	if word, ok := layout.Word(c.Column, c.Values, row); ok {
		return p.appendField(dst, word)
	}
	if c.Numbers.IsEmpty(row) {
		return p.appendField(dst, "")
	}
	return append(c.Numbers.Append(dst, row, c.Scale), p.separator)
}
