package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/text"
)

// A core is what an aggregate gives away, however it is written: sum(pay / 1000)
// and sum(if(grade = 'A', pay, 0)) both tell of the sum of pay, and a count tells
// of the number of facts. Aggregates of one core are kin. A reader can take one
// from another, so each also counts as showing the other's core.
type core struct {
	// factors multiply to the value. A count has none.
	factors []*expr.Node
	where   *expr.Node
}

func coreOf(a expr.Aggregate) core {
	c := core{where: a.Where}
	if a.Func == expr.Count {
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
func (c *core) unwrap(n *expr.Node) *expr.Node {
	switch {
	case n.Op == expr.OpAbs, n.Op == expr.OpRound, n.Op == expr.OpCoalesce && isConstant(n.Args[1]):
		return n.Args[0]
	case n.Op == expr.OpIf && isZero(n.Args[2]):
		c.where = chain(expr.OpAnd, c.where, n.Args[0])
		return n.Args[1]
	case n.Op == expr.OpIf && isZero(n.Args[1]):
		c.where = chain(expr.OpAnd, c.where, &expr.Node{Op: expr.OpNot, Args: n.Args[:1]})
		return n.Args[2]
	}
	return nil
}

// factorsOf splits a product, and leaves its constants out.
func factorsOf(n *expr.Node) []*expr.Node {
	switch {
	case isConstant(n):
		return nil
	case n.Op == expr.OpNegate, n.Op == expr.OpDivide && isConstant(n.Args[1]):
		return factorsOf(n.Args[0])
	case n.Op == expr.OpMultiply:
		return append(factorsOf(n.Args[0]), factorsOf(n.Args[1])...)
	}
	return []*expr.Node{n}
}

func isConstant(n *expr.Node) bool { return len(n.Columns()) == 0 }

func isZero(n *expr.Node) bool { return n.Op == expr.OpNumber && n.Number.Sign() == 0 }

// chain joins formulas by an operator. A nil one at the start is skipped.
func chain(op expr.Op, nodes ...*expr.Node) (joined *expr.Node) {
	for _, n := range nodes {
		if joined != nil {
			n = &expr.Node{Op: op, Args: []*expr.Node{joined, n}}
		}
		joined = n
	}
	return joined
}

func (c core) isKin(other core) bool { return sameInAnyOrder(c.factors, other.factors) }

func sameInAnyOrder(some, others []*expr.Node) bool {
	others = slices.Clone(others)
	for _, n := range some {
		at := slices.IndexFunc(others, func(other *expr.Node) bool { return sameFormula(n, other) })
		if at < 0 {
			return false
		}
		others = slices.Delete(others, at, at+1)
	}
	return len(others) == 0
}

func sameFormula(a, b *expr.Node) bool {
	switch {
	case a.Op != b.Op:
		return false
	case a.Op == expr.OpColumn:
		return sameColumn(a.Text, b.Text)
	case a.Op == expr.OpAdd, a.Op == expr.OpMultiply:
		return sameInAnyOrder(a.Args, b.Args)
	}
	return a.Text == b.Text && a.Number.Cmp(b.Number) == 0 && slices.EqualFunc(a.Args, b.Args, sameFormula)
}

// sameColumn reports whether two names may find one column, as pay, Pay and facts.pay do.
func sameColumn(a, b string) bool {
	a, b = strings.ToLower(text.Clean(a)), strings.ToLower(text.Clean(b))
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}

// A standing is where and how a measure is added up.
type standing struct {
	table int
	where string
	op    cube.Op
}

// kinOf returns, for each measure, the cores of its kin. Kin that always stand
// together are hidden together, and are left out.
func kinOf(shown [][]tested) map[string][]core {
	var measures []string
	cores, standings := map[string]core{}, map[string]map[standing]bool{}
	for table, aggregates := range shown {
		for _, a := range aggregates {
			name, c := a.measure(), coreOf(a.Aggregate)
			if standings[name] == nil {
				measures, cores[name], standings[name] = append(measures, name), c, map[standing]bool{}
			}
			standings[name][standing{table, c.count().String(), a.plain.op}] = true
		}
	}
	kin := map[string][]core{}
	for _, a := range measures {
		for _, b := range measures {
			if cores[a].isKin(cores[b]) && !maps.Equal(standings[a], standings[b]) {
				kin[a] = append(kin[a], cores[b])
			}
		}
	}
	return kin
}

// count is the number of facts that the core takes.
func (c core) count() expr.Aggregate { return expr.Aggregate{Func: expr.Count, Where: c.where} }

// coresShownBy returns what an aggregate gives away: its core, as it and each of its kin spell it.
func coresShownBy(a expr.Aggregate, kin []core) (shown []expr.Aggregate) {
	own := coreOf(a)
	switch {
	case len(kin) == 0:
		return nil
	case len(own.factors) == 0:
		return []expr.Aggregate{own.count()}
	}
	for _, c := range append([]core{own}, kin...) {
		shown = append(shown, expr.Aggregate{Func: a.Func, Value: chain(expr.OpMultiply, c.factors...), Where: own.where})
	}
	return shown
}
