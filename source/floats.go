package source

import (
	"context"
	"maps"
)

// Floats returns the columns that hold binary floats, each with its bits: 32 or
// 64. Whoever copies a source needs them, as their texts would read back as exact
// numbers. A source that has any tells by a method of the same name.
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
