//go:build unix

package output

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// lockFolder makes runs take turns at renaming, so that a folder ends up with
// the files of one of them. A turn takes moments; a lock that is held for long
// is some other program's, and is not waited for.
func lockFolder(folder string) (unlock func()) {
	const patience = 5 * time.Second
	handle, err := os.Open(folder)
	if err != nil {
		return func() {}
	}
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		if err := syscall.Flock(int(handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
	}
	return func() { handle.Close() }
}

// copyOwner gives a file the group and owner of the old one, as far as allowed.
func copyOwner(handle *os.File, old fs.FileInfo) {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = handle.Chown(-1, int(owner.Gid))
		_ = handle.Chown(int(owner.Uid), -1)
	}
}
