package source

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
)

// A Place is where a row stands.
type Place struct {
	File string
	// Sheet is the name of a workbook's sheet. Where there are several, File ends with it too.
	Sheet string
	// Part tells apart the files and sheets that are read as one, and rises in their order.
	Part int
	// Line counts from 1: lines of text, or else rows. It is 0 where unknown.
	Line int64
}

// String gives file:line, or as much of it as is known.
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Path is the file without its sheet.
func (p Place) Path() string { return strings.TrimSuffix(p.File, "["+p.Sheet+"]") }

// Compare orders places as they are read.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Part, other.Part), cmp.Compare(p.Line, other.Line))
}

// Errorf returns an error at this place.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Errorf(format, args...)}
}

// An Error is a problem with the user's input, and where it is.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string {
	if e.Place.File == "" {
		return e.Err.Error()
	}
	return e.Place.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// A ValueError is a value that its column cannot have. Those with the same
// Column and Problem are one kind of mistake.
type ValueError struct {
	Column, Value string
	// Problem follows the value in a sentence: "is not a number".
	Problem string
	// OtherNotation says that the value could be read with another [Mark] or [Order].
	OtherNotation bool
	// Advice, if set, gives the likely fix. It is a function, because searching
	// for the nearest name is too slow for errors that nobody reads.
	Advice func() string
}

func (e *ValueError) Error() string {
	message := fmt.Sprintf("column %s: %s %s", text.Quote(e.Column), text.Quote(e.Value), e.Problem)
	if e.Advice != nil {
		message += e.Advice()
	}
	return message
}
