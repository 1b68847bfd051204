package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolve returns the absolute path that writing to path would reach. Unlike
// filepath.EvalSymlinks, it also follows links to what does not exist yet.
func resolve(path string) (string, error) {
	const mostLinks = 255
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	var rest string
	for links := 0; links < mostLinks; {
		folder, name := filepath.Dir(path), filepath.Base(path)
		actual, err := filepath.EvalSymlinks(folder)
		if errors.Is(err, fs.ErrNotExist) && folder != path {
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
			path = filepath.Join(actual, next)
		}
		links++
	}
	return "", errors.New("too many levels of symbolic links")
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
