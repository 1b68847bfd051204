//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// manyFacts is more than a pipe holds, and so is their table.
func manyFacts() string {
	var facts strings.Builder
	facts.WriteString("k,v\n")
	for i := range 40_000 {
		fmt.Fprintf(&facts, "member %d,1\n", i)
	}
	return facts.String()
}

// piped is a running job that reads standard input, and writes both standard
// output and a file.
type piped struct {
	*exec.Cmd
	folder string
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr bytes.Buffer
}

// startPiped returns once the job has taken in its facts, but not seen their end.
func startPiped(t *testing.T) *piped {
	t.Helper()
	p := &piped{folder: t.TempDir()}
	p.Cmd = exec.CommandContext(t.Context(), "marrow", "rollup", "-", "--by=k", "--sum=v", "-q", "-o-", "-o", "out/t.csv")
	p.Dir, p.Stderr = p.folder, &p.stderr
	var err error
	p.stdin, err = p.StdinPipe()
	must(t, err)
	p.stdout, err = p.StdoutPipe()
	must(t, err)
	must(t, p.Start())
	_, err = io.WriteString(p.stdin, manyFacts())
	must(t, err)
	return p
}

func (p *piped) awaitOutput(t *testing.T) {
	t.Helper()
	must(t, p.stdin.Close())
	_, err := p.stdout.Read(make([]byte, 1))
	must(t, err)
}

func TestASignalStopsABlockedRun(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, blockedOn := range []string{"input", "output"} {
			t.Run(signal.String()+" on "+blockedOn, func(t *testing.T) {
				p := startPiped(t)
				if blockedOn == "output" {
					p.awaitOutput(t)
				}
				must(t, p.Process.Signal(signal))
				start := time.Now()
				_ = p.Wait()
				// A process that had to be forced to end says nothing.
				if status := p.ProcessState.ExitCode(); status != 128+int(signal) || !strings.Contains(p.stderr.String(), "stopped") {
					t.Errorf("exit status %d after %v: %s", status, time.Since(start), &p.stderr)
				}
				if left, _ := os.ReadDir(p.folder); len(left) > 0 {
					t.Errorf("it left %v", left)
				}
			})
		}
	}
}

func TestAClosedPipeIsNoFailure(t *testing.T) {
	p := startPiped(t)
	p.awaitOutput(t)
	must(t, p.stdout.Close())
	if err := p.Wait(); err != nil || p.stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &p.stderr)
	}
	written, err := os.ReadFile(filepath.Join(p.folder, "out/t.csv"))
	must(t, err)
	if lines := bytes.Count(written, []byte("\n")); lines != 40_002 {
		t.Errorf("the file has %d lines", lines)
	}
}
