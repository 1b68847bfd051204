package formula

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// An Input is an aggregate whose columns are among the needs of a request. It
// serves one scan.
type Input struct {
	typed   Aggregate
	program *program
}

// Compile adds the aggregate's columns to a request.
func (a Aggregate) Compile(request *source.Request) (*Input, error) {
	typed, err := a.Typed()
	if err != nil {
		return nil, err
	}
	input := &Input{typed, newProgram(sourcekit.WatchCurrencies(source.Request{Converted: request.Converted}))}
	if a.Func == Count && a.Value != nil && a.Value.Op == OpColumn {
		input.countColumn(a.Value.Text, request)
	} else {
		input.program.bind(typed.Value, request.Need)
	}
	input.program.bind(typed.Where, request.Need)
	return input, nil
}

// countColumn reads a column as numbers if they are parsed anyway, which saves a
// dictionary of them all, and else as text.
func (in *Input) countColumn(name string, request *source.Request) {
	column := &Node{Op: OpColumn, Text: name, Type: Number}
	need := source.Need{Column: name, Kind: source.Number}
	if !slices.Contains(request.Needs, need) {
		column.Type = Text
		need = source.Need{Column: name, Counted: true}
	}
	if !slices.Contains(request.Needs, need) {
		request.Needs = append(request.Needs, need)
	}
	in.typed.Value = column
	in.program.needs[column] = slices.Index(request.Needs, need)
}

// Check takes the outcome of the scan. It returns that, unless texts that the
// formula read as numbers had two currency signs before then.
func (in *Input) Check(outcome error) error { return in.program.currencies.Check(outcome) }

// A Reader gives one worker the values of an [Input]. Each result is read-only,
// and valid until the next call, or until the batch is asked for other rows.
type Reader struct {
	number numberStep
	text   textStep
	where  conditionStep
	// counted is set if the number only tells which rows count.
	counted bool
	// column is the need of a distinct column that has no condition, or else -1.
	column int

	scope  scope
	out    decimal.Vector
	faults faultList
}

// NewReader returns a reader for one worker.
func (in *Input) NewReader() *Reader {
	r, maker, value := &Reader{column: -1}, stepMaker{program: in.program}, in.typed.Value
	if in.typed.Where != nil {
		r.where = maker.condition(in.typed.Where)
	}
	switch {
	case in.typed.Func == Distinct && r.where != nil:
		r.text = &textChoice{condition: r.where, branches: [2]textStep{maker.text(value), newLiteral("")}}
	case in.typed.Func == Distinct:
		if r.text = maker.text(value); value.Op == OpColumn {
			r.column = in.program.needs[value]
		}
	case value == nil:
		r.number = &constant{value: decimal.New(1, 0)}
	case value.Type == Text:
		r.number = &presence{text: maker.text(value)}
	case in.typed.Func == Count && value.Op == OpColumn:
		r.number, r.counted = maker.number(value), true
	default:
		r.number = maker.wholeNumber(value)
	}
	return r
}

// Numbers gives the value of each row picked, which is empty where the condition
// does not hold. For a count, a row is not empty exactly if it counts. It is for
// every function but [Distinct].
func (r *Reader) Numbers(batch source.Batch, rows source.Rows) source.Numbers {
	s := r.scope.enter(batch, rows)
	values := r.number.numbers(s)
	unreadable := r.counted && len(values.Faults) > 0
	if r.where == nil && !unreadable {
		return values
	}
	copyVector(&r.out, values.Vector)
	if unreadable {
		values.Faults = r.countTexts(values.Faults)
	}
	if r.where == nil {
		return source.Numbers{Vector: &r.out, Faults: values.Faults}
	}
	holds, faults := r.where.truths(s)
	keepWhere(&r.out, holds)
	r.faults.of(faults)
	r.faults.add(values.Faults, func(row int) bool { return holds[row] == yes })
	return source.Numbers{Vector: &r.out, Faults: r.faults.list}
}

// countTexts counts the values that are no numbers, and returns the other faults,
// such as a computed column's division by zero.
func (r *Reader) countTexts(faults []source.Fault) (others []source.Fault) {
	for _, fault := range faults {
		if bad, ok := errors.AsType[*source.ValueError](fault.Err); ok && bad.Value != "" {
			r.out.Set(fault.Row, decimal.Decimal{})
		} else {
			others = append(others, fault)
		}
	}
	return others
}

func keepWhere(v *decimal.Vector, holds []truth) {
	if v.Form == decimal.Narrow {
		for row, n := range v.Ints {
			if holds[row] != yes {
				n = decimal.EmptyInt
			}
			v.Ints[row] = n
		}
		return
	}
	for row, t := range holds {
		if t != yes {
			v.SetEmpty(row)
		}
	}
}

// Texts gives the values of a [Distinct], which are empty where the condition
// does not hold. The faults include those of the dictionary's entries.
func (r *Reader) Texts(batch source.Batch, rows source.Rows) (source.Texts, []source.Fault) {
	return r.text.texts(r.scope.enter(batch, rows))
}

// Need returns the need whose texts are the reader's just as they stand, if there is one.
func (r *Reader) Need() (need int, ok bool) { return r.column, r.column >= 0 }

// Integers is to [Reader.Texts] what it is in a [source.Batch]: a shortcut that may decline.
func (r *Reader) Integers(batch source.Batch, rows source.Rows) ([]int64, bool) {
	if r.column < 0 {
		return nil, false
	}
	return batch.Integers(r.column, rows)
}

// presence is 1 for a text that is neither empty nor a mark for a missing value.
type presence struct {
	text textStep
	ones sourcekit.Readings[int64]
	out  decimal.Vector
}

func (p *presence) origin(int) string { return "" }

func (p *presence) numbers(s *scope) source.Numbers {
	in, faults := p.text.texts(s)
	p.out.Ints = lookUp(p.out.Ints, in.Codes, p.ones.Present(s, in.Dict, func(_ uint32, isPresent bool) int64 {
		if !isPresent {
			return decimal.EmptyInt
		}
		return 1
	}))
	for _, fault := range faults {
		p.out.SetEmpty(fault.Row)
	}
	return source.Numbers{Vector: &p.out, Faults: faults}
}
