//go:build !linux

package huge

func populate([]byte) bool { return false }
