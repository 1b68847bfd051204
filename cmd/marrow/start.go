package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/job/draft"
	"github.com/marrow-olap/marrow/output"
)

func initCommand(c *console) *cobra.Command {
	var facts job.Source
	var path string
	command := &cobra.Command{
		Use:   "init FILE...",
		Short: "Write a first job from a file's columns",
		Long: `Write a commented job with the layout, dimensions and measures that a file's first rows show.
The job is tried, and gets the keys that its totals and units need. What stays open is said.
At a terminal it goes to job.yaml, and else to standard output. No file is overwritten.`,
		Args: needs(1, unlimited),
		RunE: work(func(ctx context.Context, files []string) error {
			if facts.Paths = files; path == "" && c.stdoutIsTerminal {
				path = "job.yaml"
			}
			if path == "" || path == "-" {
				return c.printDraft(ctx, facts)
			}
			return c.saveDraft(ctx, facts, path)
		}),
	}
	command.Flags().StringVarP(&path, "output", "o", "", "the job `FILE` to write")
	sourceFlags(command, &facts)
	return command
}

func (c *console) printDraft(ctx context.Context, facts job.Source) error {
	first, err := draft.New(ctx, "", facts)
	if err != nil {
		return err
	}
	_, err = c.stdout.Write(first.Text)
	c.tellDoubts(first)
	return err
}

func (c *console) tellDoubts(first *draft.Draft) {
	for _, doubt := range first.Doubts {
		c.say("not settled: %s", doubt)
	}
}

func (c *console) saveDraft(ctx context.Context, facts job.Source, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already; choose another name with --output", path)
	}
	folder := filepath.Dir(path)
	for i, file := range facts.Paths {
		facts.Paths[i] = seenFrom(folder, file)
	}
	first, err := draft.New(ctx, folder, facts)
	if err != nil {
		return err
	}
	var stage output.Stage
	defer stage.Discard()
	file, err := stage.Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(first.Text); err != nil {
		return err
	}
	if err := stage.Commit(); err != nil {
		return err
	}
	c.tellDoubts(first)
	c.chat("wrote %[1]s; now try: marrow run %[1]s", path)
	return nil
}

// seenFrom returns a path as a job in that folder must write it.
func seenFrom(folder, path string) string {
	if path == "-" || strings.Contains(path, "://") { // the job refuses a url, without showing it
		return path
	}
	if relative, err := filepath.Rel(folder, path); err == nil {
		return relative
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func schemaCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of job files, for editors",
		Args:  needs(0, 0),
		RunE: work(func(context.Context, []string) error {
			_, err := c.stdout.Write(job.Schema())
			return err
		}),
	}
}
