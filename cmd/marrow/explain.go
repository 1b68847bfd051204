package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/output/terminal"
	"github.com/marrow-olap/marrow/query"
)

func explainCommand(c *console) *cobra.Command {
	cell := map[string]string{}
	command := &cobra.Command{
		Use:   "explain JOB [TABLE [DIMENSION=MEMBER...]]",
		Short: "Show how a job runs, or the facts behind a cell",
		Long: `Without a cell, show the plan of a job or of one table: its passes, strategies and sizes.
With one, list the facts behind it: file, line, weight and values, and their totals.
A dimension that is left out stands at its root. Nothing is written.

For a confidential job, also show what each table loses, or why the cell is hidden.`,
		Example: `  marrow explain job.yaml
  marrow explain job.yaml sales region=FR period=2024`,
		Args:              cobra.MatchAll(needs(1, unlimited), pairsFrom(2, cell)),
		ValidArgsFunction: completeJob,
	}
	options := engineFlags(command, c)
	listFacts := command.Flags().Bool("facts", false, "list facts even if no member is named: those of the table's grand total")
	command.RunE = withJob(command, func(ctx context.Context, j *job.Job, args []string) error {
		o := options()
		plan, err := j.Plan(ctx, o)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(c.stdout)
		if j.Confidentiality != nil {
			fmt.Fprint(out, officeAlone)
		}
		if len(args) > 0 && (len(cell) > 0 || *listFacts) {
			err = explainCell(ctx, out, plan, args[0], cell, o.Options)
			if err == nil {
				err = explainProtection(ctx, out, plan, args[0], cell, o.Options)
			}
		} else {
			err = explainPlan(ctx, out, plan, args, o.Options)
		}
		if err != nil {
			return err
		}
		return out.Flush()
	})
	return command
}

// explainPlan describes all tables, or else the one that is named.
func explainPlan(ctx context.Context, w io.Writer, plan *query.Plan, named []string, options query.Options) error {
	if len(named) > 0 {
		var names []string
		for _, table := range plan.Tables {
			names = append(names, table.Name)
		}
		i := slices.Index(names, named[0])
		if i < 0 {
			return fmt.Errorf("there is no table %q; the job has %s", named[0], strings.Join(names, ", "))
		}
		if plan.Confidentiality == nil { // else its cells depend on the other tables
			plan.Tables = plan.Tables[i : i+1]
		}
	}
	description, err := query.Explain(ctx, plan, options)
	if err == nil {
		_, err = io.WriteString(w, terminal.PrintableLines(description))
	}
	return err
}

func explainCell(ctx context.Context, w io.Writer, plan *query.Plan, table string, cell map[string]string, options query.Options) error {
	const rowsAligned = 10_000 // at a time, since a cell may have more facts than memory holds
	traced, err := query.Trace(ctx, plan, table, cell, options)
	if err != nil {
		return err
	}
	grid := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, read := range traced.Reads {
		fmt.Fprintln(grid, terminal.Printable(read))
	}
	if traced.Reads != nil {
		fmt.Fprintln(grid)
	}
	row := func(place, weight string, values []string) {
		fmt.Fprintf(grid, "%s\t%s", terminal.Printable(place), weight)
		for _, value := range values {
			fmt.Fprintf(grid, "\t%s", terminal.Printable(value))
		}
		fmt.Fprintln(grid)
	}
	row("fact", "weight", traced.Aggregates)
	facts := 0
	err = traced.Facts(ctx, func(fact query.Fact) error {
		row(fact.Place.String(), fact.Weight.String(), fact.Values)
		if facts++; facts%rowsAligned == 0 {
			return grid.Flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	row("total of "+count(facts, "fact"), "", traced.Totals)
	fmt.Fprintln(grid)
	for i, measure := range traced.Measures {
		fmt.Fprintf(grid, "%s\t%s\n", terminal.Printable(measure), terminal.Printable(traced.Values[i]))
	}
	return grid.Flush()
}

func explainProtection(ctx context.Context, w io.Writer, plan *query.Plan, table string, cell map[string]string, options query.Options) error {
	description, err := query.ExplainProtection(ctx, plan, table, cell, options)
	if description != "" && err == nil {
		_, err = io.WriteString(w, "\n"+terminal.PrintableLines(description))
	}
	return err
}
