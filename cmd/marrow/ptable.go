package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/output"
)

func ptableCommand(c *console) *cobra.Command {
	var design confidentiality.NoiseDesign
	var path string
	command := &cobra.Command{
		Use:   "ptable",
		Short: "Write a perturbation table for the cell key method",
		Long: `Write the perturbation table whose noise has the mean 0 and the given variance for every count
above 0, and the greatest entropy. It has the layout of R's ptable for τ-Argus.`,
		Example: `  marrow ptable --max-noise 3 --variance 2 --never 1,2 -o ptable.txt`,
		Args:    cobra.NoArgs,
		RunE: work(func(context.Context, []string) error {
			table, err := design.Table()
			if err != nil {
				return err
			}
			return c.writeNoiseTable(table, path)
		}),
	}
	flags := command.Flags()
	flags.IntVar(&design.Greatest, "max-noise", 0, "how far a count may move, as a whole `NUMBER`")
	flags.Float64Var(&design.Variance, "variance", 0, "the variance of the noise, as a `NUMBER`")
	flags.IntSliceVar(&design.Never, "never", nil, "small `COUNTS` that must never appear, such as 1,2")
	flags.StringVarP(&path, "output", "o", "", "the `FILE` to write, in place of standard output")
	// These fail only for a flag that does not exist.
	_ = command.MarkFlagRequired("max-noise")
	_ = command.MarkFlagRequired("variance")
	return command
}

func (c *console) writeNoiseTable(table *confidentiality.NoiseTable, path string) (err error) {
	var stage output.Stage
	defer stage.Discard()
	out := c.stdout
	if path != "" && path != "-" {
		if out, err = stage.CreatePrivate(path); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(out, printNoiseTable(table.Rows())); err != nil {
		return err
	}
	return stage.Commit()
}

func printNoiseTable(rows []confidentiality.NoiseRow) string {
	var out strings.Builder
	out.WriteString("i;j;p;v;p_int_ub\n")
	for i, row := range rows {
		var before decimal.Decimal
		if i > 0 && rows[i-1].Count == row.Count {
			before = rows[i-1].Bound
		}
		chance, _ := row.Bound.Sub(before) // both are from 0 to 1
		fmt.Fprintf(&out, "%d;%d;%s;%d;%s\n", row.Count, row.Count+row.Noise, chance, row.Noise, row.Bound)
	}
	return out.String()
}
