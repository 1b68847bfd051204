package input

import (
	"errors"
	"io/fs"
	"os"
)

// ErrChanged says that the bytes read may be partly old and partly new.
var ErrChanged = errors.New("the file changed while it was being read; run again once it is written")

// SameVersion reports whether two looks at a path found one file, not written to in between.
func SameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// A Version is an open file, and what it was like when it was opened.
type Version struct {
	*os.File
	Info fs.FileInfo
}

// OpenVersion opens an ordinary file.
func OpenVersion(path string) (*Version, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Version{file, info}, nil
}

// Changed reports whether the file has been written to since it was opened. One
// that was replaced by a rename has not: the open file is still the old one, whole.
// A nil version stands for what cannot change, such as a pipe.
func (v *Version) Changed() bool {
	if v == nil {
		return false
	}
	now, err := v.Stat()
	return err == nil && !SameVersion(v.Info, now)
}
