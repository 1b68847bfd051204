package mem

import "golang.org/x/sys/unix"

// populate maps whole pages with one call, and reports whether the kernel could.
func populate(pages []byte) bool { return unix.Madvise(pages, unix.MADV_POPULATE_WRITE) == nil }
