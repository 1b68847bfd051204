package state

import (
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// A stored state is a header, its Values, the memory of low, and then each rest:
// a header, and the words of its digits. Only this process reads it.
type (
	header     struct{ form, scale, lows, rests int32 }
	restHeader struct{ cell, twos, tens, sign, words int }
)

// Store implements [cube.Storable]. The cells must have come by merging.
func (n *Numbers) Store(data []byte) []byte {
	var low []float64
	if slices.ContainsFunc(n.low, func(value float64) bool { return value != 0 }) {
		low = n.low
	}
	var cells []int
	for cell := 0; !n.rest.isEmpty() && cell < len(n.rest.places); cell++ {
		if n.rest.of(cell) != nil {
			cells = append(cells, cell)
		}
	}
	data = store(data, []header{{int32(n.Values.Form), int32(n.Values.Scale), int32(len(low)), int32(len(cells))}})
	switch n.Values.Form {
	case decimal.Narrow:
		data = storeInts(data, n.Values.Ints)
	case decimal.Wide:
		data = store(data, n.Values.Decimals)
	case decimal.Float:
		data = store(data, n.Values.Floats)
	}
	data = store(data, low)
	for _, cell := range cells {
		rest := n.rest.of(cell)
		words := rest.digits.Bits()
		data = store(data, []restHeader{{cell, rest.twos, rest.tens, rest.digits.Sign(), len(words)}})
		data = store(data, words)
	}
	return data
}

// Load implements [cube.Storable].
func (n *Numbers) Load(data []byte, cells int) []byte {
	head := make([]header, 1)
	data = load(head, data)
	n.Resize(0)
	n.Values.Shape(decimal.Form(head[0].form), int(head[0].scale), cells)
	switch n.Values.Form {
	case decimal.Narrow:
		data = loadInts(n.Values.Ints, data)
	case decimal.Wide:
		data = load(n.Values.Decimals, data)
	case decimal.Float:
		data = load(n.Values.Floats, data)
	}
	n.low = mem.Sized(n.low, int(head[0].lows))
	data = load(n.low, data)
	for range head[0].rests {
		data = n.loadRest(data)
	}
	return data
}

func (n *Numbers) loadRest(data []byte) []byte {
	head := make([]restHeader, 1)
	data = load(head, data)
	words := make([]big.Word, head[0].words)
	data = load(words, data)
	rest := n.term()
	rest.twos, rest.tens = head[0].twos, head[0].tens
	rest.digits.SetBits(words)
	if head[0].sign < 0 {
		rest.digits.Neg(&rest.digits)
	}
	n.addRest(head[0].cell, rest)
	return data
}

// storeInts packs codes that are small where the numbers are: empty, 0, -1, 1 and -2 are 0 to 4.
func storeInts(data []byte, values []int64) []byte {
	var codes [packed.BlockSize]uint64
	for block := range slices.Chunk(values, len(codes)) {
		for i, value := range block {
			codes[i] = uint64(value<<1^value>>63) + 1
		}
		data = packed.Append(data, codes[:len(block)])
	}
	return data
}

func loadInts(values []int64, data []byte) []byte {
	var codes [packed.BlockSize]uint64
	for block := range slices.Chunk(values, len(codes)) {
		data = packed.Cut(codes[:len(block)], data)
		for i, code := range codes[:len(block)] {
			block[i] = int64((code-1)>>1) ^ -int64((code-1)&1)
		}
	}
	return data
}

func store[T any](data []byte, values []T) []byte { return append(data, mem.Bytes(values)...) }

func load[T any](values []T, data []byte) []byte { return data[copy(mem.Bytes(values), data):] }
