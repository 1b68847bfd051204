package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const separator = string(filepath.Separator)

// resolve returns the absolute path that writing to path would reach. Unlike
// filepath.EvalSymlinks, it also follows links to what does not exist yet.
func resolve(path string) (string, error) {
	const mostLinks = 255
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	var rest string
	for links := 0; links < mostLinks; {
		folder, name := filepath.Split(strings.TrimRight(path, separator))
		actual, err := filepath.EvalSymlinks(folder)
		if errors.Is(err, fs.ErrNotExist) && name != "" {
			path, rest = folder, filepath.Join(name, rest)
			continue
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(actual, name)
		next, isLink := readLink(path)
		if !isLink {
			return filepath.Join(path, rest), nil
		}
		if path = next; !filepath.IsAbs(next) {
			path = actual + separator + next
		}
		links++
	}
	return "", errors.New("too many levels of symbolic links")
}

// absolute does not clean the path: after a symbolic link, ".." leads to the
// parent of its target. Only Windows reads ".." by the letter.
func absolute(path string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	return here + separator + path, err
}

func readLink(path string) (string, bool) {
	next, err := os.Readlink(path)
	return next, err == nil && !isDescriptor(path)
}

// isDescriptor reports whether a resolved path stands for a file that is
// already open, as where /dev/stdout leads.
func isDescriptor(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev/fd" || strings.HasPrefix(folder, "/proc/") && filepath.Base(folder) == "fd"
}

// nearestFolder returns the folder or its nearest ancestor that exists, and the
// missing ones below that, outermost first.
func nearestFolder(folder string) (existing string, missing []string) {
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folder, missing = filepath.Dir(folder), append(missing, folder)
	}
	slices.Reverse(missing)
	return folder, missing
}
