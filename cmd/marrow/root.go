package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// An exitStatus is an error about which all has been said.
type exitStatus int

const (
	failed     exitStatus = 1
	wrongUsage exitStatus = 2
	differs    exitStatus = 3
	// signalled is added to a signal's number, as shells do.
	signalled = 128
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A failure is an error of the work. All others are errors of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// work adapts a command's action, which starts once its usage is known to be right.
func work(action func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := action(command.Context(), args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// execute runs a command line, and returns the exit status.
func execute(ctx context.Context, args []string, c *console) int {
	root := newRoot(c)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	c.hideProgress()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](context.Cause(ctx)); ok && !errors.Is(err, differs) {
		c.complain(errors.New("stopped; no file was changed"))
		return int(status)
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if errors.Is(err, errClosedPipe) {
		return 0
	}
	c.complain(err)
	if _, ok := errors.AsType[failure](err); ok {
		return int(failed)
	}
	fmt.Fprintf(c.stderr, "See '%s --help'.\n", command.CommandPath())
	return int(wrongUsage)
}

// errClosedPipe is what writing to standard output gives once its reader has left.
var errClosedPipe = fmt.Errorf("standard output: %w", syscall.EPIPE)

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "marrow",
		Short: "marrow turns facts and hierarchies into every subtotal.",
		Example: `  marrow rollup sales.csv --by region=regions.csv --by channel --sum amount
  marrow init sales.csv
  marrow run job.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			fmt.Fprint(c.stderr, command.UsageString())
			return wrongUsage
		},
	}
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.PersistentFlags().BoolVarP(&c.quiet, "quiet", "q", false, "show no progress and no summary")
	root.AddCommand(runCommand(c), rollupCommand(c), initCommand(c), checkCommand(c),
		explainCommand(c), auditCommand(c), convertCommand(c), ptableCommand(c), schemaCommand(c))
	return root
}

// version is that of the module, which the go command takes from its tag or commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
