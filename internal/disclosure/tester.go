package disclosure

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
)

// Contributions are those of package confidentiality, which documents them.
type Contributions struct {
	Contributors int
	Largest      []decimal.Decimal
	Total        decimal.Decimal
	NonZero      int
}

// A Rule is one of package confidentiality.
type Rule interface {
	Name() string
	Looks() int
	Sensitive(c *Contributions) bool
	Level(c *Contributions) *big.Rat
}

// Frequency is the name of the rule that also applies to counts.
const Frequency = "frequency"

// A Status is Safe, Secondary, or FirstRule plus the index of the rule that applies.
type Status uint8

// The statuses.
const (
	Safe Status = iota
	Secondary
	FirstRule
)

// MaxRules is how many rules a status can tell apart, with a value to spare.
const MaxRules = 250

// Or returns the status of a row that holds cells of both statuses.
func (s Status) Or(other Status) Status {
	if s >= FirstRule && other >= FirstRule {
		return min(s, other)
	}
	return max(s, other)
}

// RulesOf converts the rules of package confidentiality.
func RulesOf[R Rule](given []R) []Rule {
	rules := make([]Rule, len(given))
	for i, rule := range given {
		rules[i] = rule
	}
	return rules
}

// Words returns the name of each status.
func Words[R Rule](rules []R) []string {
	words := []string{Safe: "safe", Secondary: "secondary"}
	for _, rule := range rules {
		words = append(words, rule.Name())
	}
	return words
}

// Amounts are one measure, with a row for each contributor to each cell.
type Amounts struct {
	// Count says that the values count facts, and so 0 is no value.
	Count bool
	// Plain and Grossed are without and with sampling weights. They may be the same.
	Plain, Grossed *decimal.Vector
}

func (a *Amounts) lacks(row int) bool {
	return a.Plain.IsEmpty(row) || a.Count && a.Plain.Ints[row] == 0
}

// A Tester applies the rules to one cell after another. It is for one goroutine.
type Tester struct {
	rules []Rule
	looks int

	cell    Contributions // the last that was tested
	counted bool
	sizes   []int64
	rounded [2]decimal.Vector
}

// NewTester returns a tester for at most [MaxRules] rules.
func NewTester[R Rule](rules []R) *Tester {
	t := &Tester{}
	for _, rule := range rules {
		t.rules, t.looks = append(t.rules, rule), max(t.looks, rule.Looks())
	}
	return t
}

// Test judges the cell whose contributors are in some consecutive rows.
func (t *Tester) Test(a Amounts, from, to int) (Status, error) {
	t.counted = a.Count
	if err := t.gather(a, from, to); err != nil {
		return Safe, err
	}
	return t.Judge(&t.cell, a.Count), nil
}

// Looks is how many of the largest contributions the rules need.
func (t *Tester) Looks() int { return t.looks }

// Judge is [Tester.Test] for contributions that are gathered already. Those of a count meet only the frequency rule.
func (t *Tester) Judge(cell *Contributions, count bool) Status {
	for i, rule := range t.rules {
		if cell.Contributors > 0 && (!count || rule.Name() == Frequency) && rule.Sensitive(cell) {
			return FirstRule + Status(i)
		}
	}
	return Safe
}

// level returns the protection level of the last cell, which was sensitive.
func (t *Tester) level() exact.Number {
	if t.counted {
		return exact.Int(1)
	}
	level, applies := t.levelBy(false)
	if !applies {
		level, _ = t.levelBy(true)
	}
	return level
}

// levelWithoutMargin is 0 for a cell that only has too few contributors.
func (t *Tester) levelWithoutMargin() (level exact.Number) {
	if !t.counted {
		level, _ = t.levelBy(false)
	}
	return level
}

// levelBy returns the highest level of the frequency rules that apply, or of the others.
func (t *Tester) levelBy(frequency bool) (level exact.Number, applies bool) {
	for _, rule := range t.rules {
		if (rule.Name() == Frequency) != frequency || !rule.Sensitive(&t.cell) {
			continue
		}
		if own := rule.Level(&t.cell); own != nil && exact.Rat(own).Cmp(level) > 0 {
			level = exact.Rat(own)
		}
		applies = true
	}
	return level, applies
}

// gather takes a cell's contributions as they are if they are exact, and their total
// fits 38 digits. Otherwise it rounds them, as it must 600000.00 twice and 5.55e-17.
func (t *Tester) gather(a Amounts, from, to int) error {
	var err error
	if a.Plain.Form == decimal.Float || a.Grossed.Form == decimal.Float {
		err = t.gatherCopy(a, from, to, makeExact)
	} else {
		err = t.gatherExact(a, from, to)
	}
	if err != nil {
		return t.gatherCopy(a, from, to, round)
	}
	return nil
}

