package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/marrow-olap/marrow/internal/text"
)

// A file is one output on its way.
type file struct {
	path   string // as the user wrote it
	target string // the real path to replace, or empty if written directly
	folded string // target, as a system that ignores letter case sees it
	folder string // where it is staged: the nearest to target that exists
	handle *os.File
	failed error // the first write that failed

	staged  string // its name in folder, while it has one
	backup  string // a second name for the file that it replaces
	existed bool
}

func open(path string, private bool) (*file, error) {
	f := &file{path: path}
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if path == "" || os.IsPathSeparator(path[len(path)-1]) || old != nil && old.IsDir() {
		return nil, errors.New("it is a folder, not a file")
	}
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if old != nil && (!old.Mode().IsRegular() || isDescriptor(target)) {
		f.handle, err = openDirect(path, old)
		return f, err
	}
	if old != nil {
		// A rename would replace even a file that is read-only.
		probe, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		probe.Close()
	}
	f.target, f.folded = target, text.FoldPath(target)
	return f, f.stage(old, private)
}

// openDirect shares the standard streams, since opening one again would give
// it a second position, and fails for a socket.
func openDirect(path string, info fs.FileInfo) (*os.File, error) {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(open, info) {
			return stream, nil
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}

// stage creates the file, never open to more users than it will be in the end.
func (f *file) stage(old fs.FileInfo, private bool) (err error) {
	f.folder, _ = nearestFolder(filepath.Dir(f.target))
	mode := fs.FileMode(0o666)
	if private || old != nil {
		mode = 0o600
	}
	if f.handle, err = createUnnamed(f.folder, mode); err != nil {
		name := f.spareName()
		if f.handle, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
		f.staged = name
	}
	if old != nil && !private {
		copyOwner(f.handle, old)
		_ = f.handle.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return nil
}

func (f *file) spareName() string {
	return filepath.Join(f.folder, ".marrow-"+rand.Text()+".tmp")
}

func (f *file) isDirect() bool { return f.target == "" }

func (f *file) sameTarget(other *file) bool { return !f.isDirect() && f.folded == other.folded }

func (f *file) Write(data []byte) (int, error) {
	if f.failed != nil {
		return 0, cannotWrite(f.path, f.failed)
	}
	n, err := f.handle.Write(data)
	if err != nil {
		f.failed = err
		return n, cannotWrite(f.path, err)
	}
	return n, nil
}

// finish leaves the whole file closed, under a spare name.
func (f *file) finish() error {
	if f.failed != nil {
		return f.failed
	}
	if !f.isDirect() && f.staged == "" {
		name := f.spareName()
		if err := nameUnnamed(f.handle, name); err != nil {
			return err
		}
		f.staged = name
	}
	return f.close()
}

func (f *file) close() error {
	if f.handle == os.Stdout || f.handle == os.Stderr {
		return nil
	}
	return f.handle.Close()
}

// replace renames the file to its target. To be undoable it first links the
// old file to a second name: moving that aside would leave a moment with none.
func (f *file) replace(undoable bool) error {
	if undoable {
		name := f.spareName()
		err := os.Link(f.target, name)
		if err == nil {
			f.backup = name
		}
		f.existed = !errors.Is(err, fs.ErrNotExist)
	}
	if err := os.Rename(f.staged, f.target); err != nil {
		return err
	}
	f.staged = ""
	return nil
}

// restore undoes replace.
func (f *file) restore() error {
	if !f.existed {
		return os.Remove(f.target)
	}
	backup := f.backup
	if f.backup = ""; backup == "" {
		return fmt.Errorf("%s is already replaced: its file system cannot keep the old one aside", f.path)
	}
	return os.Rename(backup, f.target)
}

func (f *file) discard() {
	_ = f.close()
	for _, name := range []string{f.staged, f.backup} {
		if name != "" {
			_ = os.Remove(name)
		}
	}
}
