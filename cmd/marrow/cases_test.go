package main

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/job"
)

// A jobCase is an archive in testdata/cases: a job with its files, and sections
// that say what must follow.
//
//	want/FILE        FILE has these rows. Numbers compare by value, ~0.333 to nine digits; * is anything.
//	want-bytes/FILE  FILE has these bytes.
//	args             further arguments, between spaces
//	stderr           each line occurs in the standard error, letter case aside
//	status           the exit status; with 1, the folder must be left as it was
type jobCase struct {
	files, rows, bytes map[string]string
	stderr, args       []string
	status             int
}

func eachCase(t *testing.T, test func(t *testing.T, c jobCase)) {
	t.Helper()
	paths, err := filepath.Glob("testdata/cases/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, readCase(t, path))
		})
	}
}

func readCase(t *testing.T, path string) jobCase {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	c := jobCase{files: map[string]string{}, rows: map[string]string{}, bytes: map[string]string{}}
	for _, file := range archive.Files {
		name, encoded := strings.CutSuffix(file.Name, ".base64")
		if encoded {
			file.Data, err = base64.StdEncoding.DecodeString(string(file.Data))
		}
		switch section, rest, _ := strings.Cut(name, "/"); section {
		case "status":
			c.status, err = strconv.Atoi(strings.TrimSpace(string(file.Data)))
		case "stderr":
			c.stderr = strings.Split(strings.TrimSpace(string(file.Data)), "\n")
		case "args":
			c.args = strings.Fields(string(file.Data))
		case "want":
			c.rows[rest] = string(file.Data)
		case "want-bytes":
			c.bytes[rest] = string(file.Data)
		default:
			c.files[name] = string(file.Data)
		}
		must(t, err)
	}
	return c
}

// run gives the case's job to a command, and returns the folder's files afterwards.
func (c jobCase) run(t *testing.T, args ...string) (after map[string]string, said string) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range c.files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666))
	}
	status, stdout, stderr := marrow(t, slices.Concat(args, c.args, []string{filepath.Join(folder, "job.yaml")})...)
	if args[0] == "check" {
		stderr += stdout
	}
	if status != c.status {
		t.Fatalf("exit status %d, want %d: %s", status, c.status, stderr)
	}
	return contents(t, folder), strings.ReplaceAll(stderr, folder, "")
}

func marrow(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	status = execute(t.Context(), args, &console{stdin: strings.NewReader(""), stdout: &out, stderr: &errs})
	return status, out.String(), errs.String()
}

func contents(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, path))
		files[path] = string(content)
		return err
	}))
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c jobCase) expectSaid(t *testing.T, said string) {
	t.Helper()
	for _, fragment := range c.stderr {
		if !strings.Contains(strings.ToLower(said), strings.ToLower(fragment)) {
			t.Errorf("the message lacks %q: %s", fragment, said)
		}
	}
}

func TestCases(t *testing.T) {
	eachCase(t, func(t *testing.T, c jobCase) {
		after, said := c.run(t, "run")
		c.expectSaid(t, said)
		if c.status == 1 && !maps.Equal(after, c.files) {
			t.Errorf("a failed job changed or left files: %q", slices.Sorted(maps.Keys(after)))
		}
		for name, want := range c.bytes {
			if after[name] != want {
				t.Errorf("%s is %q, want %q", name, after[name], want)
			}
		}
		for name, want := range c.rows {
			sameRow := func(want, got []string) bool { return slices.EqualFunc(want, got, sameField) }
			if !slices.EqualFunc(parseCSV(t, want), parseCSV(t, after[name]), sameRow) {
				t.Errorf("%s is\n%swant\n%s", name, after[name], want)
			}
		}
		for _, flags := range [][]string{{"--threads=1", "--strategy=prune"}, {"--threads=3", "--strategy=push"}} {
			if again, _ := c.run(t, append([]string{"run"}, flags...)...); !maps.Equal(again, after) {
				t.Errorf("with %s the files are %q, and else %q", flags, again, after)
			}
		}
	})
}

func TestCheckForetellsEachCase(t *testing.T) {
	eachCase(t, func(t *testing.T, c jobCase) {
		after, said := c.run(t, "check")
		c.expectSaid(t, said)
		if !maps.Equal(after, c.files) {
			t.Errorf("check changed or left files: %q", slices.Sorted(maps.Keys(after)))
		}
	})
}

func TestSchemaAgreesWithTheCases(t *testing.T) {
	var schema jsonschema.Schema
	must(t, json.Unmarshal(job.Schema(), &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	eachCase(t, func(t *testing.T, c jobCase) {
		var document any
		must(t, yaml.Unmarshal([]byte(c.files["job.yaml"]), &document))
		err := resolved.Validate(document)
		if mistyped := slices.Contains(c.stderr, "wehre"); mistyped && err == nil {
			t.Error("the schema allows an unknown key")
		} else if c.status != 1 && err != nil {
			t.Error(err)
		}
	})
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	return rows
}

func sameField(want, got string) bool {
	if want == got || want == "*" {
		return true
	}
	digits, roughly := strings.CutPrefix(want, "~")
	a, errA := decimal.Parse(digits)
	b, errB := decimal.Parse(got)
	switch {
	case errA != nil || errB != nil || a.String() != digits || b.String() != got: // 01 is a code
		return false
	case roughly:
		return math.Abs(a.Float64()-b.Float64()) <= 1e-9*math.Abs(a.Float64())
	}
	return a.Cmp(b) == 0
}
