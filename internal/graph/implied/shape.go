// Package implied makes a dimension of the members that facts name: flat values,
// columns of levels, prefixes of codes, paths and dates.
//
// [Shape.Path] turns what a fact says into the ids from the root down to its
// member. When all facts are read, [Shape.Seal] makes a graph of those paths.
package implied

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

// Blank is the member of an empty value.
const Blank = "(blank)"

// LevelJoiner stands between the values of levels in an id.
const LevelJoiner = " > "

// Case settles members that differ only in letter case. The zero value refuses them.
type Case string

// The ways to settle letter case.
const (
	Fold Case = "fold"
	Keep Case = "keep"
)

// A Shape says how values spell a hierarchy. Of Levels, Prefixes, Separator and
// Calendar at most one is set; with none, the dimension is flat.
type Shape struct {
	// Levels is the number of columns, widest first.
	Levels int

	Prefixes []int
	Pad      int
	Ragged   bool

	Separator string

	Calendar   []string
	YearStarts int

	// Total renames the root.
	Total string
	Case  Case
	// AllWords takes Subtotal, Insgesamt and the like for totals too.
	AllWords bool
}

// ErrCrossTotal is the error of a total that is no member's: one such as
// "Total, Lake", which names something below the level that it totals.
var ErrCrossTotal = errors.New("a total is followed by a member, so it is the total of no member")

// Validate refuses a shape that contradicts itself.
func (s Shape) Validate() error {
	const longestPad = 1000
	forms := 0
	for _, set := range []bool{s.Levels > 0, len(s.Prefixes) > 0, s.Separator != "", len(s.Calendar) > 0} {
		if set {
			forms++
		}
	}
	switch {
	case forms > 1:
		return errors.New("a dimension takes only one of levels, prefixes, separator and calendar")
	case s.Levels > graph.MaxDepth || len(s.Prefixes) >= graph.MaxDepth:
		return graph.ErrTooDeep
	case (s.Pad != 0 || s.Ragged) && len(s.Prefixes) == 0:
		return advice.Errorf("%v and %v need %v", advice.Key("pad"), advice.Key("ragged"), advice.Key("prefixes"))
	case s.Pad < 0 || s.Pad > longestPad:
		return advice.Errorf("%v must be a length up to %d, not %d", advice.Key("pad"), longestPad, s.Pad)
	case s.Case != "" && s.Case != Fold && s.Case != Keep:
		return fmt.Errorf("case must be fold or keep, not %s", text.Quote(string(s.Case)))
	}
	for i, length := range s.Prefixes {
		if length < 1 || i > 0 && length <= s.Prefixes[i-1] {
			return fmt.Errorf("prefixes must be lengths that rise, such as [2, 3], not %v", s.Prefixes)
		}
	}
	return s.validateCalendar()
}

// Root is the id of the member above all others.
func (s Shape) Root() string { return cmp.Or(text.Clean(s.Total), "Total") }

// IsTotal reports whether a clean value is a word for a total.
func (s *Shape) IsTotal(value string) bool {
	if text.IsTotal(value) || s.AllWords && text.IsWordForTotal(value) {
		return true
	}
	return s.Total != "" && (value == s.Root() || s.Case != Keep && strings.EqualFold(value, s.Root()))
}

// Path returns the ids from below the root down to the member that a fact names
// with one value, or one per level. A date is as [calendar.Parse] reads it. If
// the fact is a total, the path is that of the parent that it stands for.
func (s Shape) Path(values []string) (path []string, isTotal bool, err error) {
	if want := max(s.Levels, 1); len(values) != want {
		return nil, false, fmt.Errorf("got %d values for %d levels", len(values), want)
	}
	if s.Levels > 0 {
		return s.joinedPath(slices.Clone(values))
	}
	value := text.Clean(values[0])
	switch {
	case value == "" || value == Blank:
		return []string{Blank}, false, nil
	case s.IsTotal(value):
		return nil, true, nil
	case s.Separator != "":
		return s.joinedPath(strings.SplitN(value, s.Separator, graph.MaxDepth+1))
	case len(s.Calendar) > 0:
		path, err = s.calendarPath(value)
		return path, false, err
	}
	return s.prefixPath(value), false, nil
}

// Joiner is what stands between the steps of an id, if ids are paths.
func (s *Shape) Joiner() string {
	if s.Levels > 0 {
		return LevelJoiner
	}
	return s.Separator
}

// joinedPath turns steps, in place, into ids that hold all the steps so far.
func (s Shape) joinedPath(steps []string) (path []string, isTotal bool, err error) {
	if len(steps) > graph.MaxDepth {
		return nil, false, graph.ErrTooDeep
	}
	for i, step := range steps {
		steps[i] = cmp.Or(text.Clean(step), Blank)
	}
	if total := slices.IndexFunc(steps, s.IsTotal); total >= 0 {
		if slices.ContainsFunc(steps[total:], func(step string) bool { return step != Blank && !s.IsTotal(step) }) {
			return nil, true, ErrCrossTotal
		}
		steps, isTotal = steps[:total], true
	}
	joiner := s.Joiner()
	whole, end := strings.Join(steps, joiner), 0
	for i, step := range steps {
		steps[i] = whole[:end+len(step)]
		end += len(step) + len(joiner)
	}
	return steps, isTotal, nil
}

func (s Shape) prefixPath(code string) []string {
	if len(code) < s.Pad && isDigits(code) {
		code = strings.Repeat("0", s.Pad-len(code)) + code
	}
	path := make([]string, 0, len(s.Prefixes)+1)
	end, characters := 0, 0
	for _, length := range s.Prefixes {
		for ; characters < length && end < len(code); characters++ {
			_, size := utf8.DecodeRuneInString(code[end:])
			end += size
		}
		path = append(path, strings.TrimSpace(code[:end]))
	}
	return slices.Compact(append(path, code))
}

func isDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// Step returns what a sealed member's id adds to its parent's: Travel, for Costs:Travel.
// Where ids are no paths, that is the id.
func (s *Shape) Step(g *graph.Graph, member uint32) string {
	if g.Level(member) < 2 || s.Joiner() == "" {
		return g.ID(member)
	}
	return g.ID(member)[len(g.ID(g.Upward().Of(member)[0]))+len(s.Joiner()):]
}
