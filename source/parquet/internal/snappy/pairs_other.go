//go:build !amd64 || purego

package snappy

const hasPairs = false

func decodePairs(_, _ []byte, written, read int, _ *[256]shape) (nowWritten, nowRead int) {
	return written, read
}
