package input

import (
	"errors"
	"io"
	"slices"
)

// Peek returns the next n bytes without using them up. If there are fewer, the
// error says why, and is [io.EOF] at the end of the file. It may be called during
// [File.Chunks] for as many bytes as [File.Keep] was given.
func (f *File) Peek(n int) (ahead []byte, end error) {
	if f.plain != nil {
		ahead, end = f.peekPlain(int64(n))
	} else {
		ahead, end = f.peekStream(n)
	}
	if end != nil && f.version.Changed() {
		end = ErrChanged
	}
	return ahead, end
}

func (f *File) peekStream(n int) ([]byte, error) {
	for len(f.head) < n && f.end == nil {
		had := len(f.head)
		room := min(n, max(4<<10, 2*had))
		f.head = slices.Grow(f.head, room-had)
		got, err := fill(f.stream, f.head[had:room])
		f.head, f.end = f.head[:had+got], err
	}
	if len(f.head) < n {
		return f.head, f.end
	}
	return f.head[:n], nil
}

func (f *File) peekPlain(n int64) (ahead []byte, end error) {
	if left := f.size - f.offset; left < n {
		n, end = left, io.EOF
	}
	if f.offset+n <= int64(len(f.start)) {
		return f.start[f.offset:][:n], end
	}
	ahead = make([]byte, n)
	if _, err := f.plain.ReadAt(ahead, f.offset); err != nil {
		return nil, explain(err)
	}
	return ahead, end
}

// Keep sees to it that the next n bytes can still be peeked at during [File.Chunks].
func (f *File) Keep(n int) {
	if f.plain == nil {
		_, _ = f.Peek(n) // an error comes up again when its place is reached
	}
}

// Discard passes over bytes that were peeked at, or as many as there are.
func (f *File) Discard(n int) {
	if f.plain != nil {
		f.offset = min(f.offset+int64(n), f.size)
	} else {
		f.head = f.head[min(n, len(f.head)):]
	}
}

// Read implements [io.Reader].
func (f *File) Read(p []byte) (int, error) {
	ahead, err := f.Peek(len(p))
	f.Discard(len(ahead))
	return copy(p, ahead), err
}

// fill is [io.ReadFull], except that only a proper end gives [io.EOF].
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var got int
		got, err = r.Read(p[n:])
		n += got
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = explain(err)
	}
	return n, err
}
