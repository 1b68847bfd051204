package source

import (
	"context"
	"maps"
)

// Computed stands in [Floats] for numbers that may turn out to be exact, and whose
// texts then have no trailing zeros.
const Computed = 128

// Floats returns the columns that hold binary floats, each with its bits (32 or
// 64), or else [Computed]. Whoever copies a source needs them, as their texts
// would not read back as the same numbers. A source that has any tells by a
// method of the same name.
func Floats(ctx context.Context, src Source) (map[string]int, error) {
	if typed, ok := src.(interface {
		Floats(context.Context) (map[string]int, error)
	}); ok {
		return typed.Floats(ctx)
	}
	return nil, nil
}

// Floats returns the columns that hold floats in every part.
func (c *concat) Floats(ctx context.Context) (common map[string]int, err error) {
	for i, part := range c.parts {
		floats, err := Floats(ctx, part)
		if err != nil || len(floats) == 0 {
			return nil, err
		}
		if i == 0 {
			common = maps.Clone(floats)
		}
		for name, bits := range common {
			if common[name] = max(bits, floats[name]); floats[name] == 0 {
				delete(common, name)
			}
		}
	}
	return common, nil
}
