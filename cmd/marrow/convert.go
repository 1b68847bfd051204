package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
)

func convertCommand(c *console) *cobra.Command {
	var facts job.Source
	var path, recordKey string
	var parameters settings
	command := &cobra.Command{
		Use:   "convert FILE... OUTPUT.parquet",
		Short: "Write any source as Parquet, so that later runs skip the parsing",
		Long: `Write files as one Parquet file, so that later runs skip the parsing.
Given a job file, write its facts: unpivoted, with their new columns, in any format or from a server.`,
		Example: `  marrow convert sales-*.csv.gz sales.parquet
  marrow convert job.yaml facts.parquet`,
		Args: func(command *cobra.Command, args []string) error {
			if path != "" {
				return needs(1, unlimited)(command, args)
			}
			if err := needs(2, unlimited)(command, args); err != nil {
				return err
			}
			return endsInOutput(args)
		},
		RunE: work(func(ctx context.Context, args []string) error {
			if facts.Paths = args; path == "" {
				facts.Paths, path = args[:len(args)-1], args[len(args)-1]
			}
			return c.convert(ctx, facts, path, recordKey, parameters)
		}),
	}
	command.Flags().StringVarP(&path, "output", "o", "", "the Parquet `FILE` to write, in place of the last argument")
	command.Flags().StringVar(&recordKey, "record-key", "", "add a `COLUMN` of random record keys, for the cell key method; keep them, and keep them secret")
	sourceFlags(command, &facts)
	parameters = setFlag(command)
	return command
}

// endsInOutput guards against a forgotten output, as in convert *.parquet.
func endsInOutput(args []string) error {
	last := args[len(args)-1]
	if !hasExtension(last, ".parquet") {
		return errors.New("the last argument is the output, and must end in .parquet")
	}
	if _, err := os.Stat(last); err == nil && hasExtension(args[len(args)-2], ".parquet") {
		return fmt.Errorf("%s exists, and may be meant as an input; name the output with --output", last)
	}
	return nil
}

func (c *console) convert(ctx context.Context, facts job.Source, path, recordKey string, parameters settings) (err error) {
	j := &job.Job{Facts: []job.Source{facts}}
	if len(facts.Paths) == 1 && hasExtension(facts.Paths[0], ".yaml", ".yml", ".json") {
		if j, err = job.LoadWith(facts.Paths[0], parameters); err != nil {
			return err
		}
	}
	if err := j.Convert(ctx, path, job.Options{Stdin: c.stdin, RecordKey: recordKey}); err != nil {
		return err
	}
	c.chat("wrote %s", path)
	return nil
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}
