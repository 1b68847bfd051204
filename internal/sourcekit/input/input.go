// Package input opens files however they are stored, and hands their bytes to
// workers in chunks.
package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say how to read a file.
type Options struct {
	// Encoding names that of a text without a byte-order mark. The default is UTF-8.
	Encoding string
	// Binary leaves the bytes as they are, but for decompressing them.
	Binary bool
	// Stdin is what the path "-" reads: by default, standard input.
	Stdin io.Reader
}

// Validate reports an encoding that is not known.
func (o Options) Validate() error {
	_, err := o.encoding()
	return err
}

func (o Options) encoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return unicode.UTF8, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("`encoding` %q is not known; try utf-8, utf-16, windows-1252, iso-8859-2 or shift_jis", o.Encoding)
	}
	return named, nil
}

// A File is the content of a file: decompressed and, for text, in UTF-8 without
// a byte-order mark. Its errors do not name it, but for those of [File.Chunks].
type File struct {
	// Transcoded says that U+FFFD stands for bytes that were not valid.
	Transcoded bool

	// A plain file is read at any offset, and its start is kept for peeking.
	plain  *os.File
	start  []byte
	offset int64
	// All else is a stream. Head is what was read ahead, and end the error after it.
	stream io.Reader
	head   []byte
	end    error

	name     string
	version  *Version     // nil for a pipe
	size     int64        // as stored, or 0 if unknown
	consumed atomic.Int64 // of size, by the stream
	pipe     *pipe
	closers  []io.Closer
}

// Name is what messages call a path.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Open opens a path, which may be "-" or end in .gz or .zst. A read that waits
// for another program gives up when the context ends.
func Open(ctx context.Context, path string, o Options) (*File, error) {
	f := &File{name: Name(path)}
	err := f.open(ctx, path, o.Stdin)
	if err == nil {
		err = f.decompress(compression(path))
	}
	if err == nil && !o.Binary {
		err = f.decode(o)
	}
	if err != nil {
		f.Close()
		return nil, explain(err)
	}
	return f, nil
}

func (f *File) open(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		if stdin == nil {
			stdin = os.Stdin
		}
		f.pipe = &pipe{ctx: ctx, reader: stdin}
		f.stream = f.pipe
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a folder; name its files, as in " + filepath.Join(path, "*.csv"))
	case !info.Mode().IsRegular():
		f.pipe = &pipe{ctx: ctx, path: path}
		f.stream, f.closers = f.pipe, append(f.closers, f.pipe)
		return nil
	}
	if f.version, err = OpenVersion(path); err != nil {
		return err
	}
	f.plain, f.size = f.version.File, f.version.Info.Size()
	f.closers = append(f.closers, f.plain)
	f.start = make([]byte, min(f.size, 1<<10)) // enough for most headers
	_, err = f.plain.ReadAt(f.start, 0)
	return err
}

// rest returns what has not been read yet, for a decoder to take over.
func (f *File) rest() io.Reader {
	if f.plain != nil {
		f.stream = counter{io.NewSectionReader(f.plain, f.offset, f.size-f.offset), &f.consumed}
	}
	rest := io.MultiReader(bytes.NewReader(f.head), f.stream)
	f.plain, f.head, f.end = nil, nil, nil
	return rest
}

type counter struct {
	reader io.Reader
	count  *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

func (f *File) decode(o Options) error {
	named, err := o.encoding()
	if err != nil {
		return err
	}
	const markUTF8, markLittle, markBig = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"
	start, _ := f.Peek(len(markUTF8))
	if string(start) == markUTF8 {
		f.Discard(len(markUTF8))
	} else if named != unicode.UTF8 || bytes.HasPrefix(start, []byte(markLittle)) || bytes.HasPrefix(start, []byte(markBig)) {
		f.stream, f.Transcoded = transform.NewReader(f.rest(), unicode.BOMOverride(named.NewDecoder())), true
	}
	return nil
}

// explain puts a failure to read in a user's words.
func explain(err error) error {
	var failed *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errNoFile{}
	case errors.As(err, &failed):
		return failed.Err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the file is cut short")
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, zstd.ErrMagicMismatch):
		return errors.New("the file is damaged, or is not compressed as its name says")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errors.New("the file is damaged, or was compressed with a window over the limit of 2 GiB")
	}
	return err
}

type errNoFile struct{}

func (errNoFile) Error() string { return "no such file" }
func (errNoFile) Unwrap() error { return fs.ErrNotExist }

// Close frees the file.
func (f *File) Close() error {
	var err error
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer.Close())
	}
	f.closers = nil
	return err
}
