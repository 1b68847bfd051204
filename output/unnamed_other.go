//go:build !linux

package output

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has files without a name.

func createUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func nameUnnamed(*os.File, string) error { return errors.ErrUnsupported }
