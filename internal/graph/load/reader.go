package load

import (
	"errors"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A reader turns one worker's columns of ids into numbers.
type reader struct {
	links *graph.Links
	// known has, by need and code, the number of an id, once a row has had it.
	known []source.Memo[uint32]

	list           dictionary.List
	spans          []dictionary.Span
	codes, numbers []uint32

	// fault is the batch's first so far.
	fault source.Fault
}

func (r *reader) begin(batch source.Batch) { r.fault = source.Fault{Row: batch.Len()} }

func (r *reader) texts(batch source.Batch, need int) source.Texts {
	texts := batch.Texts(need, nil)
	for row := 0; row < r.fault.Row && texts.Dict.HasFaults(); row++ {
		if err := texts.Dict.Fault(texts.Codes[row]); err != nil {
			r.fault = source.Fault{Row: row, Err: err}
		}
	}
	return texts
}

// ids returns the number of each row's id, in new memory.
func (r *reader) ids(batch source.Batch, need int) []uint32 {
	if ids, ok := ability.Spell(batch, need, nil); ok {
		return r.numberSpelled(ids)
	}
	for need >= len(r.known) {
		r.known = append(r.known, source.Memo[uint32]{})
	}
	texts := r.texts(batch, need)
	known := r.known[need].Table(texts.Dict, func(uint32) uint32 { return graph.NoID })
	r.codes = r.codes[:0]
	for _, code := range texts.Codes {
		if known[code] == graph.NoID && texts.Dict.Text(code) != "" {
			known[code]++ // so that it is listed once
			r.list.Append(texts.Dict.Text(code))
			r.codes = append(r.codes, code)
		}
	}
	for i, number := range r.number(r.list.Take()) {
		known[r.codes[i]] = number
	}
	return mem.Gather(make([]uint32, len(texts.Codes)), known, texts.Codes)
}

// numberSpelled looks an id up once for all the rows that repeat it, as a shared member's do.
func (r *reader) numberSpelled(ids dictionary.Keys) []uint32 {
	numbers, last := make([]uint32, len(ids.Spans)), ""
	r.spans = r.spans[:0]
	for row, span := range ids.Spans {
		id := ids.At(row)
		if id == "" {
			continue
		}
		if id != last {
			r.spans = append(r.spans, span)
			last = id
		}
		numbers[row] = uint32(len(r.spans))
	}
	found := r.number(dictionary.Keys{Data: ids.Data, Spans: r.spans})
	for row, i := range numbers {
		numbers[row] = graph.NoID
		if i > 0 {
			numbers[row] = found[i-1]
		}
	}
	return numbers
}

func (r *reader) number(ids dictionary.Keys) []uint32 {
	r.numbers = mem.Sized(r.numbers, len(ids.Spans))
	if len(r.numbers) > 0 {
		r.links.Number(ids, r.numbers)
	}
	return r.numbers
}

func linesOf(batch source.Batch) []uint32 {
	lines := make([]uint32, batch.Len())
	for row := range lines {
		lines[row] = uint32(batch.Place(row).Line)
	}
	return lines
}

// blame gives an error a place, unless it has one.
func blame(at source.Place, err error) error {
	if _, ok := errors.AsType[*source.Error](err); ok {
		return err
	}
	return &source.Error{Place: at, Err: err}
}
