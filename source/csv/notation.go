package csv

import (
	"bytes"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// A sampler works out a file's notation from the rows below its header.
type sampler struct {
	in        peeker
	spelling  source.Spelling
	delimiter byte
	needs     []source.Need
	columns   []int // by need
}

// A peeker gives the next bytes of a file, or else says why there are fewer.
type peeker interface {
	Peek(n int) (ahead []byte, end error)
}

// A keptStart is a copy of the start of a file.
type keptStart struct {
	bytes []byte
	end   error
}

func (k keptStart) Peek(n int) ([]byte, error) {
	if n <= len(k.bytes) {
		return k.bytes[:n], nil
	}
	return k.bytes, k.end
}

// deferred copies the sample, so that the notation can be worked out after the file is closed.
func (s sampler) deferred() *ability.Deferred {
	ahead, end := s.in.Peek(sheet.SampleSize)
	s.in = keptStart{bytes.Clone(ahead), end}
	return &ability.Deferred{Notation: sync.OnceValue(func() *source.Notation { return whole(s.settleMark(), s.settleOrder()) })}
}

func whole(forNumbers, forDates *source.Notation) *source.Notation {
	all := *forNumbers
	all.Order = forDates.Order
	return &all
}

func (s sampler) settleMark() *source.Notation {
	n := s.spelling.Notation()
	if n.Mark != source.UnknownMark {
		return &n
	}
	mark, direct := s.sample().Mark()
	switch n.Mark = mark; {
	case direct || s.delimiter != ',':
	case mark == source.Comma: // in a column that is not read as numbers, "1,2" may be a list
		n.Mark = source.UnknownMark
	default:
		n.Mark = source.Point
	}
	return &n
}

func (s sampler) settleOrder() *source.Notation {
	n := s.spelling.Notation()
	if n.Order == source.UnknownOrder {
		n.Order = s.sample().Order()
	}
	return &n
}

// sample reads little at first, because the first rows tend to settle the matter.
func (s sampler) sample() sheet.Sample {
	rows := func(yield func([]string) bool) {
		g, seen := &grid{delimiter: s.delimiter}, 0
		var cells []string
		for _, size := range []int{256, 4 << 10, sheet.SampleSize} {
			_, end := g.load(s.in, size)
			for r := range g.eachRow() {
				if r.first < seen {
					continue
				}
				if cells = g.values(cells[:0], r); !yield(cells) {
					return
				}
			}
			if seen = g.fields; end != nil {
				return
			}
		}
	}
	return sheet.Sample{Rows: rows, Needs: s.needs, Columns: s.columns, Flags: s.spelling.Flags}
}
