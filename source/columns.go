package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
)

// ErrNoColumn is what [Find] wraps when no column fits.
var ErrNoColumn = errors.New("there is no column")

// A NoColumnError is [ErrNoColumn] with the name that was sought.
type NoColumnError struct {
	Name string
	// Detail follows the name in the message: where it was sought, or what is near it.
	Detail string
}

func (e *NoColumnError) Error() string {
	return fmt.Sprintf("%v %s%s", ErrNoColumn, text.Quote(e.Name), e.Detail)
}

func (e *NoColumnError) Unwrap() error { return ErrNoColumn }

// Find returns the index of the column of that exact name, or else of the one
// that differs only in letter case and outer spaces, or else in line breaks and runs of spaces too.
func Find(columns []string, name string) (int, error) {
	exact := func(s string) string { return s }
	loose := func(s string) string { return text.Caseless(text.Clean(s)) }
	squeezed := func(s string) string { return text.Caseless(text.Squeeze(s)) }
	for _, spell := range []func(string) string{exact, loose, squeezed} {
		found, want := -1, spell(name)
		for i, column := range columns {
			if spell(column) != want {
				continue
			}
			if found >= 0 {
				return -1, fmt.Errorf("columns %d and %d are both named %s; rename one", found+1, i+1, text.Quote(name))
			}
			found = i
		}
		if found >= 0 {
			return found, nil
		}
	}
	advice := text.Suggest(name, slices.Values(columns))
	if advice == "" {
		advice = " among " + text.Quote(strings.Join(columns, ", "))
	}
	return -1, &NoColumnError{Name: name, Detail: advice}
}

// Locate finds the column of each need. An optional one that is missing gets -1.
func (r *Request) Locate(columns []string) ([]int, error) {
	found := make([]int, len(r.Needs))
	for i, need := range r.Needs {
		var err error
		if found[i], err = Find(columns, need.Column); err != nil && (!need.Optional || !errors.Is(err, ErrNoColumn)) {
			return nil, err
		}
	}
	return found, nil
}
