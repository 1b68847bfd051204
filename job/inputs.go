package job

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// inputs are the files that a plan reads, as they were when it found them.
type inputs []inputFile

type inputFile struct {
	path string
	info fs.FileInfo // nil unless it is an ordinary file
}

func (all *inputs) add(paths ...string) {
	files := make(inputs, len(paths))
	_ = parallel.Each(context.Background(), 0, len(paths), func(_, i int) error {
		files[i] = look(paths[i])
		return nil
	})
	*all = append(*all, files...)
}

func look(path string) inputFile {
	info, err := os.Stat(path)
	if path == standardStream {
		info, err = os.Stdin.Stat()
	}
	if err != nil || !info.Mode().IsRegular() {
		return inputFile{path: path}
	}
	return inputFile{path, info}
}

func (all *inputs) hasStdin() bool {
	return slices.ContainsFunc(*all, func(file inputFile) bool { return file.path == standardStream })
}

// spare refuses an output that is one of the inputs, whichever links lead to it.
func (all *inputs) spare(output string) error {
	if output == standardStream {
		return nil
	}
	info, err := os.Stat(output)
	base := text.FoldPath(filepath.Base(output)) // to compare first, since a whole name costs system calls
	for _, file := range *all {
		switch {
		case file.info == nil:
		case err == nil && os.SameFile(file.info, info):
			return fmt.Errorf("the output %s is also an input; write it elsewhere", output)
		case text.FoldPath(filepath.Base(file.path)) == base && portableName(file.path) == portableName(output):
			return fmt.Errorf("the output %s and the input %s %s", output, file.path, oneFileElsewhere)
		}
	}
	return nil
}

// unchanged fails if a file is no longer the one that was found. A source notices
// a change within one pass. This also covers one between two passes, or between
// the first file of a glob and the last.
func (all *inputs) unchanged() error {
	return parallel.Each(context.Background(), 0, len(*all), func(_, i int) error {
		file := (*all)[i]
		if file.info == nil || file.path == standardStream {
			return nil
		}
		if now, err := os.Stat(file.path); err == nil && !input.SameVersion(file.info, now) {
			return &source.Error{Place: source.Place{File: file.path}, Err: input.ErrChanged}
		}
		return nil
	})
}

const oneFileElsewhere = "differ only in letter case or in how an accent is stored, so on macOS or Windows they are one file; rename one"

// portableName is equal for paths that some system takes for one file. A job that
// is refused there is refused everywhere.
func portableName(path string) string { return text.FoldPath(absolute(path)) }

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != standardStream {
		return full
	}
	return path
}
