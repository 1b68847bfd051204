package formula

import (
	"strings"

	"github.com/marrow-olap/marrow/source"
)

// typedContains keeps the outer spaces of a part in quotes, so that ' > ' is not '>'.
func (n *Node) typedContains() (*Node, error) {
	typed, err := n.with(Condition, Text, Text)
	if part := n.Args[1]; err == nil && part.Op == OpText {
		typed.Args[1].Text = strings.Replace(part.Text, strings.TrimSpace(part.Text), typed.Args[1].Text, 1)
	}
	return typed, err
}

// contains is never unknown: an empty text holds no part, and so passes "not contains".
func (m stepMaker) contains(n *Node) conditionStep {
	whole, part := m.under().text(n.Args[0]), n.Args[1]
	if part.Op != OpText {
		return &pairContains{whole: whole, part: m.under().text(part)}
	}
	return &textTest{text: whole, test: func(s string, fault error) (truth, error) {
		return truthOf(strings.Contains(s, part.Text)), fault
	}}
}

type pairContains struct {
	whole, part textStep
	verdict
}

func (c *pairContains) truths(s *scope) ([]truth, []source.Fault) {
	wholes, wholeFaults := c.whole.texts(s)
	parts, partFaults := c.part.texts(s)
	c.out = sized(c.out, s.count)
	for row, code := range wholes.Codes {
		c.out[row] = truthOf(strings.Contains(wholes.Dict.Text(code), parts.Dict.Text(parts.Codes[row])))
	}
	c.faults.of(wholeFaults, partFaults)
	return c.settle()
}
