package sourcekit

import (
	"context"

	"github.com/marrow-olap/marrow/source"
)

// Computed stands in [Floats] for numbers that may turn out to be exact, and whose
// texts then have no trailing zeros. Those of Computed+n keep at least n places.
const Computed = 128

// Places returns how many places the texts of a column in [Floats] have at least.
func Places(bits int) int { return max(0, bits-Computed) }

// Floats returns the columns that hold binary floats, each with its bits (32 or
// 64), or else [Computed]. Whoever copies a source needs them, as their texts
// would not read back as the same numbers. A source that has any tells by a
// method of the same name.
func Floats(ctx context.Context, src source.Source) (map[string]int, error) {
	if typed, ok := src.(interface {
		Floats(context.Context) (map[string]int, error)
	}); ok {
		return typed.Floats(ctx)
	}
	return nil, nil
}
