package scan

import (
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A requirement counts the facts that meet a condition. So it also works where a server adds them up.
type requirement struct {
	meeting *measure.Input
	err     error
}

// Require makes an error of each fact that stays, and for which a condition does not hold.
func (p *Plan) Require(condition *formula.Node, err error) {
	p.requirements = append(p.requirements, requirement{p.Inputs.Of(formula.Aggregate{Func: formula.Count, Where: condition}), err})
}

func (s *Scan) checkRequirements(c *pass.Cursor, rows source.Rows) {
	for _, r := range s.requirements {
		for i, meeting := range r.meeting.Reader(s.Pass).Counts(c, rows) {
			if !c.Folded && meeting == 0 || c.Folded && meeting < c.Counts[sourcekit.RowAt(rows, i)] {
				c.RefuseValues(rows, source.Fault{Row: i, Err: r.err})
			}
		}
	}
}
