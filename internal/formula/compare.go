package formula

import (
	"cmp"
	"strings"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// textComparison compares texts, dates, or values that have no type.
func (m stepMaker) textComparison(n *Node) conditionStep {
	left, right, outcomes := n.Args[0], n.Args[1], outcomesOf(n.Op)
	if left.Op == OpText {
		left, right = right, left
		outcomes[0], outcomes[2] = outcomes[2], outcomes[0]
	}
	rule := textRule{outcomes: outcomes, orders: n.Op.orders(), dates: left.Type == Date}
	switch {
	case left.Type == Untyped:
		labels := [2]string{left.label(), right.label()}
		return &looseComparison{rule: rule, sides: [2]textStep{m.text(left), m.text(right)}, labels: labels}
	case right.Op != OpText:
		return &pairComparison{rule: rule, left: m.text(left), right: m.text(right)}
	}
	return &textTest{text: m.text(left), test: rule.against(right, left.label(), n.String()), byYear: !rule.dates && right.IsYear()}
}

// A textRule is one of the comparisons, for texts or for dates.
type textRule struct {
	outcomes      outcomes
	orders, dates bool
}

func (r textRule) apply(a, b string) truth {
	switch {
	case (a == "" || b == "") && (r.orders || r.dates):
		return unknown
	case !r.dates:
		return r.outcomes.of(strings.Compare(a, b))
	}
	// Of two dates, a month stands for all its days.
	daysA, _, _ := calendar.Parse(a)
	daysB, _, _ := calendar.Parse(b)
	return r.outcomes.of(daysA.Compare(daysB))
}

// against returns the test of a column's values against a literal. The comparison is for errors.
func (r textRule) against(literal *Node, column, comparison string) func(string, error) (truth, error) {
	days, _, _ := calendar.Parse(literal.Text)
	switch {
	case r.dates:
		selected, inside := r.selects(days)
		dates := filter.Dates{Periods: []calendar.Period{selected}, Codes: !r.orders, Column: column, Filter: comparison}
		return func(value string, fault error) (truth, error) {
			if value == "" && r.orders {
				return unknown, nil
			}
			holds, err := dates.Hold(value, fault)
			return truthOf(holds == inside), err
		}
	case literal.IsYear():
		return func(value string, fault error) (truth, error) {
			year, isDate, err := filter.YearOf(column, value)
			if isDate {
				return r.outcomes.of(year.Compare(days)), fault
			}
			return r.apply(value, literal.Text), cmp.Or(fault, err)
		}
	}
	return func(value string, fault error) (truth, error) { return r.apply(value, literal.Text), fault }
}

// selects turns a comparison with a period into the days that a table's where would
// name, and says whether it holds inside them or outside: "< 2026-03" is all up to 2026-02-28.
func (r textRule) selects(days calendar.Period) (selected calendar.Period, inside bool) {
	before, during, after := r.outcomes[0] == yes, r.outcomes[1] == yes, r.outcomes[2] == yes
	switch {
	case !r.orders:
		return days, during
	case before == during:
		return calendar.Period{First: calendar.FirstDay, Last: days.Last}, before
	}
	return calendar.Period{First: days.First, Last: calendar.LastDay}, after
}

// A textTest tests each distinct text once. The test is told of the entry's fault, and may forgive it.
type textTest struct {
	text textStep
	test func(text string, fault error) (truth, error)
	// byYear says that the test asks for a timestamp's year, which its source's zone decides.
	byYear bool

	results source.Memo[truth]
	errors  []error // by code
	failed  bool
	own     []source.Fault
	verdict
}

func (t *textTest) truths(s *scope) ([]truth, []source.Fault) {
	in, faults := t.text.texts(s)
	table := t.results.Table(in.Dict, func(code uint32) truth {
		value := in.Dict.Text(code)
		if t.byYear {
			value = filter.InZone(value, sourcekit.NotationOf(s, in.Dict, code))
		}
		result, err := t.test(value, in.Dict.Fault(code))
		t.errors, t.failed = append(t.errors[:code], err), t.failed || err != nil
		return result
	})
	t.out = lookUp(t.out, in.Codes, table)
	t.faults.reset()
	t.faults.add(faults, func(row int) bool { return in.Dict.Fault(in.Codes[row]) == nil })
	if t.failed {
		t.own = faultsByCode(t.own, in.Codes, t.errors)
		t.faults.add(t.own, nil)
	}
	return t.settle()
}

type pairComparison struct {
	rule        textRule
	left, right textStep
	verdict
}

func (c *pairComparison) truths(s *scope) ([]truth, []source.Fault) {
	left, leftFaults := c.left.texts(s)
	right, rightFaults := c.right.texts(s)
	c.out = sized(c.out, s.count)
	for row, code := range left.Codes {
		c.out[row] = c.rule.apply(left.Dict.Text(code), right.Dict.Text(right.Codes[row]))
	}
	c.faults.of(leftFaults, rightFaults)
	return c.settle()
}

// A looseComparison is between two columns of which nothing is known. A row's
// values compare as numbers if both are numbers, as dates if both are dates, and
// otherwise as texts.
type looseComparison struct {
	rule   textRule
	sides  [2]textStep
	labels [2]string

	readings [2]sourcekit.Readings[reading]
	own      []source.Fault
	verdict
}

// A reading is all that a text could be.
type reading struct {
	text, date         string
	figure             source.Figure
	notNumber, notDate error
}

func (c *looseComparison) read(s *scope, side int) (codes []uint32, table []reading) {
	in, faults := c.sides[side].texts(s)
	c.faults.add(faults, nil)
	return in.Codes, c.readings[side].Table(s, in.Dict, func(code uint32, notation *source.Notation) reading {
		r := reading{text: in.Dict.Text(code)}
		if r.figure, r.notNumber = notation.ParseNumber(c.labels[side], r.text); r.notNumber != nil {
			r.date, r.notDate = notation.ParseDate(c.labels[side], r.text)
		}
		return r
	})
}

func (c *looseComparison) truths(s *scope) ([]truth, []source.Fault) {
	c.faults.reset()
	left, leftReadings := c.read(s, 0)
	right, rightReadings := c.read(s, 1)
	c.out, c.own = sized(c.out, s.count), c.own[:0]
	for row, code := range left {
		var err error
		if c.out[row], err = c.compare(&leftReadings[code], &rightReadings[right[row]]); err != nil {
			c.own = append(c.own, source.Fault{Row: row, Err: err})
		}
	}
	c.faults.add(c.own, nil)
	return c.settle()
}

func (c *looseComparison) compare(a, b *reading) (truth, error) {
	rule := c.rule
	switch numberA, numberB := a.notNumber == nil, b.notNumber == nil; {
	case a.date != "" && b.date != "" && (a.date != b.date || !a.isTimestamp() || !b.isTimestamp()):
		rule.dates = true
		return rule.apply(a.date, b.date), nil
	case !rule.orders && (!a.isPlainNumber() || !b.isPlainNumber()):
	case numberA && a.figure.Empty, numberB && b.figure.Empty:
		return unknown, nil
	case numberA && numberB:
		return rule.outcomes.of(compareFigures(a.figure, b.figure)), nil
	case numberA || numberB:
		return unknown, cmp.Or(a.notNumber, b.notNumber)
	case a.isBadDate() || b.isBadDate(), (a.date == "") != (b.date == ""):
		return unknown, cmp.Or(a.notDate, b.notDate)
	}
	return rule.apply(a.text, b.text), nil
}

// isPlainNumber leaves out codes such as 01, which do not equal 1.
func (r *reading) isPlainNumber() bool {
	return r.notNumber == nil && !r.figure.Empty && (len(r.text) < 2 || r.text[0] != '0' || r.text[1]-'0' > 9)
}

func (r *reading) isTimestamp() bool {
	return len(r.text) > len(r.date) && strings.HasPrefix(r.text, r.date)
}

func (r *reading) isBadDate() bool { return r.notDate != nil && looksLikeDay(r.text) }

func compareFigures(a, b source.Figure) int {
	if a.Float == 0 && b.Float == 0 {
		return a.Exact.Cmp(b.Exact)
	}
	return cmp.Compare(a.Float+a.Exact.Float64(), b.Float+b.Exact.Float64())
}
