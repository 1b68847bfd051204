// Package sheet finds out what a table typed by people leaves unsaid: which row
// is the header, and how numbers and dates are written.
package sheet

import (
	"errors"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Depth is how many rows, not counting empty ones, may come up to the header.
const Depth = 50

// ErrEmpty is for a file in which no row could be the header.
var ErrEmpty = errors.New("the file is empty; it needs at least a header")

// Required returns the names that a header must hold to serve a request. If
// all its needs are optional, they are still what the header is known by.
func Required(request source.Request) []string {
	var names []string
	anyRequired := slices.ContainsFunc(request.Needs, func(need source.Need) bool { return !need.Optional })
	for _, need := range request.Needs {
		if !need.Optional || !anyRequired {
			names = append(names, need.Column)
		}
	}
	return names
}

// Sought returns the names of all the request's columns.
func Sought(request source.Request) (names []string) {
	for _, need := range request.Needs {
		names = append(names, need.Column)
	}
	return names
}

// A Search looks for the row that holds most of some names.
type Search map[string]bool

// NewSearch returns the search for these names.
func NewSearch(names []string) Search {
	s := Search{}
	for _, name := range names {
		s[loose(name)] = true
	}
	return s
}

func loose(name string) string { return text.Caseless(text.Squeeze(name)) }

// Ends reports whether no other row can do better than one that holds so many names.
func (s Search) Ends(held int) bool { return held > 0 && held >= len(s.Headed()) }

// Headed leaves out names such as column_1, which a header need not hold.
func (s Search) Headed() (names []string) {
	for name := range s {
		if positionOf(name) == 0 {
			names = append(names, name)
		}
	}
	return names
}

// Best returns the first of the rows that hold most names, and how many those
// are. If none has any, it takes the first row that is not much emptier than the
// fullest, as a title would be. There must be a row.
func (s Search) Best(rows [][]string) (row, held int) {
	fullest := 0
	for i, cells := range rows {
		if count := s.held(cells); count > held {
			if row, held = i, count; s.Ends(held) {
				break
			}
		}
		fullest = max(fullest, filled(cells))
	}
	if held == 0 {
		row = max(0, slices.IndexFunc(rows, func(cells []string) bool { return 2*filled(cells) > fullest || lacksOnlyCorner(cells, rows) }))
	}
	return row, held
}

// lacksOnlyCorner reports whether a row is ",v" above rows such as "North,7".
func lacksOnlyCorner(cells []string, rows [][]string) bool {
	return widthOf(cells) == 2 && filled(cells) == 1 && !slices.ContainsFunc(rows, func(r []string) bool { return widthOf(r) > 2 })
}

func (s Search) held(cells []string) int {
	found := map[string]bool{}
	for _, cell := range cells {
		if name := loose(cell); s[name] {
			found[name] = true
		}
	}
	return len(found)
}

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// Names returns a header's cells as the names of columns, without the empty ones
// at the end. They are trimmed, unless their spaces are all that tells them apart.
// A column without a heading is named by its position.
func Names(cells []string) []string {
	names, bearers := make([]string, len(cells)), map[string]int{}
	for i, cell := range cells {
		names[i] = text.Clean(cell)
		bearers[names[i]]++
	}
	for i, name := range names {
		if name != "" && bearers[name] > 1 {
			names[i] = strings.Replace(cells[i], strings.TrimSpace(cells[i]), name, 1)
		}
	}
	return nameUnheaded(names[:widthOf(names)])
}
