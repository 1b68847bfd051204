package join

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A condition is as it was written, to be passed on, and typed, to test values.
// Its need counts among its relation's.
type condition struct {
	written source.Condition
	filter.Filter
}

// narrow returns the rows that must be kept, in the memory of passed, which may be
// that of rows. A value that cannot be read is kept.
func (c *condition) narrow(b source.Batch, rows source.Rows, passed []uint32, memo *source.Memo[bool]) []uint32 {
	picked := rows
	if rows == nil {
		picked = cube.Sequence(b.Len())
	}
	switch {
	case c.Numbers != nil:
		return c.Numbers.Narrow(b.Numbers(c.Need, rows), picked, c.Not, passed)
	case c.Texts == nil && c.Days == nil:
		return append(passed[:0], picked...)
	}
	texts := b.Texts(c.Need, rows)
	keeps := memo.Table(texts.Dict, func(code uint32) bool {
		return texts.Dict.Fault(code) != nil || c.Keeps(texts.Dict.Text(code))
	})
	count := 0
	for i, code := range texts.Codes {
		passed[count] = picked[i]
		count += mem.Bit(keeps[code])
	}
	return passed[:count]
}
