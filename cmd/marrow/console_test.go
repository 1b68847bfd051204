package main

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

func TestATerminalGetsIndentedTables(t *testing.T) {
	for _, color := range []bool{false, true} {
		var out, errs strings.Builder
		c := &console{stdout: &out, stderr: &errs, stdoutIsTerminal: true, color: color}
		if status := execute(t.Context(), []string{"run", "../../examples/sales/job.yaml"}, c); status != 0 {
			t.Fatalf("exit status %d: %s", status, &errs)
		}
		if !strings.Contains(out.String(), "    Lyon") || strings.Contains(out.String(), "\x1b[") != color {
			t.Errorf("with color %t, it printed\n%s", color, &out)
		}
	}
}

func TestNoColorIsHonoured(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for value, want := range map[string]bool{"": true, "1": false} {
		if t.Setenv("NO_COLOR", value); newConsole(t.Context()).color != want {
			t.Errorf("with NO_COLOR=%s, color is not %t", value, want)
		}
	}
}

func TestInitAtATerminalWritesTheJobFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f.csv", []byte("k,v\na,1\n"), 0o666))
	var said strings.Builder
	execute(t.Context(), []string{"init", "f.csv"}, &console{stdout: &said, stderr: &said, stdoutIsTerminal: true})
	if _, printed, _ := marrow(t, "run", "job.yaml"); printed != "k,v,rows\nTotal,1,1\na,1,1\n" {
		t.Errorf("init said %q, and its job printed %q", &said, printed)
	}
}

func TestProgressShowsOnlyForLongWork(t *testing.T) {
	for _, c := range []struct {
		work                  time.Duration
		terminal, quiet, want bool
	}{
		{work: 900 * time.Millisecond, terminal: true},
		{work: 2 * time.Second, terminal: true, want: true},
		{work: 2 * time.Second, terminal: true, quiet: true},
		{work: 2 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			var drawn strings.Builder
			console := &console{stderr: &drawn, stderrIsTerminal: c.terminal, quiet: c.quiet}
			if tell := console.showProgress(); tell != nil {
				tell(0.5)
			}
			time.Sleep(c.work)
			console.hideProgress()
			shown := strings.Contains(drawn.String(), "50%") && strings.HasSuffix(drawn.String(), " \r")
			if shown != c.want || !c.want && drawn.Len() > 0 {
				t.Errorf("%+v: drew %q", c, &drawn)
			}
		})
	}
}

func TestParseSize(t *testing.T) {
	for written, want := range map[string]int64{
		"512MiB": 512 << 20, "1.5 GB": 1_500_000_000, "2g": 2 << 30, "4096": 4096,
		"": 0, "MiB": 0, "0": 0, "-1GB": 0, "3 apples": 0, "1e30": 0, "NaN": 0,
	} {
		if got, err := parseSize(written); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d and %v, want %d", written, got, err, want)
		}
	}
}

func TestNoCommandLetsATextSteerTheTerminal(t *testing.T) {
	const steering = "\x1b\u009b\u202e"
	const facts = "k" + steering + ",v,w\n" + "a" + steering + ",1,x" + steering + "\nb,2,\n"
	job := func(measure string) string {
		return strings.ReplaceAll(`
facts: "f§.csv"
joins: {"j§": {path: lookup.csv, on: "facts.v = id", unmatched: drop}}
dimensions: {"k§": {hierarchy: {tree: {"T§": ["a§"]}}, unknown: drop}}
measures: {"m§": "`+measure+`"}
tables: {"t§": {by: ["k§"], output: ["-", "o§.csv"]}}`, "§", `\u009b\u202e`)
	}
	t.Chdir(t.TempDir())
	const file, table = "f\u009b\u202e.csv", "t\u009b\u202e"
	for name, content := range map[string]string{
		file: strings.ReplaceAll(facts, "\x1b", ""), "raw.csv": facts, "lookup.csv": "id\n1\n2\n", "good.yaml": job("sum(v)"), "bad.yaml": job("sum(w)"),
	} {
		must(t, os.WriteFile(name, []byte(content), 0o666))
	}
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"run", "good.yaml"}},
		{0, []string{"check", "good.yaml"}},
		{0, []string{"explain", "good.yaml"}},
		{0, []string{"explain", "good.yaml", table, "--facts"}},
		{0, []string{"init", "raw.csv", "-o", "-"}},
		{0, []string{"rollup", "raw.csv", "--by", "w", "--sum", "v"}},
		{0, []string{"convert", "raw.csv", table + ".parquet"}},
		{1, []string{"run", "bad.yaml"}},
		{1, []string{"check", "bad.yaml"}},
		{1, []string{"explain", "good.yaml", "other"}},
		{1, []string{"run", steering + "\x9b"}},
		{2, []string{"run", "--" + steering}},
	} {
		var said strings.Builder
		status := execute(t.Context(), c.args, &console{stdout: &said, stderr: &said, stdoutIsTerminal: true})
		if status != c.status || strings.ContainsAny(said.String(), steering) || !utf8.ValidString(said.String()) {
			t.Errorf("%q ends with %d and says %q", c.args, status, &said)
		}
	}
}
