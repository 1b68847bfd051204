//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A limit on the size of files stands in for a full disk.
func TestAFullDiskChangesNothing(t *testing.T) {
	var wide strings.Builder // enough for a sheet to need a temporary file
	for i := range 20 {
		fmt.Fprintf(&wide, " --measure 'm%d=sum(v)'", i)
	}
	for flags, want := range map[string]string{
		"-o old.csv":       "cannot write old.csv",
		"-o new/t.parquet": "cannot write new/t.parquet",
		"-o old.csv --memory 1MiB" + wide.String(): "past the memory budget",
		"-o t.xlsx" + wide.String():                "a large sheet passes through",
	} {
		folder := t.TempDir()
		old := filepath.Join(folder, "old.csv")
		must(t, os.WriteFile(old, []byte("old"), 0o600))
		command := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 8 && TMPDIR=$PWD exec marrow rollup - --by k "+flags)
		command.Dir, command.Stdin = folder, strings.NewReader(manyFacts())
		said, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != 1 || !strings.Contains(string(said), want) {
			t.Errorf("%s: exit status %d: %s", want, status, said)
		}
		left, _ := os.ReadDir(folder)
		if kept, _ := os.ReadFile(old); len(left) != 1 || string(kept) != "old" {
			t.Errorf("%s: it left %v, and old.csv has %d bytes", want, left, len(kept))
		}
	}
}
