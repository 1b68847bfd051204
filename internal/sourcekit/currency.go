package sourcekit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// Currencies sees to it that no column of a scan has two currency signs. Which
// sign came first is known only in the end, since workers overtake each other.
type Currencies struct {
	// whole watches the files that this one is read with, as part number part.
	whole *Currencies
	part  int

	lock   sync.Mutex
	firsts []sighting
}

// A sighting is the earliest value of a column that has a certain sign.
type sighting struct {
	column, sign, value string
	place               source.Place
}

type currenciesKey struct{}

// WatchCurrencies starts on a scan, given its context. Within combine.Concat, the
// signs of the other files count too.
func WatchCurrencies(ctx context.Context) *Currencies {
	if part, ok := ctx.Value(currenciesKey{}).(*Currencies); ok {
		return &Currencies{whole: part}
	}
	return &Currencies{}
}

// ForPart returns the context in which to scan one of several files.
func (c *Currencies) ForPart(ctx context.Context, part int) context.Context {
	return context.WithValue(ctx, currenciesKey{}, &Currencies{whole: c, part: part})
}

// Note records a value that has a sign. Any worker may call it, and a batch need
// only tell of the first with each sign.
func (c *Currencies) Note(column, sign, value string, place source.Place) {
	c.lock.Lock()
	defer c.lock.Unlock()
	seen := sighting{column, sign, strings.Clone(value), place}
	i := slices.IndexFunc(c.firsts, func(s sighting) bool { return s.column == column && s.sign == sign })
	if i < 0 {
		c.firsts = append(c.firsts, seen)
	} else if place.Compare(c.firsts[i].place) < 0 {
		c.firsts[i] = seen
	}
	if c.whole != nil {
		place.Part += c.part
		c.whole.Note(column, sign, value, place)
	}
}

// Check takes the outcome of the scan. It returns that, unless a second sign
// turned up earlier.
func (c *Currencies) Check(outcome error) error {
	var failed *source.Error
	if outcome != nil && !errors.As(outcome, &failed) {
		return outcome
	}
	slices.SortFunc(c.firsts, func(a, b sighting) int {
		if a.place == b.place {
			return strings.Compare(a.column, b.column)
		}
		return a.place.Compare(b.place)
	})
	signs := map[string]string{}
	for _, s := range c.firsts {
		if failed != nil && !precedes(s.place, failed.Place) {
			break
		}
		if first, ok := signs[s.column]; ok {
			return &source.Error{Place: s.place, Err: &source.ValueError{
				Column: s.column, Value: s.value, Problem: "has a second currency sign",
				Advice: func() string { return "; earlier values are in " + first },
			}}
		}
		signs[s.column] = s.sign
	}
	return outcome
}

// precedes allows for places of one file that differ in their part, as they do
// inside and outside of a combine.Concat.
func precedes(a, b source.Place) bool {
	if a.File == b.File {
		return a.Line < b.Line
	}
	return a.Part < b.Part
}
