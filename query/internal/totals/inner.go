package totals

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/source"
)

// A Verdict is what a trial with inner: drop has shown of a dimension's totals.
type Verdict uint8

// The verdicts.
const (
	Untried Verdict = iota
	Matching
	Differing
)

// Advise gives the line to add to the error of a scan that met Total, or a member with
// children, where the job does not say what to do. Any other error stays as it is.
func (r *Run) Advise(ctx context.Context, err error, try func(dimension string) Verdict) error {
	placed, isPlaced := errors.AsType[*source.Error](err)
	inner, isInner := errors.AsType[*members.InnerError](err)
	_, isAdvised := errors.AsType[*Error](err)
	if !isPlaced || !isInner || isAdvised || !slices.Contains(r.Scan.Dimensions, inner.Dimension) {
		return err
	}
	advised := &Error{Evidence: inner.Evidence, cause: inner}
	if inner.Lead != "" {
		advised.Fix = r.withoutFooter(ctx, placed.Place, inner)
		advised.advice = "To leave it out, add this to the source:"
		if !inner.Dimension.IsDeclared() {
			advised.advice = "Any dimension's inner: drop would set it aside for a check. " + advised.advice
		}
		return &source.Error{Place: placed.Place, Err: advised}
	}
	const ifOwn = "Say inner: add if the fact is that member's own. "
	advised.Fix = Fix{Dimension: inner.Dimension.Name, Inner: string(members.Rest)}
	switch verdict := try(inner.Dimension.Name); {
	case verdict == Matching || verdict == Untried && r.Confidential:
		advised.Fix.Inner = string(members.Drop)
		advised.advice = ifOwn + "If it is a total that was worked out already, put this under dimensions:"
	case r.Confidential:
		advised.Fix = Fix{}
		advised.advice = ifOwn + "If it is a total, its parts do not add up to it; leave it out with the source's where"
	case verdict == Differing:
		advised.advice = ifOwn + "If it is a total, its parts do not add up to it: leave it out with where, or keep it as reported with this under dimensions:"
	default:
		advised.advice = ifOwn + "If it is a total, say inner: drop if all its parts are there, or else put this under dimensions:"
	}
	return &source.Error{Place: placed.Place, Err: advised}
}

// withoutFooter leaves a row out by the column that says Total, or else by the one that it leaves empty.
func (r *Run) withoutFooter(ctx context.Context, at source.Place, footer *members.InnerError) Fix {
	r.window.close()
	row := spot{part: int32(at.Part), line: at.Line}
	r.sheet.load(ctx, !r.window.holds(row))
	if column := slices.Index(r.sheet.fields(row), footer.Lead); column >= 0 {
		return Fix{Where: formula.IsNot(r.sheet.columns[column], footer.Lead)}
	}
	return Fix{Where: formula.IsNot(footer.Dimension.Columns()[0], "")}
}
