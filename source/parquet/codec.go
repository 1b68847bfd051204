package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/marrow-olap/marrow/source/parquet/internal/snappy"
)

var errCompression = damaged("a page cannot be decompressed")

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// A decompressor calls the codecs directly. The wrappers of parquet-go grow their
// output without limit on damaged input, where we know its size beforehand.
type decompressor struct {
	input  bytes.Reader
	gzip   gzip.Reader
	brotli *brotli.Reader
}

// decompress fills a buffer exactly. It may write up to the buffer's capacity.
func (d *decompressor) decompress(codec format.CompressionCodec, into, data []byte) error {
	var size int
	var err error
	switch d.input.Reset(data); codec {
	case format.Snappy:
		if snappy.Decode(into, data) {
			return nil
		}
		return errCompression
	case format.Zstd:
		size, err = unzstd(into, data)
	case format.Lz4Raw:
		size, err = lz4.UncompressBlock(data, into)
	case format.Gzip:
		if err = d.gzip.Reset(&d.input); err == nil {
			size, err = readAll(&d.gzip, into)
		}
	case format.Brotli:
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		if err = d.brotli.Reset(&d.input); err == nil {
			size, err = readAll(d.brotli, into)
		}
	default:
		return fmt.Errorf("its compression, %s, is not supported; write the file with snappy, zstd or gzip", codec)
	}
	if err != nil || size != len(into) {
		return errCompression
	}
	return nil
}

func unzstd(into, data []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err == nil {
		into, err = decoder.DecodeAll(data, into[:0])
	}
	return len(into), err
}

// readAll goes on to the end of the stream, where its checksum is.
func readAll(stream io.Reader, into []byte) (int, error) {
	size, err := io.ReadFull(stream, into)
	more, errAfter := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return size + int(more), errors.Join(err, errAfter)
}
