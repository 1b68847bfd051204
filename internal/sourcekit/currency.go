package sourcekit

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// Currencies sees to it that no column of a scan has two currency signs. Which
// sign came first is known only in the end, since workers overtake each other.
type Currencies struct {
	// These, if set, are [source.Request.Currency] and [source.Request.Converted].
	outer     func(source.Sign)
	converted func(column string) bool

	lock sync.Mutex
	// firsts has the earliest value with each sign, in each column.
	firsts []source.Sign
}

// WatchCurrencies starts on a scan. Whoever made the request hears of the signs too.
func WatchCurrencies(request source.Request) *Currencies {
	return &Currencies{outer: request.Currency, converted: request.Converted}
}

// Note records a value that has a sign. Any worker may call it, and a batch need
// only tell of the first with each sign.
func (c *Currencies) Note(sign source.Sign) {
	if c.converted != nil && c.converted(sign.Column) {
		return
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	sign.Symbol = strings.Clone(sign.Symbol)
	sign.Value = strings.Clone(sign.Value)
	i := slices.IndexFunc(c.firsts, func(s source.Sign) bool { return s.Column == sign.Column && s.Symbol == sign.Symbol })
	switch {
	case i < 0:
		c.firsts = append(c.firsts, sign)
	case sign.Place.Compare(c.firsts[i].Place) < 0:
		c.firsts[i] = sign
	default:
		return
	}
	if c.outer != nil {
		c.outer(sign)
	}
}

// Check takes the outcome of the scan. It returns that, unless a second sign
// turned up earlier.
func (c *Currencies) Check(outcome error) error {
	var failed *source.Error
	if outcome != nil && !errors.As(outcome, &failed) {
		return outcome
	}
	slices.SortFunc(c.firsts, func(a, b source.Sign) int {
		if a.Place == b.Place {
			return strings.Compare(a.Column, b.Column)
		}
		return a.Place.Compare(b.Place)
	})
	signs := map[string]string{}
	for _, s := range c.firsts {
		if failed != nil && !precedes(s.Place, failed.Place) {
			break
		}
		if first, ok := signs[s.Column]; ok {
			return &source.Error{Place: s.Place, Err: &source.ValueError{
				Column: s.Column, Value: s.Value, Problem: "has a second currency sign",
				Advice: func() string {
					return "; earlier values are in " + first + ". Convert them by a column named rate, or give each its currency in a column, and that dimension additive: false"
				},
			}}
		}
		signs[s.Column] = s.Symbol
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
