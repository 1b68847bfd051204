package protect

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
)

// An addend is a value that a formula adds or subtracts.
type addend struct {
	value *formula.Node
	sign  float64
}

func addendsOf(n *formula.Node, sign float64) []addend {
	switch n.Op {
	case formula.OpAdd:
		return append(addendsOf(n.Args[0], sign), addendsOf(n.Args[1], sign)...)
	case formula.OpSubtract:
		return append(addendsOf(n.Args[0], sign), addendsOf(n.Args[1], -sign)...)
	}
	return []addend{{n, sign}}
}

// innerDifferences returns what is left of a sum once another takes some of its addends away.
// A reader who has sum(sales - costs) and sum(sales) has the costs, even where they exceed the sales.
func innerDifferences(shown []tested) (found []formula.Linear) {
	shown = slices.DeleteFunc(slices.Clone(shown), func(a tested) bool { return a.Func == formula.Count })
	for _, whole := range shown {
		addends := addendsOf(whole.Value, 1)
		for _, part := range shown {
			sign := signWithin(addends, addendsOf(part.Value, 1))
			if sign == 0 || !sameCondition(whole.Where, part.Where) {
				continue
			}
			text := whole.String() + " - " + part.String()
			if sign < 0 {
				text = whole.String() + " + " + part.String()
			}
			found = append(found, formula.Linear{Text: text, Terms: []formula.Multiple{
				{Aggregate: whole.Aggregate, Factor: 1}, {Aggregate: part.Aggregate, Factor: -sign},
			}})
		}
	}
	return found
}

func sameCondition(a, b *formula.Node) bool {
	return a == b || a != nil && b != nil && sameFormula(a, b)
}

// signWithin is 1 if some addends are a part of others, -1 if their opposites are, and else 0.
func signWithin(whole, part []addend) float64 {
	for _, sign := range []float64{1, -1} {
		lacks := func(a addend) bool {
			return !slices.ContainsFunc(whole, func(b addend) bool { return b.sign == sign*a.sign && sameFormula(a.value, b.value) })
		}
		if len(part) < len(whole) && !slices.ContainsFunc(part, lacks) {
			return sign
		}
	}
	return 0
}
