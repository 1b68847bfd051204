package main

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

func runCommand(c *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "run JOB",
		Short: "Make the tables of a job file",
		Long: `Make the tables of a job file. Outputs are put in place only once all are whole.

Exit status: 0 done, 1 the job failed, 2 wrong usage, 3 a table's check found differences.`,
		Args:              needs(1, 1),
		ValidArgsFunction: completeJob,
	}
	options := engineFlags(command, c)
	command.RunE = withJob(command, func(ctx context.Context, j *job.Job, _ []string) error { return c.run(ctx, j, options()) })
	return command
}

// withJob is [work] on the job file that the first argument names.
func withJob(command *cobra.Command, action func(ctx context.Context, j *job.Job, rest []string) error) func(*cobra.Command, []string) error {
	parameters := setFlag(command)
	return work(func(ctx context.Context, args []string) error {
		j, err := job.LoadWith(args[0], parameters)
		if err != nil {
			return err
		}
		return action(ctx, j, args[1:])
	})
}

func (c *console) run(ctx context.Context, j *job.Job, options job.Options) error {
	start := time.Now()
	summary, err := j.Run(ctx, options)
	if err != nil {
		return err
	}
	c.tellLeftOut(summary.LeftOut)
	c.tellDropped(summary.DifferingTotals, summary.Dropped)
	if summary.Untried > 0 {
		c.chat("the search for secondary cells met its work limit, and hid %s untried; that is safe, but may hide more than is needed", count(int64(summary.Untried), "row"))
	}
	c.chat("%s in %.2f s", describe(summary, j.Confidentiality != nil), time.Since(start).Seconds())
	return c.tellDifferences(summary.Differences)
}

func describe(s *job.Summary, confidential bool) string {
	var parts []string
	if !confidential {
		parts = append(parts, count(s.Facts, "fact")+" read")
	}
	var dropped int64
	for _, d := range s.Dropped {
		dropped += d.Facts
	}
	if dropped > 0 {
		parts = append(parts, count(dropped, "fact")+" dropped")
	}
	written := count(s.Rows, "row") + " written"
	if len(s.Files) > 2 {
		written += " to " + count(len(s.Files), "file")
	} else if len(s.Files) > 0 {
		written += " to " + strings.Join(s.Files, " and ")
	}
	return strings.Join(append(parts, written), ", ")
}

// some is [count], where a confidential job has withheld the number.
func some[T int | int64](n T, thing string) string {
	if n == 0 {
		return "some " + thing + "s"
	}
	return count(n, thing)
}

func (c *console) tellLeftOut(omissions []source.Omission) {
	for _, omission := range omissions {
		c.chat("left out %s %s", some(omission.Rows, "row"), omission.Reason)
	}
}

func (c *console) tellDropped(differingTotals int, dropped []query.Dropped) {
	for _, d := range dropped {
		c.chat("dropped %s %s", some(d.Facts, "fact"), d.Reason)
		if len(d.Members) > 0 {
			c.chat("  most often %s", quoteAll(d.Members))
		}
	}
	if differingTotals > 0 {
		c.chat("%s differed from the sum of the parts by over 1%%; a table's check lists which, and inner: rest keeps them", count(int64(differingTotals), "dropped total"))
	}
}

func (c *console) tellDifferences(differences []job.Difference) error {
	for _, d := range differences {
		c.say("table %q: its check found %s between reported and computed totals", d.Table, some(d.Count, "difference"))
	}
	if len(differences) > 0 {
		return differs
	}
	return nil
}

func quoteAll(names []string) string {
	const longest = 60
	quoted := make([]string, len(names))
	for i, name := range names {
		if letters := []rune(name); len(letters) > longest { // paths differ at their ends
			name = "…" + string(letters[len(letters)-longest:])
		}
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
