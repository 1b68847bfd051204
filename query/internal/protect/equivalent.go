package protect

import (
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
)

// A normalForm is what an aggregate gives away, however it is written: sum(pay / 1000)
// and sum(if(grade = 'A', pay, 0)) both tell of the sum of pay, and a count tells
// of the number of facts. Aggregates with the same factors are equivalent. A reader
// can take one from another, so each also counts as showing the other's form.
type normalForm struct {
	// factors multiply to the value. A count has none.
	factors []*formula.Node
	where   *formula.Node
}

func normalFormOf(a formula.Aggregate) normalForm {
	c := normalForm{where: a.Where}
	if a.Func == formula.Count {
		return c
	}
	for value := a.Value; value != nil; {
		c.factors = factorsOf(value)
		if len(c.factors) != 1 {
			break
		}
		value = c.unwrap(c.factors[0])
	}
	return c
}

// unwrap returns the value that a function passes on nearly as it is, or nil.
func (c *normalForm) unwrap(n *formula.Node) *formula.Node {
	switch {
	case n.Op == formula.OpAbs, n.Op == formula.OpRound, n.Op == formula.OpCoalesce && isConstant(n.Args[1]):
		return n.Args[0]
	case n.Op == formula.OpIf && isZero(n.Args[2]):
		c.where = chain(formula.OpAnd, c.where, n.Args[0])
		return n.Args[1]
	case n.Op == formula.OpIf && isZero(n.Args[1]):
		c.where = chain(formula.OpAnd, c.where, &formula.Node{Op: formula.OpNot, Args: n.Args[:1]})
		return n.Args[2]
	}
	return nil
}

// factorsOf splits a product, and leaves its constants out.
func factorsOf(n *formula.Node) []*formula.Node {
	switch {
	case isConstant(n):
		return nil
	case n.Op == formula.OpNegate, n.Op == formula.OpDivide && isConstant(n.Args[1]):
		return factorsOf(n.Args[0])
	case n.Op == formula.OpMultiply:
		return append(factorsOf(n.Args[0]), factorsOf(n.Args[1])...)
	}
	return []*formula.Node{n}
}

// unitOf spells out what factorsOf leaves out.
func unitOf(n *formula.Node) string {
	switch {
	case isConstant(n):
		return "*" + n.String()
	case n.Op == formula.OpNegate:
		return "-" + unitOf(n.Args[0])
	case n.Op == formula.OpDivide && isConstant(n.Args[1]):
		return unitOf(n.Args[0]) + "/" + n.Args[1].String()
	case n.Op == formula.OpMultiply:
		return unitOf(n.Args[0]) + unitOf(n.Args[1])
	}
	return ""
}

func isConstant(n *formula.Node) bool { return len(n.Columns()) == 0 }

func isZero(n *formula.Node) bool { return n.Op == formula.OpNumber && n.Number.Sign() == 0 }

// chain joins formulas by an operator. A nil one at the start is skipped.
func chain(op formula.Op, nodes ...*formula.Node) (joined *formula.Node) {
	for _, n := range nodes {
		if joined != nil {
			n = &formula.Node{Op: op, Args: []*formula.Node{joined, n}}
		}
		joined = n
	}
	return joined
}

func (c normalForm) isEquivalent(other normalForm) bool {
	return sameInAnyOrder(c.factors, other.factors)
}

func sameInAnyOrder(some, others []*formula.Node) bool {
	others = slices.Clone(others)
	for _, n := range some {
		at := slices.IndexFunc(others, func(other *formula.Node) bool { return sameFormula(n, other) })
		if at < 0 {
			return false
		}
		others = slices.Delete(others, at, at+1)
	}
	return len(others) == 0
}

func sameFormula(a, b *formula.Node) bool {
	switch {
	case a.Op != b.Op:
		return false
	case a.Op == formula.OpColumn:
		return sourcekit.SameColumn(a.Text, b.Text)
	case a.Op == formula.OpAdd, a.Op == formula.OpMultiply:
		return sameInAnyOrder(a.Args, b.Args)
	}
	return a.Text == b.Text && a.Number.Cmp(b.Number) == 0 && slices.EqualFunc(a.Args, b.Args, sameFormula)
}

// A use is where and how a measure is added up.
type use struct {
	table int
	where string
	op    state.Op
}

// equivalentsOf returns, for each measure, the forms of its equivalents. Those that
// always have the same uses are hidden together, and are left out. A sum in another
// unit than some other has its own form too, so that the two can be compared.
func equivalentsOf(shown [][]tested) map[string][]normalForm {
	var measures []string
	forms, uses := map[string]normalForm{}, map[string]map[use]bool{}
	units := map[string]string{}
	for table, aggregates := range shown {
		for _, a := range aggregates {
			name, c := a.name(), normalFormOf(a.Aggregate)
			if uses[name] == nil {
				measures = append(measures, name)
				forms[name], uses[name] = c, map[use]bool{}
			}
			if len(c.factors) > 0 {
				units[name] = unitOf(a.Value)
			}
			uses[name][use{table, c.count().String(), a.plain.Op}] = true
		}
	}
	equivalents := map[string][]normalForm{}
	for _, a := range measures {
		for _, b := range measures {
			if unit, isSum := units[b]; isSum && units[a] != "" && units[a] != unit && equivalents[a] == nil && !forms[a].isEquivalent(forms[b]) {
				equivalents[a] = append(equivalents[a], forms[a])
			}
			if forms[a].isEquivalent(forms[b]) && !maps.Equal(uses[a], uses[b]) {
				equivalents[a] = append(equivalents[a], forms[b])
			}
		}
	}
	return equivalents
}

// count is the number of facts that the form takes.
func (c normalForm) count() formula.Aggregate {
	return formula.Aggregate{Func: formula.Count, Where: c.where}
}

// formsShownBy returns what an aggregate gives away: its form, as it and each of its equivalents spell it.
func formsShownBy(a formula.Aggregate, equivalents []normalForm) (shown []formula.Aggregate) {
	own := normalFormOf(a)
	switch {
	case len(equivalents) == 0:
		return nil
	case len(own.factors) == 0:
		return []formula.Aggregate{own.count()}
	}
	for _, c := range append([]normalForm{own}, equivalents...) {
		shown = append(shown, formula.Aggregate{Func: a.Func, Value: chain(formula.OpMultiply, c.factors...), Where: own.where})
	}
	return shown
}
