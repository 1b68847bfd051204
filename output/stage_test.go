package output

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, stage *Stage, path, content string) {
	t.Helper()
	w, err := stage.Create(path)
	must(t, err)
	_, err = io.WriteString(w, content)
	must(t, err)
}

// wantTree compares all that is in the current folder: a file by its content,
// a folder as "/" and a link as "@".
func wantTree(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			got[path] = "/"
		case entry.Type() == fs.ModeSymlink:
			got[path] = "@"
		default:
			var content []byte
			content, err = os.ReadFile(path)
			got[path] = string(content)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

// stageOverOld stages a file over an old one, and another in a missing folder.
func stageOverOld(t *testing.T) *Stage {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.csv", []byte("old"), 0o666))
	stage := new(Stage)
	t.Cleanup(stage.Discard)
	put(t, stage, "a.csv", "new a")
	put(t, stage, "x/y/b.csv", "new b")
	return stage
}

func TestCommitReplacesFilesAndMakesFolders(t *testing.T) {
	stage := stageOverOld(t)
	must(t, stage.Commit())
	stage.Discard()
	wantTree(t, map[string]string{"a.csv": "new a", "x": "/", "x/y": "/", "x/y/b.csv": "new b"})
}

func TestDiscardLeavesNothing(t *testing.T) {
	stageOverOld(t).Discard()
	wantTree(t, map[string]string{"a.csv": "old"})
}

func TestFailedCommitPutsEverythingBack(t *testing.T) {
	stage := stageOverOld(t)
	put(t, stage, "c.csv", "new c")
	must(t, os.Mkdir("c.csv", 0o777))
	err := stage.Commit()
	if err == nil || !strings.HasPrefix(err.Error(), "cannot write c.csv: ") || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v", err)
	}
	wantTree(t, map[string]string{"a.csv": "old", "c.csv": "/"})
}

func TestImpossiblePathsFailAtOnce(t *testing.T) {
	stage := stageOverOld(t)
	for _, path := range []string{"", ".", "new/", "./a.csv", "x/../x/y/b.csv"} {
		if _, err := stage.Create(path); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

func TestKilledProcessLeavesTheOldFile(t *testing.T) {
	if os.Getenv("STAGE_AND_WAIT") != "" {
		var stage Stage
		put(t, &stage, "a.csv", "half")
		put(t, &stage, "x/b.csv", "half")
		fmt.Println("staged")
		_, _ = io.Copy(io.Discard, os.Stdin)
		runtime.KeepAlive(&stage)
		return
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.csv", []byte("old"), 0o666))
	self, err := os.Executable()
	must(t, err)
	child := exec.Command(self, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "STAGE_AND_WAIT=1")
	_, err = child.StdinPipe()
	must(t, err)
	said, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	line, _ := bufio.NewReader(said).ReadString('\n')
	must(t, child.Process.Kill())
	if err := child.Wait(); err == nil || line != "staged\n" {
		t.Fatalf("the child said %q and ended with %v", line, err)
	}
	if unnamed, err := createUnnamed(".", 0o600); err == nil {
		unnamed.Close()
	} else {
		spares, _ := filepath.Glob(".marrow-*.tmp")
		for _, spare := range spares {
			must(t, os.Remove(spare))
		}
	}
	wantTree(t, map[string]string{"a.csv": "old"})
}

func TestPathsMayNotDifferOnlyInLetterCase(t *testing.T) {
	folder := t.TempDir()
	var stage Stage
	defer stage.Discard()
	put(t, &stage, filepath.Join(folder, "caf\u00e9.csv"), "")
	if _, err := stage.Create(filepath.Join(folder, "CAFE\u0301.csv")); err == nil || !strings.Contains(err.Error(), "same file") {
		t.Errorf("got %v", err)
	}
}
