package rollup

import (
	"errors"
	"fmt"
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// ErrOverflow reports a sum that its type cannot hold.
var ErrOverflow = errors.New("the sum overflows")

// A Number is what [Sum] adds up.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Sum adds values up, each times its weight. Integers are added exactly, and a
// cell that T cannot hold is an error: [ErrOverflow], or a fraction from the
// weights. Floats must be finite. They are added exactly too, and each cell is
// rounded once, so the order of the facts does not change a bit of it.
func Sum[T Number]() Aggregator[T, T] {
	if half := T(1) / 2; half != 0 {
		return Aggregator[T, T]{values: &floats[T]{}}
	}
	return Aggregator[T, T]{values: &integers[T]{}}
}

// SumDecimal is [Sum] for exact decimals. Results have no trailing zeros; round
// them to print a fixed number of places.
func SumDecimal() Aggregator[decimal.Decimal, decimal.Decimal] {
	return Aggregator[decimal.Decimal, decimal.Decimal]{values: &decimals{}}
}

// sums is the engine's own sum, which the columns of numbers are views of.
type sums struct{ state.Numbers }

func (s *sums) numbers() *state.Numbers { return &s.Numbers }

func (s *sums) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	s.Numbers.Merge(into, other.(interface{ numbers() *state.Numbers }).numbers(), from, weights)
}

// grow adds an empty cell, and returns which.
func (s *sums) grow() int {
	cell := s.Values.Len()
	s.Resize(cell + 1)
	return cell
}

type decimals struct{ sums }

func (d *decimals) Blank() cube.State { return &decimals{} }

func (d *decimals) AddFact(cell uint32, fact cube.State) {
	d.Numbers.AddFact(cell, &fact.(*decimals).Numbers)
}

func (d *decimals) put(value decimal.Decimal) error {
	d.Values.Set(d.grow(), value)
	return nil
}

func (d *decimals) get(cell int) (value decimal.Decimal, ok bool, err error) {
	if d.Values.IsEmpty(cell) {
		return value, false, nil
	}
	if value, err = d.Decimal(cell); err != nil {
		return value, false, fmt.Errorf("%w %d digits", ErrOverflow, decimal.MaxDigits)
	}
	return value.Trim(0), true, nil
}

type integers[T Number] struct{ decimals }

func (n *integers[T]) Blank() cube.State { return &integers[T]{} }

func (n *integers[T]) AddFact(cell uint32, fact cube.State) {
	n.Numbers.AddFact(cell, &fact.(*integers[T]).Numbers)
}

func (n *integers[T]) put(value T) error {
	small := int64(value)
	switch {
	case value > 0 && small < 0: // an unsigned value past 63 bits
		large, _ := decimal.FromWords(0, uint64(value), 0)
		return n.decimals.put(large)
	case small == decimal.EmptyInt || !n.plain():
		return n.decimals.put(decimal.New(small, 0))
	}
	n.Values.Ints = append(n.Values.Ints, small)
	return nil
}

// plain reports whether the cells are just int64s.
func (n *integers[T]) plain() bool { return n.Values.Form == decimal.Narrow && n.Values.Scale == 0 }

func (n *integers[T]) get(cell int) (value T, ok bool, err error) {
	if n.plain() && n.IsWhole() {
		if sum := n.Values.Ints[cell]; sum != decimal.EmptyInt && int64(T(sum)) == sum && (T(sum) < 0) == (sum < 0) {
			return T(sum), true, nil
		}
	}
	sum, ok, err := n.decimals.get(cell)
	if !ok {
		return 0, false, err
	}
	if sum.Scale() > 0 {
		return 0, false, fmt.Errorf("the weights make the sum %v, which is no %T; use SumDecimal", sum, value)
	}
	high, low := sum.Words()
	value = T(low)
	if fits := value >= 0 && high == 0 && uint64(value) == low || value < 0 && high == -1 && int64(value) == int64(low); !fits {
		return 0, false, fmt.Errorf("%w %T: it is %v; use a wider type, or SumDecimal", ErrOverflow, value, sum)
	}
	return value, true, nil
}

type floats[T Number] struct{ sums }

func (f *floats[T]) Blank() cube.State { return &floats[T]{} }

func (f *floats[T]) AddFact(cell uint32, fact cube.State) {
	f.Numbers.AddFact(cell, &fact.(*floats[T]).Numbers)
}

func (f *floats[T]) put(value T) error {
	if !finite(float64(value)) {
		return fmt.Errorf("%v cannot be added up", value)
	}
	f.Values.SetFloat(f.grow(), float64(value))
	return nil
}

func (f *floats[T]) get(cell int) (value T, ok bool, err error) {
	if f.Values.IsEmpty(cell) {
		return 0, false, nil
	}
	if value = T(f.Float64(cell)); !finite(float64(value)) {
		return 0, false, fmt.Errorf("%w %T", ErrOverflow, value)
	}
	return value, true, nil
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
