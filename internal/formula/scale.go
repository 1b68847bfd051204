package formula

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// scale is how many places the exact values of a typed formula have, given those
// of its inputs: the columns, and the texts that it converts to numbers.
func (n *Node) scale(input func(*Node) int) int {
	switch n.Op {
	case OpNumber:
		return n.Number.Scale()
	case OpRound:
		return max(0, n.Args[1].Int())
	case OpMultiply:
		return n.Args[0].scale(input) + n.Args[1].scale(input)
	case OpAbs, OpNegate:
		return n.Args[0].scale(input)
	case OpAdd, OpSubtract, OpCoalesce:
		return max(n.Args[0].scale(input), n.Args[1].scale(input))
	case OpIf:
		return max(n.Args[1].scale(input), n.Args[2].scale(input))
	case OpDivide, OpPresent:
		return 0
	}
	return input(n)
}

// scaled gives a product the scale that follows from all batches so far. The
// factors may have their longest fractions in different batches, and the largest
// scale of the result must not depend on that. Whichever batch is the last to
// raise the scale of an input sees the final scales of them all.
type scaled struct {
	numberStep
	program *program
	node    *Node
	out     decimal.Vector
}

func (c *scaled) numbers(s *scope) source.Numbers {
	result := c.numberStep.numbers(s)
	c.program.lock.Lock()
	scale := c.node.scale(func(input *Node) int { return c.program.scales[input] })
	c.program.lock.Unlock()
	result.Vector = recast(&c.out, result.Vector, result.Form, scale)
	return result
}

// watched tells the program of the scales of an input.
type watched struct {
	numberStep
	program *program
	node    *Node
}

func (m stepMaker) watch(n *Node, input numberStep) numberStep {
	if !m.watched {
		return input
	}
	return &watched{input, m.program, n}
}

func (w *watched) numbers(s *scope) source.Numbers {
	result := w.numberStep.numbers(s)
	w.program.lock.Lock()
	defer w.program.lock.Unlock()
	w.program.scales[w.node] = max(w.program.scales[w.node], result.Scale)
	return result
}
