package formula

import "github.com/marrow-olap/marrow/decimal"

// Digits bound the exact values of a column, before the point and after it.
type Digits struct {
	Whole, Places int
	// Float says that the values are floats anyway.
	Float bool
}

// MayOutgrow reports whether a measure, or a step on the way to one, may pass 38 digits
// through its fraction, given the digits of each of the Aggregates. Sums with 6 digits
// before the point and 20 after it are safe, and so is their sum, but not their product.
func (f *Formulas) MayOutgrow(aggregates []Digits) bool {
	b := digitBounds{slots: make([]Digits, len(f.measures.terms))}
	for i, digits := range aggregates {
		b.slots[f.aggregates[i]] = digits
	}
	for _, i := range f.needed {
		b.slots[i] = b.of(f.measures.terms[i].formula)
	}
	return b.outgrown
}

type digitBounds struct {
	slots    []Digits
	outgrown bool
}

func (b *digitBounds) of(n *Node) Digits {
	args := make([]Digits, len(n.Args))
	for i, arg := range n.Args {
		args[i] = b.of(arg)
	}
	d := b.combine(n, args)
	if !d.Float && d.Places > 0 && d.Whole+d.Places > decimal.MaxDigits {
		b.outgrown = true
	}
	return d
}

func (b *digitBounds) combine(n *Node, args []Digits) Digits {
	var widest Digits
	for _, arg := range args {
		widest = Digits{max(widest.Whole, arg.Whole), max(widest.Places, arg.Places), widest.Float || arg.Float}
	}
	switch n.Op {
	case opRolledUp:
		return b.slots[n.slot]
	case OpNumber:
		return Digits{Whole: n.Number.WholeDigits(), Places: n.Number.Scale()}
	case OpDivide:
		return Digits{Float: true}
	case OpMultiply:
		return Digits{args[0].Whole + args[1].Whole, args[0].Places + args[1].Places, widest.Float}
	case OpAdd, OpSubtract:
		widest.Whole++
	case OpRound:
		if args[0].Float {
			args[0].Whole = floatDigits
		}
		return Digits{Whole: args[0].Whole + 1, Places: max(0, n.Args[1].Int())}
	case OpEqual, OpNotEqual, OpLess, OpLessOrEqual, OpGreater, OpGreaterOrEqual:
		return Digits{}
	}
	return widest
}

// floatDigits is how many whole digits a rounded float is taken to have. Past them
// it has no fraction left to round.
const floatDigits = 17
