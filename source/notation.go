package source

import (
	"fmt"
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
	// Flags says that letters after a number or one of those texts are dropped: 123 p.
	Flags bool `json:",omitempty"`
	// Zone, unless empty, is one such as Europe/Berlin. A timestamp with an offset has
	// the day that it has there.
	Zone string `json:",omitempty"`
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

// A Spelling is what the user says about a file's notation. What it leaves
// empty is found from the file.
type Spelling struct {
	// Decimal is "." or ",".
	Decimal string
	// Date is "dmy" or "mdy".
	Date string
	// Missing and Flags are as in [Notation].
	Missing []string
	Flags   bool
	// Zone is as in [Notation].
	Zone string
}

// Validate reports a choice that does not exist.
func (s Spelling) Validate() error {
	if !slices.Contains([]string{"", ".", ","}, s.Decimal) {
		return fmt.Errorf("`decimal` is %q, but must be \".\" or \",\"", s.Decimal)
	}
	if !slices.Contains([]string{"", "dmy", "mdy"}, s.Date) {
		return fmt.Errorf("`date` is %q, but must be dmy or mdy", s.Date)
	}
	if s.Zone != "" && (&Notation{Zone: s.Zone}).Location() == nil {
		return fmt.Errorf("`timezone` is %q, but must be one such as Europe/Berlin or UTC", s.Zone)
	}
	return nil
}

// Notation returns what the spelling says, with all else unknown.
func (s Spelling) Notation() Notation {
	n := Notation{Flags: s.Flags, Mark: UnknownMark, Zone: s.Zone}
	switch s.Decimal {
	case ".":
		n.Mark = Point
	case ",":
		n.Mark = Comma
	}
	switch s.Date {
	case "dmy":
		n.Order = DayFirst
	case "mdy":
		n.Order = MonthFirst
	}
	for _, mark := range s.Missing {
		n.Missing = append(n.Missing, strings.TrimSpace(mark))
	}
	return n
}

func (n *Notation) orDefault() Notation {
	if n == nil {
		return Notation{}
	}
	return *n
}

// IsMissing reports whether a trimmed text stands for no value.
func (n *Notation) IsMissing(text string) bool {
	return text == "" || n != nil && (slices.Contains(n.Missing, text) || n.Flags && IsFlaggedMark(text, n.Missing))
}

// badValue copies the value, so that a caller may pass a view of its buffer.
func badValue(column, value, problem, advice string, otherNotation bool) error {
	err := &ValueError{Column: column, Value: strings.Clone(value), Problem: problem, OtherNotation: otherNotation}
	if advice != "" {
		err.Advice = func() string { return "; " + advice }
	}
	return err
}
