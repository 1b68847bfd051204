package totals

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// An Error is a query.TotalError.
type Error struct {
	Evidence string
	Fix      Fix

	// advice leads from the evidence to the line. It is empty for a total that the search found.
	advice string
	cause  error
}

// A Fix is a query.TotalFix.
type Fix struct {
	Dimension, Total, Inner string
	Where, Earlier          string
	Partial                 bool
}

func (e *Error) Error() string {
	message := e.Evidence + ". " + e.advice
	if e.advice == "" {
		message += "If it is no total, give the source has_totals: false. If it is, " + e.Fix.introduction()
	}
	if e.Fix == (Fix{}) {
		return message
	}
	return message + "\n  " + e.Fix.String()
}

func (e *Error) Unwrap() error { return e.cause }

func (f Fix) introduction() string {
	switch {
	case f.Inner == string(members.Rest):
		return "its siblings do not add up to it: give them a hierarchy, leave it out with where, or keep it as reported with this under dimensions:"
	case f.Dimension != "":
		return "put this under dimensions:"
	case f.Partial:
		return "there may be more, which are rounded or lie further on. Where indents show the totals, use outline; else name all of them in this line for the source:"
	case f.Earlier != "":
		return "put this in place of the source's where:"
	case f.Where != "":
		return "add this to the source:"
	}
	return "leave the totals out with the source's where"
}

// String is the line to add to a job.
func (f Fix) String() string {
	switch {
	case f.Dimension == "":
		return "where: " + asYAML(f.Condition(), plainFormula)
	case f.Total == "":
		return fmt.Sprintf("%s: {inner: %s}", asYAML(f.Dimension, plainName), f.Inner)
	}
	return fmt.Sprintf("%s: {total: %s, inner: %s}", asYAML(f.Dimension, plainName), asYAML(f.Total, plainName), f.Inner)
}

// Condition is the source's whole where, once it is mended.
func (f Fix) Condition() string {
	if f.Earlier == "" {
		return f.Where
	}
	return fmt.Sprintf("%s and (%s)", f.Where, strings.TrimSpace(f.Earlier))
}

// What YAML reads as it stands.
const (
	plainName    = `^[\pL\pN_][\pL\pN_ .-]*$`
	plainFormula = `^[\pL_][^:#\n]*$`
)

func asYAML(value, plain string) string {
	if regexp.MustCompile(plain).MatchString(value) && !strings.EqualFold(value, "null") {
		return value
	}
	return strconv.Quote(value)
}

// fixFor settles a member that is a total. Only one that matches its siblings' sum may be dropped.
func (r *Run) fixFor(e *members.Encoder, member uint32, matches bool) Fix {
	g := e.Axis().Graph
	if e.IsDeclared() {
		if e.MatchLabel {
			return Fix{Where: formula.IsNot(e.Columns()[0], g.Label(member))}
		}
		return Fix{Where: formula.IsNot(e.Columns()[0], g.ID(member))}
	}
	fix := Fix{Dimension: e.Name, Inner: string(members.Rest)}
	if matches {
		fix.Inner = string(members.Drop)
	}
	name := e.Shape.Step(g, member)
	isBlank := name == implied.Blank // which no root can be named
	if !text.IsWordForTotal(name) {
		fix.Total = name
	}
	id := g.ID(member)
	if isBlank {
		name, id = "", strings.TrimSuffix(id, name)
	}
	isOwnRoot := len(e.Shape.Prefixes) > 0 && (g.Level(member) > 1 || !g.IsLeaf(member))
	isTaken := fix.Total != "" && e.Shape.Total != "" || e.Inner == members.Add
	switch {
	case !isBlank && !isOwnRoot && !isTaken && (matches || !r.Confidential):
		return fix
	case e.Shape.Levels > 0:
		return Fix{Where: formula.IsNot(e.Columns()[g.Level(member)-1], name)}
	}
	return Fix{Where: formula.IsNot(e.Columns()[0], id)}
}

func literal(value string) *formula.Node { return &formula.Node{Op: formula.OpText, Text: value} }

// nameOf names what a sum adds up.
func nameOf(in *measure.Input) string {
	if in.Value == nil {
		return "value"
	}
	return in.Value.String()
}
