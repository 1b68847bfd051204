// Package output puts a job's files in place together, and only when all of
// them are whole. Its subpackages write a query.Result in one format each.
//
//	var stage output.Stage
//	defer stage.Discard()
//	file, err := stage.Create("out/sales.csv")
//	...
//	err = csv.Write(ctx, file, result, csv.Options{})
//	...
//	return stage.Commit()
//
// However the process ends, each path holds its old file or the whole new one.
// Files are not forced to disk, so that promise does not cover a power cut.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Stage holds files out of sight until they are committed. The zero value is
// ready, and safe for concurrent use.
type Stage struct {
	lock  sync.Mutex
	files []*file
}

// Create starts the file that [Stage.Commit] will put at path. It follows
// symbolic links, and takes over the mode of the file that it replaces. What
// cannot be replaced, such as /dev/stdout or a pipe, is written directly. Two
// paths may not differ only in letter case, since some systems take them for one.
func (s *Stage) Create(path string) (io.Writer, error) { return s.create(path, false) }

// CreatePrivate is [Stage.Create] for a file that only its owner may ever read.
func (s *Stage) CreatePrivate(path string) (io.Writer, error) { return s.create(path, true) }

func (s *Stage) create(path string, private bool) (io.Writer, error) {
	f, err := open(path, private)
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if twin := slices.IndexFunc(s.files, f.sameTarget); twin >= 0 {
		f.discard()
		where := ""
		if f.target != s.files[twin].target {
			where = "on macOS or Windows "
		}
		return nil, fmt.Errorf("cannot write %s: %sit is the same file as the output %s", path, where, s.files[twin].path)
	}
	s.files = append(s.files, f)
	return f, nil
}

// Commit makes the files' folders and moves every file into place. If one
// cannot be moved, it puts back what was there before. The stage is then empty.
func (s *Stage) Commit() error {
	files := s.take()
	defer discard(files)
	for _, f := range files {
		if err := f.finish(); err != nil {
			return cannotWrite(f.path, err)
		}
	}
	return install(slices.DeleteFunc(slices.Clone(files), (*file).isDirect))
}

// Discard drops the files that were not committed. It is meant to be deferred.
func (s *Stage) Discard() { discard(s.take()) }

func (s *Stage) take() []*file {
	s.lock.Lock()
	defer s.lock.Unlock()
	files := s.files
	s.files = nil
	return files
}

func discard(files []*file) {
	for _, f := range files {
		f.discard()
	}
}

// install moves all of the files into place, or none.
func install(files []*file) (err error) {
	var made, folders []string
	defer func() {
		if err != nil {
			for _, folder := range slices.Backward(made) {
				_ = os.Remove(folder) // it stays if another run has filled it
			}
		}
	}()
	for _, f := range files {
		folder := filepath.Dir(f.target)
		_, missing := nearestFolder(folder)
		made, folders = append(made, missing...), append(folders, folder)
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return cannotWrite(f.path, err)
		}
	}
	slices.Sort(folders) // one order for all runs, so that none waits in a circle
	for _, folder := range slices.Compact(folders) {
		defer lockFolder(folder)()
	}
	for i, f := range files {
		if err := f.replace(i < len(files)-1); err != nil {
			err = cannotWrite(f.path, err)
			for _, done := range files[:i] {
				err = errors.Join(err, done.restore())
			}
			return err
		}
	}
	return nil
}

// cannotWrite names the user's path in place of the staged one.
func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
