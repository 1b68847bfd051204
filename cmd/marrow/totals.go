package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
)

// A setting gives one dimension of a question a key.
type setting struct {
	dimension string
	apply     func(*query.Dimension)
}

// addTotalsFlags adds those for the keys that errors about totals and units ask for.
func (q *question) addTotalsFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(flagValue{"[COLUMN=]add|drop|rest", q.setInner}, "inner", "what becomes of a fact that names a parent or a total")
	flags.Var(flagValue{"COLUMN=NAME", q.setTotal}, "total", "what a column calls its total")
	flags.Var(flagValue{"COLUMN=true|false", q.setAdditive}, "additive", "with false, a column's members are units, and are never added")
	flags.StringVar(&q.facts.Where, "source-where", "", "leaves out the rows that fail this `FORMULA`, before all else")
	flags.BoolFunc("has-totals", "with =false, no row is taken for a total of others, whatever it looks like", func(flag string) error {
		has, err := strconv.ParseBool(flag)
		q.facts.NoTotals = !has
		return err
	})
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("inner", cobra.FixedCompletions(innerPolicies, cobra.ShellCompDirectiveNoFileComp))
}

var innerPolicies = []string{"add", "drop", "rest"}

func (q *question) setInner(flag string) error {
	at := strings.LastIndex(flag, "=")
	policy := query.InnerPolicy(flag[at+1:])
	switch {
	case !slices.Contains(innerPolicies, string(policy)) || at == 0:
		return fmt.Errorf("choose one of %q, perhaps after COLUMN=", innerPolicies)
	case at < 0:
		q.policies.Inner = policy
	default:
		q.settings = append(q.settings, setting{flag[:at], func(d *query.Dimension) { d.Inner = policy }})
	}
	return nil
}

func (q *question) setTotal(flag string) error {
	column, name, _ := strings.Cut(flag, "=")
	if column == "" || name == "" {
		return errors.New("give COLUMN=NAME, as in sex=T")
	}
	q.settings = append(q.settings, setting{column, func(d *query.Dimension) { d.Total = name }})
	return nil
}

func (q *question) setAdditive(flag string) error {
	column, value, _ := strings.Cut(flag, "=")
	additive, err := strconv.ParseBool(value)
	if column == "" || err != nil {
		return errors.New("give COLUMN=true or COLUMN=false")
	}
	q.settings = append(q.settings, setting{column, func(d *query.Dimension) { d.Additive = &additive }})
	return nil
}

// dimension returns that of a column, which it declares without showing it if --by has not.
func (q *question) dimension(column string) *query.Dimension {
	i := slices.IndexFunc(q.dimensions, func(d job.Dimension) bool { return strings.EqualFold(d.Name, column) })
	if i < 0 {
		i = len(q.dimensions)
		q.dimensions = append(q.dimensions, job.Dimension{Dimension: query.Dimension{Name: column, Inner: q.policies.Inner}})
	}
	return &q.dimensions[i].Dimension
}

// withFlags ends an error that asks for a line of a job file with the flags that say the same.
func withFlags(err error) error {
	var flags []string
	total, isTotal := errors.AsType[*query.TotalError](err)
	switch {
	case !isTotal || total.Fix == query.TotalFix{}:
		return err
	case total.Fix.Dimension == "":
		flags = []string{"--source-where", forShell(total.Fix.Condition())}
	case total.Fix.Total != "":
		flags = []string{"--total", forShell(total.Fix.Dimension + "=" + total.Fix.Total)}
		fallthrough
	default:
		flags = append(flags, "--inner", forShell(total.Fix.Dimension+"="+total.Fix.Inner))
	}
	return fmt.Errorf("%w\nor, for rollup:\n  %s", err, strings.Join(flags, " "))
}

// forShell quotes an argument, which may hold any text of the facts.
func forShell(argument string) string {
	switch {
	case regexp.MustCompile(`^[\pL\pN_=.-]+$`).MatchString(argument):
		return argument
	case !strings.ContainsAny(argument, "\"$`\\!"):
		return `"` + argument + `"`
	}
	return "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
}
