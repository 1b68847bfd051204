package join

import (
	"cmp"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/source"
)

// A condition is ready to test values. Its Need counts among its member's.
// A value that cannot be read passes.
type condition struct {
	source.Condition
	kind    source.Kind
	listed  map[string]bool
	numbers criteria.Range
}

func newCondition(written source.Condition, kind source.Kind) (condition, error) {
	c := condition{Condition: written, kind: kind, listed: map[string]bool{}}
	for _, value := range c.Values {
		if !c.Not {
			value = criteria.Look(value)
		}
		c.listed[value] = true
	}
	if kind != source.Number {
		return c, nil
	}
	var minErr, maxErr error
	c.numbers.Min, minErr = parseBound(c.Min)
	c.numbers.Max, maxErr = parseBound(c.Max)
	return c, cmp.Or(minErr, maxErr)
}

func parseBound(bound string) (*decimal.Decimal, error) {
	if bound == "" {
		return nil, nil
	}
	number, err := decimal.Parse(bound)
	return &number, err
}

func (c *condition) isRange() bool { return c.Min != "" || c.Max != "" }

// narrow returns the rows that pass, in the memory of passed, which may be that of rows.
func (c *condition) narrow(b source.Batch, rows source.Rows, passed []uint32, memo *source.Memo[bool]) []uint32 {
	if c.kind == source.Number {
		return c.narrowNumbers(b.Numbers(c.Need, rows), rows, passed)
	}
	texts := b.Texts(c.Need, rows)
	passes := memo.Table(texts.Dict, func(code uint32) bool {
		return texts.Dict.Fault(code) != nil || c.passesText(texts.Dict.Text(code))
	})
	count := 0
	for i, code := range texts.Codes {
		passed[count] = uint32(rowAt(rows, i))
		count += oneIf(passes[code])
	}
	return passed[:count]
}

func (c *condition) passesText(value string) bool {
	switch {
	case c.isRange():
		// A month passes if any of its days does.
		reaches := (value >= c.Min || strings.HasPrefix(c.Min, value)) && (value <= c.Max || strings.HasPrefix(value, c.Max))
		return c.Not || value != "" && reaches
	case c.Not:
		return !c.listed[value]
	}
	year, isDate := criteria.Year(value)
	return c.kind == source.Date || c.listed[criteria.Look(value)] || isDate && c.listed[year]
}

func (c *condition) narrowNumbers(numbers source.Numbers, rows source.Rows, passed []uint32) []uint32 {
	count := 0
	least, greatest, ok := c.numbers.Scaled(numbers.Scale)
	if ok && c.isRange() && numbers.Form == decimal.Narrow && len(numbers.Faults) == 0 {
		not := oneIf(c.Not)
		for i, value := range numbers.Ints {
			passed[count] = uint32(rowAt(rows, i))
			count += oneIf(value >= least)&oneIf(value <= greatest) ^ not
		}
		return passed[:count]
	}
	for i, faults := 0, numbers.Faults; i < numbers.Len(); i++ {
		passes := !c.isRange() || c.numbers.Holds(numbers.Vector, i) != c.Not
		for ; len(faults) > 0 && faults[0].Row == i; faults = faults[1:] {
			passes = true
		}
		passed[count] = uint32(rowAt(rows, i))
		count += oneIf(passes)
	}
	return passed[:count]
}
