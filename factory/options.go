package factory

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
)

// An Option changes how a frame is built. One that does not apply to the kind of
// frame is an error.
type Option struct {
	name  string
	kinds kind
	set   func(*settings)
}

// A kind is a set of ways to build a frame.
type kind uint8

const (
	linked kind = 1 << iota
	levelled
	spelledOut
)

type settings struct {
	graph.Options
	implied.Shape
	byLabel, ambiguousAll bool
}

func settle(k kind, shape implied.Shape, options []Option) (settings, error) {
	s := settings{Shape: shape}
	if i := slices.IndexFunc(options, func(o Option) bool { return o.kinds&k == 0 }); i >= 0 {
		return s, fmt.Errorf("factory.%s does not apply to this kind of frame", cmp.Or(options[i].name, "Option{}"))
	}
	for _, option := range options {
		option.set(&s)
	}
	return s, inGo(s.Validate())
}

// ManyRoots accepts parents that have no row of their own as roots. Without it,
// only a hierarchy with no other root may have one.
func ManyRoots() Option {
	return Option{"ManyRoots", linked, func(s *settings) { s.ManyRoots = true }}
}

// OverlapSum adds up all the paths by which a shared bone reaches an ancestor. A
// frame with such paths and with weights needs this or [OverlapOnce].
func OverlapSum() Option {
	return Option{"OverlapSum", linked, func(s *settings) { s.Overlap = graph.OverlapSum }}
}

// OverlapOnce takes one of the paths by which a shared bone reaches an ancestor.
// They must weigh the same.
func OverlapOnce() Option {
	return Option{"OverlapOnce", linked, func(s *settings) { s.Overlap = graph.OverlapOnce }}
}

// MatchLabels has facts name bones by their labels, and not by their ids.
func MatchLabels() Option {
	return Option{"MatchLabels", linked, func(s *settings) { s.byLabel = true }}
}

// AmbiguousAll is [MatchLabels], where a fact whose label several bones bear
// counts under each of them, and once in the ancestors that they share.
func AmbiguousAll() Option {
	return Option{"AmbiguousAll", linked, func(s *settings) { s.byLabel, s.ambiguousAll = true, true }}
}

// Total renames the root that is put over levels and over implied hierarchies.
func Total(id string) Option {
	return Option{"Total", levelled | spelledOut, func(s *settings) { s.Total = id }}
}

// FoldCase merges values that differ only in letter case, which are otherwise an error.
func FoldCase() Option {
	return Option{"FoldCase", spelledOut, func(s *settings) { s.Case = implied.Fold }}
}

// KeepCase keeps apart values that differ only in letter case.
func KeepCase() Option {
	return Option{"KeepCase", spelledOut, func(s *settings) { s.Case = implied.Keep }}
}

// Pad restores the leading zeros of codes of digits, up to that length.
func Pad(length int) Option {
	return Option{"Pad", spelledOut, func(s *settings) { s.Pad = length }}
}

// Ragged accepts codes of digits that differ in length. Without it or [Pad] they
// are an error, since they may have lost leading zeros.
func Ragged() Option {
	return Option{"Ragged", spelledOut, func(s *settings) { s.Ragged = true }}
}

// YearStarts makes a calendar fiscal. From April, its periods are such as
// 2024/25 and 2024/25-Q1.
func YearStarts(month time.Month) Option {
	return Option{"YearStarts", spelledOut, func(s *settings) { s.YearStarts = int(month) }}
}
