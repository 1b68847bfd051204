package state

import (
	"errors"
	"io"
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A stored state is a header, the memory of Values, that of low, and then each rest:
// a header, and the words of its digits. Only this process reads it.
type (
	header     struct{ form, scale, lows, rests int }
	restHeader struct{ cell, twos, tens, sign, words int }
)

// Store implements [cube.Storable]. The cells must have come by merging.
func (n *Numbers) Store(w io.Writer) error {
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
	head := []header{{int(n.Values.Form), n.Values.Scale, len(low), len(cells)}}
	if err := write(w, mem.Bytes(head), n.memory(), mem.Bytes(low)); err != nil {
		return err
	}
	for _, cell := range cells {
		rest := n.rest.of(cell)
		words := rest.digits.Bits()
		head := []restHeader{{cell, rest.twos, rest.tens, rest.digits.Sign(), len(words)}}
		if err := write(w, mem.Bytes(head), mem.Bytes(words)); err != nil {
			return err
		}
	}
	return nil
}

// Load implements [cube.Storable].
func (n *Numbers) Load(r io.Reader, cells int) error {
	head := make([]header, 1)
	if err := read(r, head); err != nil {
		return err
	}
	n.Resize(0)
	n.Values.Shape(decimal.Form(head[0].form), head[0].scale, cells)
	n.low = mem.Sized(n.low, head[0].lows)
	err := errors.Join(read(r, n.memory()), read(r, n.low))
	for i := 0; i < head[0].rests && err == nil; i++ {
		err = n.loadRest(r)
	}
	return err
}

func (n *Numbers) loadRest(r io.Reader) error {
	head := make([]restHeader, 1)
	if err := read(r, head); err != nil {
		return err
	}
	words := make([]big.Word, head[0].words)
	if err := read(r, words); err != nil {
		return err
	}
	rest := n.term()
	rest.twos, rest.tens = head[0].twos, head[0].tens
	rest.digits.SetBits(words)
	if head[0].sign < 0 {
		rest.digits.Neg(&rest.digits)
	}
	n.addRest(head[0].cell, rest)
	return nil
}

func (n *Numbers) memory() []byte {
	switch n.Values.Form {
	case decimal.Narrow:
		return mem.Bytes(n.Values.Ints)
	case decimal.Wide:
		return mem.Bytes(n.Values.Decimals)
	}
	return mem.Bytes(n.Values.Floats)
}

func write(w io.Writer, parts ...[]byte) error {
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func read[T any](r io.Reader, into []T) error {
	_, err := io.ReadFull(r, mem.Bytes(into))
	return err
}
