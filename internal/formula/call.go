package formula

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// A function says how it is called: with so many arguments, as in its usage.
type function struct {
	name         string
	op           Op   // of a plain function
	aggregate    Func // of an aggregate, whose op is opRolledUp
	fewest, most int
	usage        string
}

var functions = []function{
	{"abs", OpAbs, 0, 1, 1, "abs(number)"},
	{"coalesce", OpCoalesce, 0, 2, maxParts, "coalesce(value, otherwise)"},
	{"round", OpRound, 0, 1, 2, "round(number, places)"},
	{"if", OpIf, 0, 3, 3, "if(condition, then, otherwise)"},
	{"split", OpSplit, 0, 3, 3, "split(text, 'mark', position)"},
	{"left", OpLeft, 0, 2, 2, "left(text, length)"},
	{"concat", OpConcat, 0, 1, maxParts, "concat(text, text, …)"},
	{"month", OpMonth, 0, 1, 1, "month(date)"},
	{"contains", OpContains, 0, 2, 2, "contains(text, part)"},
	{"file", OpFile, 0, 0, 0, "file()"},
	{"sheet", OpSheet, 0, 0, 0, "sheet()"},
	{"sum", opRolledUp, Sum, 1, 1, "sum(number)"},
	{"count", opRolledUp, Count, 0, 1, "count() or count(value)"},
	{"min", opRolledUp, Min, 1, 1, "min(number)"},
	{"max", opRolledUp, Max, 1, 1, "max(number)"},
	{"mean", opRolledUp, Mean, 1, 1, "mean(number)"},
	{"median", opRolledUp, Percentile, 1, 1, "median(number)"},
	{"percentile", opRolledUp, Percentile, 2, 2, "percentile(number, percent)"},
	{"distinct", opRolledUp, Distinct, 1, 1, "distinct(column)"},
}

func findFunction(name string) (function, error) {
	names := []string{"closing", "opening"}
	for _, f := range moveFunctions {
		names = append(names, f.name)
	}
	for _, f := range functions {
		if f.name == name {
			return f, nil
		}
		names = append(names, f.name)
	}
	advice := text.Suggest(name, slices.Values(names))
	if name == "avg" || name == "average" {
		advice = `; did you mean "mean"?`
	}
	return function{}, fmt.Errorf("there is no function %s%s", text.Quote(name), advice)
}

func (b builder) call(name string, arguments []*argument) (*Node, error) {
	if kind, ok := findMove(name); ok {
		return b.moveCall(kind, arguments)
	}
	if name == "closing" || name == "opening" {
		return b.balanceCall(name, arguments)
	}
	f, err := findFunction(name)
	if err != nil {
		return nil, err
	}
	if f.op == opRolledUp {
		return b.aggregateCall(f, arguments)
	}
	args, err := b.plainArguments(f, arguments)
	if err != nil {
		return nil, err
	}
	switch f.op {
	case OpCoalesce:
		for last := len(args) - 1; last > 1; last-- {
			args = append(args[:last-1], apply(OpCoalesce, args[last-1], args[last]))
		}
	case OpRound:
		args = append(args, &Node{Op: OpNumber})[:2]
		err = checkWhole(args[1], "places of round", -decimal.MaxDigits, decimal.MaxDigits)
	case OpSplit:
		if args[1].Op != OpText || args[1].Text == "" {
			return nil, errors.New("the mark of split must be a text in quotes, such as ','")
		}
		err = checkWhole(args[2], "position of split", 1, maxLength)
	case OpFile, OpSheet:
		if !b.inSource {
			err = errPlaceInMeasure(f.usage)
		}
	case OpLeft:
		err = checkWhole(args[1], "length of left", 0, maxLength)
	}
	return apply(f.op, args...), err
}

func (b builder) arguments(f function, arguments []*argument) (args []*Node, where *Node, err error) {
	misuse := fmt.Errorf("wrong arguments for %s; write %s", f.name, f.usage)
	for _, argument := range arguments {
		if argument.Per != nil || argument.LatePer != nil {
			return nil, nil, fmt.Errorf("%s takes no per; only an aggregate does, as in sum(shipping per order)", f.name)
		}
		value, err := b.chain(argument.Value)
		if err != nil {
			return nil, nil, err
		}
		if value != nil {
			args = append(args, value)
		} else if len(arguments) > 1 {
			return nil, nil, misuse
		}
		if argument.Where == nil {
			continue
		}
		if where != nil {
			return nil, nil, misuse
		}
		if where, err = b.chain(argument.Where); err != nil {
			return nil, nil, err
		}
	}
	if len(args) < f.fewest || len(args) > f.most {
		return nil, nil, misuse
	}
	return args, where, nil
}

func checkWhole(n *Node, what string, least, greatest int64) error {
	if whole, ok := n.Number.Scaled(0); n.Op != OpNumber || !ok || whole < least || whole > greatest {
		return fmt.Errorf("the %s must be a whole number from %d to %d, not %s", what, least, greatest, n)
	}
	return nil
}

func (b builder) aggregateCall(f function, arguments []*argument) (*Node, error) {
	if b.aggregate == nil {
		return nil, fmt.Errorf("%s is an aggregate, and can stand only in a measure, outside other aggregates", f.name)
	}
	a := Aggregate{Func: f.aggregate}
	if err := takePer(arguments, &a); err != nil {
		return nil, err
	}
	args, where, err := builder{}.arguments(f, arguments)
	if err != nil {
		return nil, err
	}
	a.Where = where
	if len(args) > 0 {
		a.Value = args[0]
	}
	if size(a.Value)+size(a.Where) > maxParts {
		return nil, errTooLarge
	}
	switch f.name {
	case "median":
		a.Percent = decimal.New(50, 0)
	case "percentile":
		a.Percent = args[1].Number.Trim(0)
		if args[1].Op != OpNumber || a.Percent.Sign() < 0 || a.Percent.Cmp(decimal.New(100, 0)) > 0 {
			return nil, fmt.Errorf("the percent of percentile must be a number from 0 to 100, not %s", args[1])
		}
	}
	if _, err := a.Typed(); err != nil {
		return nil, err
	}
	return b.aggregate(a), nil
}
