package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/term"

	"github.com/marrow-olap/marrow/output/terminal"
)

// A console is the streams of a command, and what people see of them.
type console struct {
	// ownsProcess lets flags change the settings of the runtime.
	ownsProcess bool

	stdin          io.Reader
	stdout, stderr io.Writer
	// stdoutIsTerminal and stderrIsTerminal say whether a person reads along.
	stdoutIsTerminal, stderrIsTerminal bool
	color, quiet                       bool
	progress                           *progress
}

func newConsole(ctx context.Context) *console {
	capable := os.Getenv("TERM") != "dumb"
	c := &console{
		ownsProcess:      true,
		stdin:            os.Stdin,
		stderr:           os.Stderr,
		stdoutIsTerminal: term.IsTerminal(int(os.Stdout.Fd())),
		stderrIsTerminal: capable && term.IsTerminal(int(os.Stderr.Fd())),
		color:            capable && os.Getenv("NO_COLOR") == "",
	}
	c.stdout = writerFunc(func(p []byte) (int, error) {
		if c.stdoutIsTerminal {
			c.hideProgress()
		}
		return writeUntilDone(ctx, os.Stdout, p)
	})
	return c
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// writeUntilDone gives up on a reader that does not read, such as a pager, when
// the context ends.
func writeUntilDone(ctx context.Context, w io.Writer, p []byte) (int, error) {
	var (
		n    int
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		n, err = w.Write(p)
	}()
	select {
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-done:
	}
	if errors.Is(err, syscall.EPIPE) {
		return n, errClosedPipe
	}
	return n, err
}

// complain shows an error, or each of several.
func (c *console) complain(err error) {
	prefix := "marrow:"
	if c.color && c.stderrIsTerminal {
		prefix = "\x1b[1;31m" + prefix + "\x1b[0m"
	}
	for _, problem := range problemsOf(err) {
		fmt.Fprintln(c.stderr, prefix, terminal.PrintableLines(problem.Error()))
	}
}

func problemsOf(err error) []error {
	if f, ok := errors.AsType[failure](err); ok {
		err = f.error
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	return []error{err}
}

// say writes a line to standard error, where it does not mix with tables.
func (c *console) say(format string, args ...any) {
	c.hideProgress()
	fmt.Fprintln(c.stderr, terminal.Printable(fmt.Sprintf(format, args...)))
}

// chat is [console.say] for what --quiet silences.
func (c *console) chat(format string, args ...any) {
	if !c.quiet {
		c.say(format, args...)
	}
}

// officeAlone goes before whatever shows a confidential job's data unprotected.
const officeAlone = "This job is confidential: what follows is for the office alone.\n"

// count writes a number of things, such as "1 fact" or "12,000 facts".
func count[T int | int64](n T, thing string) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if n != 1 {
		thing += "s"
	}
	return digits + " " + thing
}
