package formula

import (
	"cmp"
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A numberStep works out a node of type Number. A row with a fault is empty.
type numberStep interface {
	numbers(*scope) source.Numbers
	// origin names a column to which a row of the last result owes its value, or
	// its lack of one. It is empty if there is no such column.
	origin(row int) string
}

// A stepMaker makes one worker's steps. It carries down what the nodes above have settled.
type stepMaker struct {
	*program
	// label, if set, is the name in errors for text that is converted.
	label string
	// lenient lets arithmetic on an empty column be empty, since coalesce awaits it.
	lenient bool
	// watched has the inputs record their scales.
	watched bool
}

// under returns the maker for the arguments of a node that changes its values.
func (m stepMaker) under() stepMaker {
	m.label = ""
	return m
}

// wholeNumber makes the steps for a whole formula.
func (m stepMaker) wholeNumber(n *Node) numberStep {
	for part := range n.all() {
		if part.Op == OpMultiply && !m.rolledUp && part.Args[0].Columns() != nil && part.Args[1].Columns() != nil {
			m.watched = true
			return &scaled{numberStep: m.number(n), program: m.program, node: n}
		}
	}
	return m.number(n)
}

func (m stepMaker) number(n *Node) numberStep {
	switch n.Op {
	case OpNumber:
		return &constant{value: n.Number}
	case opRolledUp:
		return slot(n.slot)
	case OpColumn:
		return m.watch(n, &numberColumn{need: m.needs[n], name: n.Text})
	case OpConvert:
		reader := sourcekit.NumberReader{Column: cmp.Or(m.label, n.String()), Currencies: m.currencies}
		return m.watch(n, &parsedNumber{text: m.under().text(n.Args[0]), reader: reader})
	case OpIf:
		return &numberChoice{condition: m.under().condition(n.Args[0]), first: m.number(n.Args[1]), second: m.number(n.Args[2]), strict: m.rolledUp}
	case OpCoalesce:
		awaited := m
		awaited.lenient = true
		return &numberChoice{first: awaited.number(n.Args[0]), second: m.number(n.Args[1])}
	case opFirstDay, opLastDay:
		return &dayCount{dates: m.under().text(n.Args[0]), last: n.Op == opLastDay}
	case OpPresent:
		return &presence{text: m.under().text(n.Args[0])}
	case OpRound:
		return &rounding{numberStep: m.under().number(n.Args[0]), places: n.Args[1].Int(), node: n}
	case OpAbs, OpNegate:
		return &signChange{numberStep: m.under().number(n.Args[0]), negate: n.Op == OpNegate}
	}
	m = m.under()
	step := &arithmetic{node: n, left: m.number(n.Args[0]), right: m.number(n.Args[1]), lenient: m.lenient, rolledUp: m.rolledUp}
	switch {
	case n.ofSums:
		return unlessUndefined{sumOfSums{step}, n.sums}
	case n.sums != nil:
		return unlessUndefined{step, n.sums}
	}
	return step
}

// unlessUndefined is empty where it would take as 0 what is no empty sum: a margin
// without revenue. See [Combiner.CombineCalculated].
type unlessUndefined struct {
	numberStep
	sums []int
}

func (u unlessUndefined) numbers(s *scope) source.Numbers {
	result := u.numberStep.numbers(s)
	for _, slot := range u.sums {
		for row, isNoSum := range s.noSums[slot] {
			if isNoSum && s.slots[slot].IsEmpty(row) {
				result.SetEmpty(row)
			}
		}
	}
	return result
}

// A sumOfSums adds or subtracts two sums. Either counts as 0 where it is empty,
// but where both are, so is the result: no actual and no budget is no variance.
type sumOfSums struct{ *arithmetic }

func (c sumOfSums) numbers(s *scope) source.Numbers {
	result := c.arithmetic.numbers(s)
	right := c.right.(*numberChoice).picks
	for row, left := range c.left.(*numberChoice).picks {
		if left == no && right[row] == no {
			result.SetEmpty(row)
		}
	}
	return result
}

type constant struct {
	value decimal.Decimal
	out   decimal.Vector
	// padded is out with more places.
	padded decimal.Vector
}

func (c *constant) origin(int) string { return "" }

func (c *constant) numbers(s *scope) source.Numbers {
	c.out.Scale = c.value.Scale()
	if digits, ok := c.value.Scaled(c.out.Scale); ok {
		c.out.Ints = filled(c.out.Ints, s.count, digits)
	} else {
		c.out.Form, c.out.Decimals = decimal.Wide, filled(c.out.Decimals, s.count, c.value)
	}
	return source.Numbers{Vector: &c.out}
}

// padded returns a step's values. If they are a constant's, it gives them the places of the
// other side, as [pair.align] would for each batch anew: the 1 of 1 - discount becomes 1.00.
func padded(step numberStep, values, other *decimal.Vector) *decimal.Vector {
	c, isConstant := step.(*constant)
	if !isConstant || other.Form != decimal.Narrow || other.Scale <= values.Scale {
		return values
	}
	digits, fits := c.value.Scaled(other.Scale)
	if !fits {
		return values
	}
	if c.padded.Scale != other.Scale {
		c.padded = decimal.Vector{Scale: other.Scale}
	}
	c.padded.Ints = filled(c.padded.Ints, values.Len(), digits)
	return &c.padded
}

type slot int

func (slot) origin(int) string                 { return "" }
func (i slot) numbers(s *scope) source.Numbers { return s.slots[i] }

type numberColumn struct {
	need int
	name string
}

func (c *numberColumn) origin(int) string               { return c.name }
func (c *numberColumn) numbers(s *scope) source.Numbers { return s.Numbers(c.need, s.rows) }

type parsedNumber struct {
	text   textStep
	reader sourcekit.NumberReader
	faults faultList
}

func (p *parsedNumber) origin(int) string {
	if _, isLiteral := p.text.(*literal); isLiteral {
		return ""
	}
	return p.reader.Column
}

func (p *parsedNumber) numbers(s *scope) source.Numbers {
	texts, faults := p.text.texts(s)
	read := p.reader.Read(s, texts)
	for _, fault := range faults {
		read.SetEmpty(fault.Row)
	}
	return source.Numbers{Vector: read.Vector, Faults: p.faults.of(faults, read.Faults)}
}

type signChange struct {
	numberStep
	negate bool // or else drop the sign
	out    decimal.Vector
}

func (c *signChange) numbers(s *scope) source.Numbers {
	in := c.numberStep.numbers(s)
	if in.IsMixed() {
		c.byRow(in.Vector)
		return source.Numbers{Vector: &c.out, Faults: in.Faults}
	}
	c.out.Shape(in.Form, in.Scale, s.count)
	switch in.Form {
	case decimal.Narrow:
		changeSigns(c.out.Ints, in.Ints, c.negate) // the mark for empty is its own negation
	case decimal.Float:
		changeSigns(c.out.Floats, in.Floats, c.negate)
	case decimal.Wide:
		for row, value := range in.Decimals {
			if c.negate || value.Sign() < 0 {
				value = value.Neg()
			}
			c.out.Decimals[row] = value
		}
	}
	return source.Numbers{Vector: &c.out, Faults: in.Faults}
}

func changeSigns[T int64 | float64](out, in []T, negate bool) {
	for row, value := range in {
		if negate || value < 0 {
			value = -value
		}
		out[row] = value
	}
}

// A numberChoice is an if, or without a condition a coalesce.
type numberChoice struct {
	condition     conditionStep
	first, second numberStep
	// strict leaves a row empty where the condition is unknown.
	strict bool

	picks  []truth
	pair   pair
	out    decimal.Vector
	faults faultList
}

func (c *numberChoice) origin(row int) string {
	if c.picks[row] == yes {
		return c.first.origin(row)
	}
	return c.second.origin(row)
}

func (c *numberChoice) numbers(s *scope) source.Numbers {
	first, second := c.first.numbers(s), c.second.numbers(s)
	c.pick(s, first)
	c.faults.add(first.Faults, func(row int) bool { return c.condition == nil || c.picks[row] == yes })
	c.faults.add(second.Faults, func(row int) bool { return c.picks[row] == no || c.picks[row] == unknown && !c.strict })

	if goesByRow(first.Vector, second.Vector) {
		c.byRow(first.Vector, second.Vector)
	} else {
		c.atOnce(first.Vector, second.Vector)
	}
	for row := 0; c.strict && row < s.count; row++ {
		if c.picks[row] == unknown {
			c.out.SetEmpty(row)
		}
	}
	for _, fault := range c.faults.list {
		c.out.SetEmpty(fault.Row)
	}
	return source.Numbers{Vector: &c.out, Faults: c.faults.list}
}

func (c *numberChoice) atOnce(first, second *decimal.Vector) {
	a, b := c.pair.align(first, second)
	c.out.Shape(a.Form, a.Scale, len(c.picks))
	switch a.Form {
	case decimal.Narrow:
		choose(c.out.Ints, c.picks, a.Ints, b.Ints)
	case decimal.Wide:
		choose(c.out.Decimals, c.picks, a.Decimals, b.Decimals)
	case decimal.Float:
		choose(c.out.Floats, c.picks, a.Floats, b.Floats)
	}
}

// pick says yes to the rows that take the first value, and starts the list of faults.
func (c *numberChoice) pick(s *scope, first source.Numbers) {
	c.faults.reset()
	if c.condition != nil {
		var faults []source.Fault
		c.picks, faults = c.condition.truths(s)
		c.faults.add(faults, nil)
		return
	}
	c.picks = sized(c.picks, s.count)
	for row := range c.picks {
		c.picks[row] = truthOf(!first.IsEmpty(row))
	}
}

func choose[T any](out []T, picks []truth, first, second []T) {
	for row, pick := range picks {
		value, preferred := second[row], first[row]
		if pick == yes {
			value = preferred
		}
		out[row] = value
	}
}

// A pair has room to bring two vectors to one form and scale.
type pair struct{ a, b decimal.Vector }

func (p *pair) align(a, b *decimal.Vector) (_, _ *decimal.Vector) {
	for a.Form != b.Form || a.Scale != b.Scale && a.Form != decimal.Float { // a larger scale may need a wider form
		form, scale := max(a.Form, b.Form), max(a.Scale, b.Scale)
		a, b = recast(&p.a, a, form, scale), recast(&p.b, b, form, scale)
	}
	return a, b
}

// recast returns v in at least that form and scale: v itself, or else a copy in room.
func recast(room, v *decimal.Vector, form decimal.Form, scale int) *decimal.Vector {
	switch {
	case v.Form == decimal.Float, v.Form >= form && v.Scale >= scale:
		return v
	case v.Form == decimal.Narrow && form == decimal.Float && v.Scale <= maxExactPower:
		ints, power := v.Ints, math.Pow10(v.Scale)
		narrow := *v
		room.Shape(form, v.Scale, len(ints))
		for row, n := range ints {
			if room.Floats[row] = float64(n) / power; !isExactFloat(n) {
				room.Floats[row] = narrow.Float64(row)
			}
		}
		return room
	}
	if room != v {
		copyVector(room, v)
	}
	room.Widen(form)
	room.Rescale(scale)
	return room
}

func copyVector(into, from *decimal.Vector) {
	into.Shape(from.Form, from.Scale, 0)
	into.Concat(from)
}

// maxExactPower is the largest power of ten that a float holds exactly.
const maxExactPower = 22

func isExactFloat(n int64) bool { return uint64(n+1<<53) <= 1<<54 }