func (t *Tester) gatherCopy(a Amounts, from, to int, copyRows func(into, values *decimal.Vector, from, to int) error) error {
	for i, values := range []*decimal.Vector{a.Plain, a.Grossed} {
		if err := copyRows(&t.rounded[i], values, from, to); err != nil {
			return err
		}
	}
	a.Plain, a.Grossed = &t.rounded[0], &t.rounded[1]
	return t.gatherExact(a, 0, to-from)
}

func (t *Tester) gatherExact(a Amounts, from, to int) (err error) {
	t.cell = Contributions{Largest: t.cell.Largest[:0]}
	if a.Plain.Form == decimal.Narrow && a.Grossed.Form == decimal.Narrow {
		return t.gatherNarrow(a, from, to)
	}
	for row := from; row < to && err == nil; row++ {
		if !a.lacks(row) {
			t.cell.Contributors++
			t.cell.NonZero += max(a.Plain.Decimal(row).Sign(), -a.Plain.Decimal(row).Sign())
			t.cell.Largest = keepLargest(t.cell.Largest, t.looks, a.Plain.Decimal(row).Abs())
			t.cell.Total, err = t.cell.Total.Add(a.Grossed.Decimal(row).Abs())
		}
	}
	return err
}

func (t *Tester) gatherNarrow(a Amounts, from, to int) (err error) {
	none := int64(decimal.EmptyInt)
	if a.Count {
		none = 0
	}
	var high, low, carry uint64
	sizes, grossed, contributors := t.sizes[:0], a.Grossed.Ints[from:to], 0
	least := int64(-1) // what a size must exceed to be among the largest
	for i, value := range a.Plain.Ints[from:to] {
		if value == none || value == decimal.EmptyInt {
			continue
		}
		contributors++
		if value != 0 {
			t.cell.NonZero++
		}
		low, carry = bits.Add64(low, uint64(max(grossed[i], -grossed[i])), 0)
		high += carry
		if size := max(value, -value); size > least && t.looks > 0 {
			if len(sizes) < t.looks {
				sizes = append(sizes, 0)
			}
			at := len(sizes) - 1
			for ; at > 0 && sizes[at-1] < size; at-- {
				sizes[at] = sizes[at-1]
			}
			if sizes[at] = size; len(sizes) == t.looks {
				least = sizes[t.looks-1]
			}
		}
	}
	for _, size := range sizes {
		t.cell.Largest = append(t.cell.Largest, decimal.New(size, a.Plain.Scale))
	}
	t.sizes, t.cell.Contributors = sizes, contributors
	t.cell.Total, err = decimal.FromWords(int64(high), low, a.Grossed.Scale)
	return err
}

// keepLargest adds a value to a descending list of at most so many.
func keepLargest(list []decimal.Decimal, most int, value decimal.Decimal) []decimal.Decimal {
	at := len(list)
	for at > 0 && list[at-1].Cmp(value) < 0 {
		at--
	}
	list = slices.Insert(list, at, value)
	return list[:min(most, len(list))]
}

// floatDigits is how many digits of a float are taken to mean something.
const floatDigits = 13

// makeExact copies some rows, and rounds them if any is a float.
func makeExact(into, values *decimal.Vector, from, to int) error {
	into.Reset(to - from)
	for row := from; row < to; row++ {
		if value, ok := values.Exact(row); ok {
			into.Set(row-from, value)
		} else if !values.IsEmpty(row) {
			return round(into, values, from, to)
		}
	}
	return nil
}

// round copies some rows, rounded to the places that the largest of them has as a float.
func round(into, values *decimal.Vector, from, to int) error {
	into.Reset(to - from)
	largest := 0.0
	for row := from; row < to; row++ {
		if size := math.Abs(values.Float64(row)); size > largest {
			largest = size
		}
	}
	if largest > 0 {
		into.Scale = int(min(300, max(0, floatDigits-1-math.Floor(math.Log10(largest)))))
	}
	for i := range to - from {
		value := values.Float64(from + i)
		if digits := math.Round(value * math.Pow10(into.Scale)); math.Abs(digits) < 1<<62 {
			into.Set(i, decimal.New(int64(digits), into.Scale))
		} else if !math.IsNaN(value) {
			whole, err := decimal.Parse(strconv.FormatFloat(value, 'e', floatDigits-1, 64))
			if err != nil {
				return decimal.ErrOverflow
			}
			into.Set(i, whole)
		}
	}
	return nil
}
