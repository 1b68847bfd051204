package combine

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// Fill returns the source in which an empty cell of these columns repeats the one above
// it, within its file or sheet. A mark for a missing value is not empty.
func Fill(src source.Source, columns ...string) source.Source {
	return ordered{columns: slices.Clone(columns), rewrite: newFiller}.around(src)
}

func newFiller(request *source.Request, need int) rewriter {
	if request.Needs[need].Kind != source.Number {
		return &textFiller{need: need}
	}
	request.Needs = append(request.Needs, source.Need{Column: request.Needs[need].Column})
	return &numberFiller{need: need, written: len(request.Needs) - 1}
}

// A textFiller has a dictionary of its own, since the source's may change between batches.
type textFiller struct {
	need   int
	own    sourcekit.Interner
	copied source.Memo[uint32]
	codes  []uint32
	above  uint32
}

func (f *textFiller) next(batch source.Batch, isFirst bool) rewritten {
	empty := f.own.Add("", nil)
	if isFirst {
		f.above = empty
	}
	in := batch.Texts(f.need, nil)
	f.codes = sourcekit.Translate(f.codes, in.Codes, f.copied.Table(in.Dict, func(code uint32) uint32 {
		switch value := in.Dict.Text(code); {
		case in.Dict.Fault(code) != nil:
			return f.own.Dict.AddFault(value, in.Dict.Fault(code))
		case value == "":
			return empty
		default:
			return f.own.Add(value, in.Dict.Notation(code))
		}
	}))
	for row, code := range f.codes {
		if code != empty {
			f.above = code
		}
		f.codes[row] = f.above
	}
	return rewritten{texts: source.Texts{Codes: f.codes, Dict: &f.own.Dict}}
}

// A numberFiller reads its column as text too, to tell an empty cell from a missing value.
type numberFiller struct {
	need, written int
	vector        decimal.Vector
	faults        []source.Fault
	// above has one row, and aboveFault is why that could not be read.
	above      decimal.Vector
	aboveFault error
}

func (f *numberFiller) next(batch source.Batch, isFirst bool) rewritten {
	if isFirst {
		f.above.Reset(1)
		f.aboveFault = nil
	}
	in, written := batch.Numbers(f.need, nil), batch.Texts(f.written, nil)
	f.vector.Reset(batch.Len())
	f.vector.Rescale(in.Scale)
	f.faults = f.faults[:0]
	for row, code := range written.Codes {
		if written.Dict.Text(code) != "" {
			f.above.Reset(1)
			f.above.SetFrom(0, in.Vector, row)
			f.aboveFault = nil
		}
		if len(in.Faults) > 0 && in.Faults[0].Row == row {
			f.aboveFault = in.Faults[0].Err
			in.Faults = in.Faults[1:]
		}
		f.vector.SetFrom(row, &f.above, 0)
		if f.aboveFault != nil {
			f.faults = append(f.faults, source.Fault{Row: row, Err: f.aboveFault})
		}
	}
	return rewritten{numbers: source.Numbers{Vector: &f.vector, Faults: f.faults}}
}
