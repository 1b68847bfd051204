package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"marrow": main}) }

// TestScripts runs the command as a process of its own. Besides the usual
// commands, `status N ARGS...` runs marrow and expects that exit status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("marrow", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
			},
		},
	})
}

// TestExamples runs each job under examples in a copy of its folder. Where a
// folder named want lies beside it, the files in that must be the ones it writes.
func TestExamples(t *testing.T) {
	const examples = "../../examples"
	jobs := 0
	must(t, filepath.WalkDir(examples, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" {
			jobs++
			t.Run(strings.TrimPrefix(filepath.ToSlash(path), examples+"/"), func(t *testing.T) { testExample(t, path) })
		}
		return err
	}))
	if jobs == 0 {
		t.Error("there are no examples")
	}
}

func testExample(t *testing.T, path string) {
	t.Parallel()
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "main_test.go")); err == nil {
		t.Skip("a program makes its data, and that program's test runs it")
	}
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(filepath.Dir(path))))
	status, stdout, stderr := marrow(t, "run", filepath.Join(folder, filepath.Base(path)))
	if status != 0 && status != int(differs) || strings.Contains(stderr, " 0 rows") {
		t.Fatalf("exit status %d: %s", status, stderr)
	}
	files := contents(t, folder)
	files["stdout"] = stdout
	for name, want := range files {
		if made, ok := strings.CutPrefix(name, "want/"); ok && files[made] != want {
			t.Errorf("%s is\n%swant\n%s", made, files[made], want)
		}
	}
}

// TestTheManualsCommands runs the shell examples of docs/commands.md as written.
func TestTheManualsCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	manual, err := os.ReadFile("../../docs/commands.md")
	must(t, err)
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("../../examples/sales")))
	must(t, os.RemoveAll(filepath.Join(folder, "out")))
	for _, block := range strings.Split(string(manual), "```sh\n")[1:] {
		script, _, _ := strings.Cut(block, "```")
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir = folder
		if said, err := shell.CombinedOutput(); err != nil {
			t.Errorf("%s%v: %s", script, err, said)
		}
	}
}
