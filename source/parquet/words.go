package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"golang.org/x/sys/cpu"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// Words implements the ability of that name, for integers of 64 bits.
func (b *batch) Words(index int, rows source.Rows) (words []int64, unsigned, ok bool) {
	n := &b.needs[index]
	c := n.column
	if n.Kind != source.Text || !c.isInteger() || !c.isID() || c.width != 8 {
		return nil, false, false
	}
	p := n.pick(rows)
	n.numbers.integers = sized(n.numbers.integers, len(p.indices))
	words, values := n.numbers.integers, view[[8]byte](p)
	if p.isWhole() && !cpu.IsBigEndian {
		copy(unsafecast.Slice[[8]byte](words), values)
		if slices.Contains(words, decimal.EmptyInt) {
			return nil, false, false
		}
		return words, c.meaning == isUnsigned, true
	}
	for i, index := range p.indices {
		if int(index) >= len(values) {
			words[i] = decimal.EmptyInt
			n.null()
			continue
		}
		words[i] = int64(binary.LittleEndian.Uint64(values[index][:]))
		if words[i] == decimal.EmptyInt {
			return nil, false, false
		}
	}
	return words, c.meaning == isUnsigned, true
}
