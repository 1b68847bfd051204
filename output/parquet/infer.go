package parquet

import (
	"context"
	"slices"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/typed"
	"github.com/marrow-olap/marrow/source"
)

// A reading is a text as a value of the narrowest type that prints it back.
type reading struct {
	columnType
	empty bool
	// number is the value, which for a date is its day.
	number decimal.Decimal
}

func read(text string, notation *source.Notation) reading {
	switch {
	case text == "":
		return reading{empty: true}
	case text == "false":
		return reading{columnType: columnType{kind: boolean}}
	case text == "true":
		return reading{columnType: columnType{kind: boolean}, number: decimal.New(1, 0)}
	case text[0] != '-' && (text[0] < '0' || text[0] > '9'):
		return reading{}
	case len(text) == len(time.DateOnly) && text[4] == '-':
		if day, err := time.Parse(time.DateOnly, text); err == nil && day.Year() > 0 {
			return reading{columnType: columnType{kind: date}, number: decimal.New(typed.Day(day.Unix()), 0)}
		}
	}
	// With a decimal comma, 1.234 reads as a number that prints otherwise.
	figure, err := notation.ParseNumber("", text)
	number, printed := figure.Exact, make([]byte, 0, 48)
	if err != nil || figure.Empty || number.Scale() > decimal.MaxDigits || string(number.Append(printed)) != text {
		return reading{}
	}
	return reading{columnType: columnType{kind: exact, digits: max(1, number.WholeDigits()+number.Scale()), scale: number.Scale()}, number: number}
}

// A verdict is the type that suits all the values so far.
type verdict struct {
	columnType
	anyValue bool
}

func (v *verdict) admit(t columnType) {
	switch {
	case !v.anyValue:
		*v = verdict{t, true}
	case v.kind != t.kind || v.scale != t.scale:
		v.columnType = columnType{kind: plainText}
	default:
		v.digits = max(v.digits, t.digits)
	}
}

func (v *verdict) isText() bool { return v.anyValue && v.kind == plainText }

// settle gives a decimal all the digits of its storage, so that files which were
// converted one by one are likelier to agree.
func (t columnType) settle() columnType {
	if t.kind == exact {
		sizes := []int{digits32, digits64, decimal.MaxDigits}
		at, _ := slices.BinarySearch(sizes, t.digits)
		if t.digits = sizes[at]; t.scale == 0 && t.digits <= digits64 {
			t.kind = integer
		}
	}
	return t
}

// An extent is the room that computed numbers need.
type extent struct {
	form         decimal.Form
	whole, scale int
}

func (e *extent) widen(to extent) {
	*e = extent{max(e.form, to.form), max(e.whole, to.whole), max(e.scale, to.scale)}
}

func (e *extent) cover(numbers *decimal.Vector) {
	e.widen(extent{form: numbers.Form, scale: numbers.Scale})
	for row := 0; row < numbers.Len() && e.form != decimal.Float; row++ {
		if !numbers.IsEmpty(row) {
			e.whole = max(e.whole, numbers.Decimal(row).WholeDigits())
		}
	}
}

func (e *extent) columnType() columnType {
	if e.form == decimal.Float || e.whole+e.scale > decimal.MaxDigits {
		return columnType{kind: float, bits: 64}
	}
	return columnType{kind: exact, digits: e.whole + e.scale, scale: e.scale}
}

// An inference is one worker's look at one column.
type inference struct {
	verdict
	judged sourcekit.Readings[bool]
	extent extent
	// brought are the notations that its texts brought along.
	brought notationList
}

// inferTypes scans the source for the type of each column. It also lists those that have several notations.
func inferTypes(ctx context.Context, src source.Source, needs []source.Need, floatBits []int) (types []columnType, varied []int, err error) {
	workers := make([][]inference, parallel.Workers(0))
	for i := range workers {
		workers[i] = make([]inference, len(needs))
	}
	err = src.Scan(ctx, source.Request{Needs: needs, Workers: len(workers), Copy: true}, func(worker int, batch source.Batch) error {
		for i, bits := range floatBits {
			s := &workers[worker][i]
			if bits == 0 && batch.Texts(i, source.Rows{}).Dict.HasNotations() {
				s.brought.byCode(batch, batch.Texts(i, nil).Dict)
			}
			if bits >= ability.Computed {
				s.extent.cover(batch.Numbers(i, nil).Vector)
			} else if bits == 0 && !s.isText() && batch.Len() > 0 {
				s.look(batch, i)
			}
		}
		return nil
	})
	types = make([]columnType, len(needs))
	for i, bits := range floatBits {
		var all inference
		for _, inferences := range workers {
			all.merge(&inferences[i])
		}
		if len(all.brought.list) > 1 {
			varied = append(varied, i)
		}
		switch {
		case bits == 0:
			types[i] = all.settle()
		case bits >= ability.Computed:
			types[i] = all.extent.columnType().settle()
		default:
			types[i] = columnType{kind: float, bits: bits}
		}
	}
	return types, varied, err
}

func (s *inference) merge(other *inference) {
	if other.anyValue {
		s.admit(other.columnType)
	}
	s.extent.widen(other.extent)
	for _, notation := range other.brought.list {
		s.brought.number(&notation)
	}
}

func (s *inference) look(batch source.Batch, need int) {
	if integers, ok := sourcekit.IntegersToCopy(batch, need); ok {
		largest := decimal.New(max(-slices.Min(integers), slices.Max(integers), 1), 0)
		s.admit(columnType{kind: exact, digits: largest.WholeDigits()})
		return
	}
	texts := batch.Texts(need, nil)
	judged := s.judged.Table(batch, texts.Dict, func(uint32, *source.Notation) bool { return false })
	for _, code := range texts.Codes {
		if judged[code] {
			continue
		}
		judged[code] = true
		if r := read(texts.Dict.Text(code), sourcekit.NotationOf(batch, texts.Dict, code)); !r.empty {
			s.admit(r.columnType)
		}
	}
}
