//go:build !linux

package mem

func populate([]byte) bool { return false }
