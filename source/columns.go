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
	for _, spell := range text.NameSpellings {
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
	index := text.NameIndex{Headings: columns}
	for i, need := range r.Needs {
		at, fitting := index.Find(need.Column)
		if fitting > 1 || fitting == 0 && !need.Optional {
			_, err := Find(columns, need.Column)
			return nil, err
		}
		found[i] = at
	}
	return found, nil
}
