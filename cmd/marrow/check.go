package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/output/terminal"
)

func checkCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "check JOB",
		Short: "List all problems of a job and its data, and write nothing",
		Long: `List all problems of a job and its data, grouped and counted, and write nothing.
Also point out members that equal the sum of their siblings, which are likely totals.

Exit status: 0 the job would run, 1 it would fail, 3 a table's check finds differences.`,
		Args:              needs(1, 1),
		ValidArgsFunction: completeJob,
	}
	options := engineFlags(command, c)
	command.RunE = withJob(command, func(ctx context.Context, j *job.Job, _ []string) error {
		report, err := j.Check(ctx, options())
		if err != nil {
			return err
		}
		description, problems := describeReport(report, j.Confidentiality != nil)
		_, err = io.WriteString(c.stdout, terminal.PrintableLines(description))
		c.tellLeftOut(report.LeftOut)
		c.tellDropped(report.DifferingTotals, report.Dropped)
		if problems > 0 {
			return fmt.Errorf("found %s, of %s", count(problems, "problem"), count(len(report.Problems), "kind"))
		}
		if err != nil {
			return err
		}
		return c.tellDifferences(report.Differences)
	})
	return command
}

func describeReport(report *job.Report, confidential bool) (description string, problems int64) {
	var out strings.Builder
	if confidential {
		out.WriteString(officeAlone)
	}
	for _, problem := range report.Problems {
		problems += problem.Count
		if problem.Count == 1 {
			fmt.Fprintln(&out, problem.Examples[0])
			continue
		}
		fmt.Fprintf(&out, "%s:\n", count(problem.Count, "time"))
		for _, example := range problem.Examples {
			fmt.Fprintf(&out, "  %s\n", example)
		}
	}
	if problems == 0 {
		fmt.Fprintf(&out, "no problems in %s\n", count(report.Facts, "fact"))
	}
	return out.String(), problems
}
