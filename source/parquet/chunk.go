package parquet

import (
	"fmt"
	"io"
	"sync"
	"weak"

	"github.com/parquet-go/parquet-go/format"
)

// maxPageRows keeps a few bytes from claiming gigabytes of memory.
const maxPageRows = 1 << 28

// A chunk is one column of one row group. The workers in that group share it.
type chunk struct {
	meta *chunkMeta
	rows int64

	listing    sync.Once
	dictionary *pageHeader
	pages      []pageHeader
	err        error

	// large has the pages that span several tasks, while any worker holds them.
	lock  sync.Mutex
	large map[*pageHeader]weak.Pointer[page]
}

// A pageHeader says where a page is and how to decode it.
type pageHeader struct {
	offset         int64
	size, fullSize int
	checksum       uint32
	codec          format.CompressionCodec
	encoding       format.Encoding
	// first is the page's first row within the group.
	first int64
	rows  int
	// levelSize is the bytes of levels that a page of version 2 keeps uncompressed.
	// The definition levels start at skip.
	levelSize, skip int
	version2        bool
	levelEncoding   format.Encoding
}

func (h *pageHeader) end() int64 { return h.first + int64(h.rows) }

// list finds the pages, once, and checks that they hold just the group's rows.
func (c *chunk) list(d *decoder) error {
	c.listing.Do(func() { c.err = c.readHeaders(d) })
	return c.err
}

func (c *chunk) readHeaders(d *decoder) error {
	var row int64
	for offset, end := c.meta.start(), c.meta.start()+c.meta.Size; row < c.rows && offset < end; {
		size, err := d.readHeader(offset, end)
		if err != nil {
			return err
		}
		h, ok := summarize(&d.header, offset+int64(size), c.meta.Codec)
		if !ok || int64(h.size) > end-h.offset || int64(h.fullSize) > c.meta.FullSize {
			return errHeader
		}
		if h.rows > maxPageRows {
			return fmt.Errorf("a page has %d rows, and the limit is %d; write smaller row groups", h.rows, maxPageRows)
		}
		switch offset = h.offset + int64(h.size); {
		case d.header.Type == format.DictionaryPage && c.dictionary == nil && row == 0:
			c.dictionary = new(h)
		case d.header.Type == format.DictionaryPage:
			return errHeader
		case h.rows > 0:
			h.first, row = row, row+int64(h.rows)
			c.pages = append(c.pages, h)
		}
	}
	if row != c.rows {
		return damaged("the pages have %d rows, where the footer says %d", row, c.rows)
	}
	return nil
}

// share returns a large page, which only the first worker to want it decodes.
func (c *chunk) share(h *pageHeader, decode func(*page) error) (*page, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	p := c.large[h].Value()
	if p == nil {
		p = new(page)
		if err := decode(p); err != nil {
			return nil, err
		}
		if c.large == nil {
			c.large = map[*pageHeader]weak.Pointer[page]{}
		}
		c.large[h] = weak.Make(p)
	}
	return p, nil
}

// isBusy reports whether some worker is decoding a large page.
func (c *chunk) isBusy() bool {
	free := c.lock.TryLock()
	if free {
		c.lock.Unlock()
	}
	return !free
}

var errHeader = damaged("a page's header makes no sense")

// A decoder is what one worker needs to read pages of any column.
type decoder struct {
	file io.ReaderAt
	// small has all of a file that is read in one call, once any of it is wanted.
	size  int64
	small []byte

	thrift *thriftDecoder
	header format.PageHeader
	decompressor
	compressed []byte
	scratch
}

func (d *decoder) open(file io.ReaderAt, size int64) {
	d.file, d.size, d.small = file, size, d.small[:0]
}

// read takes a range that lies within the file.
func (d *decoder) read(into []byte, offset int64) error {
	const smallFile = 128 << 10
	if d.size > smallFile {
		return readAt(d.file, into, offset)
	}
	if len(d.small) == 0 {
		d.small = sized(d.small, int(d.size))
		if err := readAt(d.file, d.small, 0); err != nil {
			d.small = d.small[:0]
			return err
		}
	}
	copy(into, d.small[offset:])
	return nil
}

// readHeader tries a few bytes first, since a header does not say how long it is.
func (d *decoder) readHeader(offset, end int64) (size int, err error) {
	const longest = 64 << 20
	for window := int64(256); ; window *= 8 {
		d.compressed = padded(d.compressed, int(min(window, end-offset)))
		if err := d.read(d.compressed, offset); err != nil {
			return 0, err
		}
		d.header = format.PageHeader{}
		if size, err := d.thrift.decode(d.compressed, &d.header); err == nil {
			return size, nil
		}
		if window >= min(longest, end-offset) {
			return 0, errHeader
		}
	}
}

func summarize(full *format.PageHeader, offset int64, codec format.CompressionCodec) (h pageHeader, ok bool) {
	h = pageHeader{
		offset: offset, size: int(full.CompressedPageSize), fullSize: int(full.UncompressedPageSize),
		checksum: uint32(full.CRC), codec: codec,
	}
	switch one, two, dictionary := &full.DataPageHeader, &full.DataPageHeaderV2, &full.DictionaryPageHeader; {
	case full.Type == format.DataPage && one.Valid:
		h.rows, h.encoding, h.levelEncoding = int(one.V.NumValues), one.V.Encoding, one.V.DefinitionLevelEncoding
	case full.Type == format.DataPageV2 && two.Valid:
		h.rows, h.encoding, h.version2 = int(two.V.NumValues), two.V.Encoding, true
		// Some writers store repetition levels even where nothing repeats.
		h.skip = int(two.V.RepetitionLevelsByteLength)
		h.levelSize = h.skip + int(two.V.DefinitionLevelsByteLength)
		if two.V.IsCompressed.Valid && !two.V.IsCompressed.V {
			h.codec = format.Uncompressed
		}
	case full.Type == format.DictionaryPage && dictionary.Valid:
		h.rows, h.encoding = int(dictionary.V.NumValues), dictionary.V.Encoding
	case full.Type != format.IndexPage:
		return h, false
	}
	return h, h.rows >= 0 && 0 <= h.skip && h.skip <= h.levelSize && h.levelSize <= min(h.size, h.fullSize)
}
