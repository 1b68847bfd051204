//go:build !unix

package output

import (
	"io/fs"
	"os"
)

// Here folders cannot be locked, and a file's rights come from its folder.

func lockFolder(string) (unlock func()) { return func() {} }

func copyOwner(*os.File, fs.FileInfo) {}
