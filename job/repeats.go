package job

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/xlsx"
)

// A listing has, for each file of a list of sources, how its entries came by it.
type listing struct {
	findings map[string][]finding
	// here is the working folder. To ask for it costs two system calls, too many for each of thousands of files.
	here string
}

func newListing() listing { return listing{findings: map[string][]finding{}, here: absolute(".")} }

// A finding is a file, and the entry and the path or glob that led to it.
type finding struct {
	path    string
	entry   *Source
	pattern string
	isGlob  bool
}

// add refuses a file whose rows the list would then count twice. Two entries may name one
// file outright with different keys, as to read each side of a ledger. With a glob, that
// is more likely an exception which the glob still covers.
func (l listing) add(f finding) error {
	file := filepath.Join(l.here, f.path)
	if !filepath.IsLocal(f.path) {
		file = absolute(f.path)
	}
	for _, other := range l.findings[file] {
		switch {
		case other.entry.reading() == f.entry.reading():
			return fmt.Errorf("%s is listed twice, so its rows would count twice", f.path)
		case (f.isGlob || other.isGlob) && !f.entry.takesOtherRows(other.entry):
			return fmt.Errorf("%s is found both by %s and by %s, so its rows would count twice; narrow the glob, or move the file",
				f.path, text.Quote(other.pattern), text.Quote(f.pattern))
		}
	}
	l.findings[file] = append(l.findings[file], f)
	return nil
}

// reading is equal for sources that would make the same of a file.
func (s Source) reading() string {
	s.Paths = nil
	return s.identity()
}

// takesOtherRows reports whether two entries each pick a part of a file, and not the same.
func (s *Source) takesOtherRows(other *Source) bool {
	own, others := s.sheets(), other.sheets()
	isShared := func(name string) bool {
		_, err := source.Find(others, name)
		return err == nil
	}
	both := slices.Concat(own, others)
	return len(own) > 0 && len(others) > 0 && !slices.Contains(both, xlsx.AllSheets) && !slices.ContainsFunc(own, isShared) ||
		s.Where != "" && other.Where != "" && s.Where != other.Where ||
		s.Unpivot != nil && other.Unpivot != nil && !reflect.DeepEqual(s.Unpivot, other.Unpivot)
}

// refuseCopies fails if two of an entry's files have rows and the same bytes, as a
// download that was saved twice does. Only files that are alike at their start are read whole.
func (s *Source) refuseCopies(found []finding, parts []source.Source) error {
	if len(found) < 2 {
		return nil
	}
	const start = 4 << 10
	namesFile := slices.ContainsFunc(s.formulas(), (*formula.Node).NamesFile)
	files := make([]int, len(found))
	for i := range files {
		files[i] = i
	}
	groups := [][]int{files}
	for _, feature := range []func(path string) string{
		func(path string) string { return distinction(path, namesFile) },
		sizeOf,
		func(path string) string { return digest(path, start) },
		func(path string) string { return digest(path, 1<<62) },
	} {
		groups = alike(groups, func(i int) string { return feature(found[i].path) })
	}
	for _, copies := range groups {
		if hasRows(parts[copies[0]]) {
			return fmt.Errorf("%s and %s have the same bytes, so their rows would count twice; remove one, or if both are facts, tell them apart with columns: {file: file()}",
				found[copies[0]].path, found[copies[1]].path)
		}
	}
	return nil
}

// alike splits groups by a feature, and keeps those that still have several members. An
// empty feature is like no other.
func alike(groups [][]int, feature func(int) string) (split [][]int) {
	for _, group := range groups {
		at := map[string]int{}
		for _, member := range group {
			value := feature(member)
			if _, known := at[value]; !known || value == "" {
				at[value] = len(split)
				split = append(split, nil)
			}
			split[at[value]] = append(split[at[value]], member)
		}
	}
	return slices.DeleteFunc(split, func(group []int) bool { return len(group) < 2 })
}

// distinction is what a path adds to its rows: its key=value folders, and perhaps its name.
func distinction(path string, namesFile bool) string {
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	folders = slices.DeleteFunc(folders, func(name string) bool { return !strings.Contains(name, "=") })
	if namesFile {
		folders = append(folders, formula.FileName(path))
	}
	return "/" + strings.Join(folders, "/")
}

// sizeOf is empty for a pipe, which must not be read here.
func sizeOf(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || path == standardStream {
		return ""
	}
	return fmt.Sprint(info.Size())
}

// digest is empty for a file that cannot be read, which its scan will report.
func digest(path string, most int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, most), make([]byte, min(most, 64<<10))); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
}

// hasRows takes a file that it cannot make sense of for one that has.
func hasRows(file source.Source) bool {
	found := errors.New("a row was found")
	err := file.Scan(context.Background(), source.Request{Workers: 1}, func(_ int, batch source.Batch) error {
		if batch.Len() > 0 {
			return found
		}
		return nil
	})
	return err != nil && !errors.Is(err, sheet.ErrEmpty)
}
