package source

import (
	"slices"
	"strings"
)

// A Notation is how a file writes numbers and dates as text. Nil and the zero
// value have a decimal point, and refuse dates that can be read in two ways.
type Notation struct {
	Mark  Mark
	Order Order
	// Missing are the texts that mean "no value" in a column of numbers, besides
	// the empty one.
	Missing []string
}

// Mark is what stands between a number's whole part and its fraction.
type Mark uint8

// Under UnknownMark, only numbers that can be read in just one way are taken.
const (
	Point Mark = iota
	Comma
	UnknownMark
)

// Order says whether 03/04/2024 is in April or in March.
type Order uint8

// Under UnknownOrder, only dates that can be read in just one way are taken.
const (
	UnknownOrder Order = iota
	DayFirst
	MonthFirst
)

func (n *Notation) orDefault() Notation {
	if n == nil {
		return Notation{}
	}
	return *n
}

// isMissing reports whether a trimmed text stands for no value.
func (n *Notation) isMissing(text string) bool {
	return text == "" || slices.Contains(n.orDefault().Missing, text)
}

// badValue copies the value, so that a caller may pass a view of its buffer.
func badValue(column, value, problem, advice string) error {
	err := &ValueError{Column: column, Value: strings.Clone(value), Problem: problem}
	if advice != "" {
		err.Advice = func() string { return "; " + advice }
	}
	return err
}
