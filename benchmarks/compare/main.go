//go:build unix

// Compare times the marrow command beside DuckDB, and checks that both write the same rows.
//
//	go run ./benchmarks/compare [flags] [WORKLOAD...]
//
// A workload is a txtar file in workloads. Its data.sql makes the input with
// DuckDB, its job.yaml writes into out, and its peer.sql writes the same tables
// into peer. A workload without peer.sql is timed alone, and one with setup.yaml
// runs that job once beforehand.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	scale    = flag.Float64("scale", 1, "multiplies the size of the input")
	runs     = flag.Int("runs", 3, "how often to run each command; the median counts")
	variants = flag.String("with", "", "other flags of marrow to time instead of DuckDB, such as '--threads 1;--strategy prune'")
	duckdb   = flag.String("duckdb", "duckdb", "the DuckDB command")
	keep     = flag.String("data", filepath.Join(os.TempDir(), "marrow-compare"), "where the inputs are kept between runs")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	marrow := filepath.Join(*keep, "marrow")
	if out, err := exec.Command("go", "build", "-o", marrow, "github.com/marrow-olap/marrow/cmd/marrow").CombinedOutput(); err != nil {
		log.Fatalf("building marrow: %v\n%s", err, out)
	}
	names := flag.Args()
	if len(names) == 0 {
		names = workloadNames()
	}
	failed := false
	for _, name := range names {
		line, err := race(name, marrow)
		if err != nil {
			line, failed = line+" | "+err.Error(), true
		}
		fmt.Printf("%-14s %s\n", name, line)
	}
	if failed {
		os.Exit(1)
	}
}

// A runner is a command, and what its runs cost.
type runner struct {
	name, folder      string
	command           []string
	seconds, cpu, mib []float64
}

func race(name, marrow string) (string, error) {
	w, err := prepare(name, marrow)
	if err != nil {
		return "", err
	}
	run := []string{marrow, "run", "--quiet", "job.yaml"}
	runners := []*runner{{name: "marrow", folder: "out", command: run}}
	for flags := range strings.FieldsFuncSeq(*variants, func(r rune) bool { return r == ';' }) {
		runners = append(runners, &runner{name: flags, folder: "out", command: slices.Concat(run, strings.Fields(flags))})
	}
	againstPeer := *variants == "" && w.hasPeer
	if againstPeer {
		runners = append(runners, &runner{name: "DuckDB", folder: "peer", command: []string{*duckdb, "-bail", "-f", "peer.sql"}})
	}
	for range *runs {
		for _, r := range runners {
			if err := r.time(w.folder); err != nil {
				return "", err
			}
		}
	}
	var parts []string
	for _, r := range runners {
		part := fmt.Sprintf("%s %7.3f s (CPU %6.2f) %5.0f MiB", r.name, median(r.seconds), median(r.cpu), median(r.mib))
		if r != runners[0] {
			part += fmt.Sprintf(" %5.2fx", median(r.seconds)/median(runners[0].seconds))
		}
		parts = append(parts, part)
	}
	if againstPeer {
		err = w.sameRows()
	}
	return strings.Join(parts, " | "), err
}

func (r *runner) time(folder string) error {
	outputs := filepath.Join(folder, r.folder)
	if err := errors.Join(os.RemoveAll(outputs), os.Mkdir(outputs, 0o755)); err != nil {
		return err
	}
	command := exec.Command(r.command[0], r.command[1:]...)
	command.Dir = folder
	start := time.Now()
	if said, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.300s", r.name, err, said)
	}
	r.seconds = append(r.seconds, time.Since(start).Seconds())
	r.cpu = append(r.cpu, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, not KiB
		peak /= 1024
	}
	r.mib = append(r.mib, peak)
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
