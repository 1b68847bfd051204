package output

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd/"

// createUnnamed makes a file that vanishes with the process, even a killed one.
func createUnnamed(folder string, mode fs.FileMode) (*os.File, error) {
	if _, err := os.Stat(descriptors); err != nil {
		return nil, err
	}
	return os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, mode)
}

func nameUnnamed(handle *os.File, name string) error {
	self := descriptors + strconv.Itoa(int(handle.Fd()))
	return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
