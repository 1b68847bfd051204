package input

import (
	"bufio"
	"errors"
	"io"
	"math"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// compression returns ".gz", ".zst" or nothing.
func compression(path string) string {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".gz" || extension == ".zst" {
		return extension
	}
	return ""
}

// Decoders go from file to file, since making one takes longer than reading a small file.
var (
	gzipDecoders = sync.Pool{New: func() any { return &gzipDecoder{buffer: bufio.NewReaderSize(nil, 64<<10)} }}
	zstdDecoders = sync.Pool{New: func() any {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), longWindow) // only a bad option can fail
		return decoder
	}}
)

// longWindow admits what zstd --long=31 writes, where addresses allow it.
var longWindow = zstd.WithDecoderMaxWindow(min(1<<31, math.MaxInt/4))

// A gzipDecoder reads the members of a file one by one, so as to pass over the
// zeros with which tapes and block devices pad them.
type gzipDecoder struct {
	member gzip.Reader
	buffer *bufio.Reader
}

func (d *gzipDecoder) startMember() error {
	err := d.member.Reset(d.buffer)
	d.member.Multistream(false)
	if errors.Is(err, io.EOF) { // within the header
		return io.ErrUnexpectedEOF
	}
	return err
}

func (d *gzipDecoder) Read(p []byte) (int, error) {
	for {
		n, err := d.member.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		if err = d.skipZeros(); err == nil {
			err = d.startMember()
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
}

func (d *gzipDecoder) skipZeros() error {
	for {
		next, err := d.buffer.ReadByte()
		if err != nil {
			return err
		}
		if next != 0 {
			return d.buffer.UnreadByte()
		}
	}
}

// A loan is a decoder, which goes back to its pool with the file's end.
type loan struct {
	pool    *sync.Pool
	decoder any
}

func (l loan) Close() error {
	l.pool.Put(l.decoder)
	return nil
}

func (f *File) borrow(pool *sync.Pool) any {
	decoder := pool.Get()
	f.closers = append(f.closers, loan{pool, decoder})
	return decoder
}

func (f *File) decompress(extension string) error {
	// From this size on, zstd gains by decoding ahead in the background. A pipe has
	// no size, and nothing may wait on it there.
	const large = 1 << 20
	switch {
	case extension == ".gz":
		decoder := f.borrow(&gzipDecoders).(*gzipDecoder)
		decoder.buffer.Reset(f.rest())
		f.stream = decoder
		return decoder.startMember()
	case extension == ".zst" && f.size < large:
		decoder := f.borrow(&zstdDecoders).(*zstd.Decoder)
		err := decoder.Reset(f.rest())
		f.stream = decoder
		return err
	case extension == ".zst":
		decoder, err := zstd.NewReader(f.rest(), longWindow)
		if err == nil {
			f.stream, f.closers = decoder, append(f.closers, decoder.IOReadCloser())
		}
		return err
	}
	return nil
}
