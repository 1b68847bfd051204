//go:build unix

package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"syscall"
	"testing"
)

func TestModes(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	for _, name := range []string{"kept", "was public"} {
		must(t, os.WriteFile(name, nil, 0o600))
		must(t, os.Chmod(name, 0o664))
	}
	var stage Stage
	put(t, &stage, "new", "")
	put(t, &stage, "kept", "")
	for _, name := range []string{"private", "was public"} {
		w, err := stage.CreatePrivate(name)
		must(t, err)
		if info, _ := w.(*file).handle.Stat(); info.Mode() != 0o600 {
			t.Errorf("%s is staged with mode %v", name, info.Mode())
		}
	}
	must(t, stage.Commit())
	for name, want := range map[string]fs.FileMode{"new": 0o640, "kept": 0o664, "private": 0o600, "was public": 0o600} {
		if info, _ := os.Stat(name); info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestReadOnlyFileIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write to any file")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a.csv", nil, 0o444))
	if _, err := new(Stage).Create("a.csv"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("real", 0o777))
	must(t, os.WriteFile("real/a", []byte("old"), 0o666))
	for link, to := range map[string]string{"a": "real/a", "b": "real/b", "c": "real/later", "loop": "loop"} {
		must(t, os.Symlink(to, link))
	}
	var stage Stage
	for _, path := range []string{"a", "b", "c/d/e"} {
		put(t, &stage, path, path)
	}
	for _, path := range []string{"real/a", "loop", "a/below"} {
		if _, err := stage.Create(path); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
	must(t, stage.Commit())
	wantTree(t, map[string]string{
		"a": "@", "b": "@", "c": "@", "loop": "@", "real": "/", "real/a": "a", "real/b": "b",
		"real/later": "/", "real/later/d": "/", "real/later/d/e": "c/d/e",
	})
}

func TestParentOfALinkedFolderIsThatOfItsTarget(t *testing.T) {
	top := t.TempDir()
	must(t, os.MkdirAll(top+"/real/inner", 0o777))
	must(t, os.Symlink("real/inner", top+"/link"))
	t.Chdir(top + "/link")
	var stage Stage
	put(t, &stage, "../a", "a")
	must(t, stage.Commit())
	t.Chdir(top)
	wantTree(t, map[string]string{"link": "@", "real": "/", "real/inner": "/", "real/a": "a"})
}

func TestOpenDescriptorIsAppendedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must(t, err)
	defer log.Close()
	fmt.Fprint(log, "before ")
	var stage Stage
	put(t, &stage, fmt.Sprint("/dev/fd/", log.Fd()), "after")
	must(t, stage.Commit())
	wantTree(t, map[string]string{"log": "before after"})
}

func TestFailedWriteFailsTheCommit(t *testing.T) {
	stage := stageOverOld(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	w, err := stage.Create(fmt.Sprint("/dev/fd/", writer.Fd()))
	must(t, err)
	reader.Close()
	_, _ = io.WriteString(w, "lost")
	if err := stage.Commit(); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("got %v", err)
	}
	wantTree(t, map[string]string{"a.csv": "old"})
}

func TestRunsAtOnceDoNotMix(t *testing.T) {
	t.Chdir(t.TempDir())
	const files = 20
	stages := make([]Stage, 8)
	for run := range stages {
		for i := range files {
			put(t, &stages[run], fmt.Sprint("out/", (i+run*7)%files), strconv.Itoa(run))
		}
	}
	var group sync.WaitGroup
	for run := range stages {
		group.Go(func() {
			if err := stages[run].Commit(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	winner, err := os.ReadFile("out/0")
	must(t, err)
	want := map[string]string{"out": "/"}
	for i := range files {
		want[fmt.Sprint("out/", i)] = string(winner)
	}
	wantTree(t, want)
}
