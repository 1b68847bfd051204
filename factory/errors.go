package factory

import (
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/internal/advice"
)

// A RowError says which of the caller's rows is at fault.
type RowError struct {
	// Index counts from 0.
	Index int
	Err   error
}

func (e *RowError) Error() string { return fmt.Sprintf("rows[%d]: %v", e.Index, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

func blame(dimension string, row int, err error) error {
	return fmt.Errorf("%s: %w", dimension, &RowError{row, err})
}

// errNilFunction is for each function that reads the caller's rows.
var errNilFunction = errors.New("the function that reads a row is nil")

// inGo has an error of the hierarchy builders advise this package's options,
// where it would advise the keys of a job file.
func inGo(err error) error {
	if advised, ok := errors.AsType[*advice.Error](err); ok {
		return errors.New(advised.Worded(optionFor))
	}
	return err
}

// optionNames leads from a job's key, or from its key and value, to what does the same here.
var optionNames = map[advice.Setting]string{
	advice.Set("roots", "many"):   "ManyRoots()",
	advice.Set("overlap", "sum"):  "OverlapSum()",
	advice.Set("overlap", "once"): "OverlapOnce()",
	advice.Set("case", "fold"):    "FoldCase()",
	advice.Set("case", "keep"):    "KeepCase()",
	advice.Set("ragged", true):    "Ragged()",
	advice.Key("ragged"):          "Ragged",
	advice.Key("pad"):             "Pad",
	advice.Key("prefixes"):        "FromPrefixes",
	advice.Key("total"):           "Total",
	advice.Key("year_starts"):     "YearStarts",
}

func optionFor(s advice.Setting) string {
	name, ok := optionNames[advice.Set(s.Key, s.Value)]
	if !ok {
		name = optionNames[advice.Key(s.Key)] + "(" + s.Value + ")"
	}
	if s.Imperative {
		return "pass factory." + name
	}
	return "factory." + name
}
