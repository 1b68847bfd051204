// Marrow turns facts and hierarchies into every subtotal.
//
//	marrow run job.yaml
//	marrow rollup sales.csv --by region=regions.csv --by channel --sum amount
//
// `marrow help` lists the commands, and docs/commands.md describes them.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	paceCollector()
	// Otherwise a closed pipe would end the process with its files still staged.
	signal.Ignore(syscall.SIGPIPE)
	ctx := untilSignal()
	os.Exit(execute(ctx, os.Args[1:], newConsole(ctx)))
}

// untilSignal returns a context that Ctrl-C and its like end. Should the work be
// stuck in a system call, the process still ends soon, or at a second signal.
func untilSignal() context.Context {
	const grace = 2 * time.Second
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		status := exitStatus(signalled + int(number))
		cancel(status)
		select {
		case <-signals:
		case <-time.After(grace):
		}
		os.Exit(int(status))
	}()
	return ctx
}
