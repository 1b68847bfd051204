package formula

import (
	"errors"
	"fmt"
	"strings"
)

// A perClause is "per order", "per (shop, order)" or "per row()". The word is not
// reserved, since it cannot follow a value in any other sense.
type perClause struct {
	List []*chain `parser:"'per' ( '(' @@ (',' @@)* ')'"`
	One  *operand `parser:"| @@ )"`
}

// takePer removes the clause from a call's arguments, and puts it into the aggregate.
func takePer(arguments []*argument, a *Aggregate) (err error) {
	var clause *perClause
	for _, argument := range arguments {
		for _, given := range []*perClause{argument.Per, argument.LatePer} {
			if given != nil && clause != nil {
				return errors.New("an aggregate takes one per; for several columns, write per (a, b)")
			}
			if given != nil {
				clause = given
			}
		}
		argument.Per, argument.LatePer = nil, nil
	}
	switch {
	case clause == nil:
		return nil
	case a.Func == Count || a.Func == Distinct || a.Func == Min || a.Func == Max:
		return fmt.Errorf("%s takes no per, which is for sum, mean, median and percentile; to count orders, write distinct(order)", a.Func)
	case clause.isRow():
		a.PerRow = true
		return nil
	case clause.One != nil:
		clause.List = []*chain{{First: clause.One}}
	}
	a.Per = make([]*Node, len(clause.List))
	for i, key := range clause.List {
		if a.Per[i], err = (builder{}).chain(key); err != nil {
			return err
		}
		if _, err := a.Per[i].As(Text); err != nil {
			return err
		}
	}
	return nil
}

func (c *perClause) isRow() bool {
	return c.One != nil && strings.EqualFold(c.One.Name, "row") && c.One.Call != nil && len(c.One.Call.Args) == 0
}

// PerKey writes what follows the word per, or nothing if the aggregate has none.
func (a Aggregate) PerKey() string {
	if a.PerRow {
		return "row()"
	}
	var keys []string
	for _, key := range a.Per {
		keys = append(keys, key.String())
	}
	written := strings.Join(keys, ", ")
	if len(keys) > 1 || len(keys) == 1 && a.Per[0].Op != OpColumn {
		return "(" + written + ")"
	}
	return written
}
