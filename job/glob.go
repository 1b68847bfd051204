package job

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/marrow-olap/marrow/internal/text"
)

// expand returns the files that a path or a glob stands for, in the order of
// their names. A file's own name is never taken for a glob.
func (j *Job) expand(pattern string) ([]string, error) {
	if isURL(pattern) {
		return nil, errors.New("a url is not a path; for a server, write {url: …, table: …} in a job file, and download any file first")
	}
	path := j.resolve(pattern)
	if path == standardStream {
		return []string{path}, nil
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return nil, cmp.Or(lakeTables{}.refuse(path),
			fmt.Errorf("%s is a folder; name its files, as in %s", path, text.Quote(filepath.Join(pattern, "**", "*.csv"))))
	case err == nil:
		return []string{path}, nil
	case strings.ContainsAny(pattern, "*?[{"):
		return j.glob(pattern)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w%s", cannotRead(path, err), suggestFile(path))
	}
	return nil, cannotRead(path, err)
}

func (j *Job) glob(pattern string) ([]string, error) {
	// The job's folder stays out of the pattern, since its name may hold brackets.
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	folder := j.resolve(filepath.FromSlash(base + "/"))
	matches, err := doublestar.Glob(os.DirFS(folder), rest, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", j.resolve(pattern), err)
	}
	var files []string
	for _, match := range matches {
		if !isLitter(match) {
			files = append(files, filepath.Join(folder, filepath.FromSlash(match)))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("no file matches %s", j.resolve(pattern))
	}
	slices.Sort(files)
	return files, nil
}

// isLitter reports whether a match is what other programs leave beside the data:
// hidden files, a spreadsheet's lock, and the markers of Spark and Hadoop.
func isLitter(match string) bool {
	for name := range strings.SplitSeq(match, "/") {
		switch name {
		case "_SUCCESS", "_temporary", "_metadata", "_common_metadata", "Thumbs.db", "desktop.ini":
			return true
		}
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") {
			return true
		}
	}
	return false
}

func suggestFile(path string) string {
	if strings.Contains(filepath.Base(path), `\`) {
		return "; write folders with forward slashes"
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // without a folder, there is no advice
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return text.Suggest(filepath.Base(path), slices.Values(names))
}
