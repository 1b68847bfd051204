package implied

import (
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

func (s *Shape) isFlat() bool {
	return s.Levels == 0 && len(s.Prefixes) == 0 && s.Separator == "" && len(s.Calendar) == 0
}

// IsOwnPath reports whether a clean value, or for levels the values joined, is the id of its member and
// spells the whole path, with nothing to tidy, pad or doubt. Costs:Travel is; "Costs : Travel" and Costs:Total are not.
func (s *Shape) IsOwnPath(id string) bool {
	switch {
	case id == "" || id == Blank || len(s.Calendar) > 0 || s.IsTotal(id):
		return false
	case len(s.Prefixes) > 0:
		return len(id) >= s.Pad && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf })
	case s.isFlat():
		return true
	}
	steps, isFilled := 0, false
	for step := range strings.SplitSeq(id, s.Joiner()) {
		if step == "" || len(step) != len(id) && text.Clean(step) != step || s.IsTotal(step) {
			return false
		}
		isFilled = isFilled || step != Blank
		steps++
	}
	if s.Levels > 0 {
		return isFilled && steps == s.Levels && strings.Count(id, ">") == steps-1
	}
	return isFilled && steps <= graph.MaxDepth
}

// OwnPath is [Shape.Path] for such an id.
func (s *Shape) OwnPath(id string) []string {
	values := []string{id}
	if s.isFlat() {
		return values
	}
	if s.Levels > 0 {
		values = strings.Split(id, s.Joiner())
	}
	path, _, _ := s.Path(values)
	return path
}

// parentOf returns the id before one in its own path, or "" for a child of the root.
func (s *Shape) parentOf(id string) string {
	end := 0
	for _, length := range s.Prefixes {
		if length < len(id) {
			end = length
		}
	}
	for joiner, next := s.Joiner(), 0; joiner != ""; next = end + len(joiner) {
		at := strings.Index(id[next:], joiner)
		if at < 0 {
			break
		}
		end = next + at
	}
	return id[:end]
}
