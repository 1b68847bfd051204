package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/output/terminal"
)

func auditCommand(c *console) *cobra.Command {
	published := map[string]string{}
	command := &cobra.Command{
		Use:   "audit JOB TABLE=FILE...",
		Short: "Judge confidential tables that were protected elsewhere or edited by hand",
		Long: `Judge the tables of a confidential job as they are to be published, and list the
sensitive cells that cannot be proven safe, each with the interval that a reader
can find for it. Name every table that is published.

Exit status: 0 all are protected, 1 the audit failed, 3 some are not.`,
		Example:           "  marrow audit job.yaml turnover=published.csv",
		Args:              cobra.MatchAll(needs(2, unlimited), pairsFrom(1, published)),
		ValidArgsFunction: completeJob,
	}
	options := engineFlags(command, c)
	command.RunE = withJob(command, func(ctx context.Context, j *job.Job, _ []string) error { return c.audit(ctx, j, published, options()) })
	return command
}

func (c *console) audit(ctx context.Context, j *job.Job, published map[string]string, options job.Options) error {
	findings, err := j.Audit(ctx, published, options)
	if err != nil {
		return err
	}
	for _, table := range j.Tables {
		if _, named := published[table.Name]; !named && table.Released == nil {
			c.say("table %q was not named, so the audit takes it for unpublished", table.Name)
		}
	}
	if len(findings) == 0 {
		_, err := fmt.Fprintln(c.stdout, "every sensitive cell is protected")
		return err
	}
	out := bufio.NewWriter(c.stdout)
	fmt.Fprint(out, officeAlone)
	for _, f := range findings {
		fmt.Fprintln(out, terminal.Printable(fmt.Sprintf("%s: %s: %s (%v)", f.Table, f.Cell, f.Problem, f.Interval)))
	}
	if err := out.Flush(); err != nil && !errors.Is(err, errClosedPipe) {
		return err
	}
	c.say("the audit has %s", count(len(findings), "finding"))
	return differs
}
