package parquet

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// A page is decoded just far enough to reach any row's value at once. Whatever
// the encoding was, a row has an index into a list of values, and the index past
// the last one is null.
type page struct {
	// values are the page's own, unless it uses its chunk's dictionary.
	values         values
	usesDictionary bool
	// indices is left out if the page is direct: then each row is its own index.
	indices  packed.Codes
	direct   bool
	hasNulls bool
	buffer   []byte
}

var falseAndTrue = values{count: 2, width: 1, data: []byte{0, 1}}

// constantPage has the same text in any number of rows.
func constantPage(text string) *page {
	p := &page{usesDictionary: true}
	p.values = values{count: 1, data: []byte(text), spans: []dictionary.Span{{End: uint32(len(text))}}}
	p.indices.Pack(nil)
	return p
}

// nullPage has a null in any number of rows.
func nullPage() *page {
	p := &page{usesDictionary: true, hasNulls: true}
	p.indices.Pack(nil)
	return p
}

// scratch is memory that is needed only while a page is being decoded.
type scratch struct {
	levels         packed.Codes
	present        []uint64
	indices, byRow []uint32
	// runs is a page of indices, which are copied out of it.
	runs            []byte
	integers, other []int64
}

var (
	errValues = damaged("a page's values cannot be decoded")
	errIndex  = damaged("a page refers to a value that is not in its dictionary")
)

// readPage returns the page's bytes in a buffer, checked and decompressed.
func (d *decoder) readPage(buffer *[]byte, h *pageHeader) ([]byte, error) {
	stored := &d.compressed
	isPlain := h.codec == format.Uncompressed || h.fullSize == h.levelSize
	if isPlain {
		stored = buffer
	}
	*stored = padded(*stored, h.size)
	if err := d.read(*stored, h.offset); err != nil {
		return nil, err
	}
	if h.checksum != 0 && crc32.ChecksumIEEE(*stored) != h.checksum {
		return nil, damaged("a page does not match its checksum")
	}
	if isPlain {
		return *buffer, nil
	}
	*buffer = padded(*buffer, h.fullSize)
	copy(*buffer, d.compressed[:h.levelSize])
	return *buffer, d.decompress(h.codec, (*buffer)[h.levelSize:], d.compressed[h.levelSize:])
}

func (d *decoder) decodeDictionary(p *page, h *pageHeader, c *column) error {
	data, err := d.readPage(&p.buffer, h)
	if err != nil {
		return err
	}
	p.values.count, p.values.width = h.rows, c.width
	if h.encoding != format.Plain && h.encoding != oldDictionary || !p.values.decodePlain(data) {
		return errValues
	}
	return nil
}

// oldDictionary is PLAIN_DICTIONARY, which is deprecated but still written.
const oldDictionary format.Encoding = 2

func isDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == oldDictionary
}

// decodeData decodes a page of rows. Entries is the length of its dictionary.
func (d *decoder) decodeData(p *page, h *pageHeader, c *column, entries int) error {
	buffer := &p.buffer
	if p.usesDictionary = isDictionary(h.encoding) || c.meaning == isBoolean; p.usesDictionary {
		buffer = &d.runs
	}
	data, err := d.readPage(buffer, h)
	if err != nil {
		return err
	}
	present, data, err := d.decodeLevels(h, c.level, data)
	if err != nil {
		return err
	}
	p.direct, p.hasNulls = !p.usesDictionary || present == 0, present < h.rows
	p.values.count, p.values.width = present, c.width
	if present > 0 {
		if err := d.decodeValues(p, h.encoding, c, data); err != nil {
			return err
		}
	}
	if !p.usesDictionary {
		entries = p.values.count
	}
	if p.hasNulls {
		return d.spread(p, h.rows, present, uint32(entries))
	}
	return nil
}

// decodeLevels counts the values that are not null. If some are, it leaves a bit
// for each row in d.present.
func (d *decoder) decodeLevels(h *pageHeader, level int, data []byte) (present int, rest []byte, err error) {
	levels, rest := data[h.skip:h.levelSize], data[h.levelSize:]
	if level == 0 {
		return h.rows, rest, nil
	}
	if !h.version2 {
		if h.levelEncoding != format.RLE {
			return 0, nil, unsupported(h.levelEncoding)
		}
		levels, rest = cutPrefixed(data)
	}
	first := varints{data: levels}
	if first.unsigned() == uint64(h.rows)<<1 && len(first.data) > 0 && int(first.data[0]) == level {
		return h.rows, rest, nil // one run says that all are there
	}
	if !decodeRuns(&d.levels, levels, bits.Len(uint(level)), h.rows) {
		return 0, nil, errValues
	}
	var isPresent [deepestSchema + 1]bool
	isPresent[level] = true
	d.present = sized(d.present, (h.rows+63)/64)
	for i := range d.present {
		d.present[i] = math.MaxUint64 >> max(0, 64*(i+1)-h.rows)
	}
	if !d.levels.Sift(0, h.rows, isPresent[:level+1], d.present) {
		return 0, nil, errValues
	}
	for _, word := range d.present {
		present += bits.OnesCount64(word)
	}
	return present, rest, nil
}

// cutPrefixed splits off bytes that come after their length, or none if cut short.
func cutPrefixed(data []byte) (prefixed, rest []byte) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

func unsupported(e format.Encoding) error {
	return fmt.Errorf("the encoding %s is not supported for it, or the file is damaged", e)
}

func (d *decoder) decodeValues(p *page, e format.Encoding, c *column, data []byte) error {
	v, count, ok := &p.values, p.values.count, false
	switch inBytes := c.stored == format.ByteArray || c.stored == format.FixedLenByteArray; {
	case c.meaning == isBoolean:
		ok = decodeBooleans(&p.indices, e, data, count)
	case p.usesDictionary:
		ok = len(data) > 0 && decodeRuns(&p.indices, data[1:], int(data[0]), count)
	case e == format.Plain:
		ok = v.decodePlain(data)
	case e == format.ByteStreamSplit && c.width > 0:
		ok = v.decodeSplitStreams(data)
	case e == format.DeltaBinaryPacked && (c.stored == format.Int32 || c.stored == format.Int64):
		d.integers = sized(d.integers, count)
		_, ok = decodeDeltas(d.integers, data)
		v.setIntegers(d.integers)
	case e == format.DeltaLengthByteArray && inBytes:
		d.integers = sized(d.integers, count)
		data, ok = decodeDeltas(d.integers, data)
		ok = ok && v.setLengths(data, d.integers)
	case e == format.DeltaByteArray && inBytes:
		d.integers, d.other = sized(d.integers, count), sized(d.other, count)
		data, _ = decodeDeltas(d.integers, data) // a failure leaves nothing for the next
		data, ok = decodeDeltas(d.other, data)
		ok = ok && v.setSuffixes(data, d.integers, d.other)
	default:
		return unsupported(e)
	}
	if !ok {
		return errValues
	}
	return nil
}

// decodeBooleans gives indices into [falseAndTrue].
func decodeBooleans(into *packed.Codes, e format.Encoding, data []byte, count int) bool {
	if e == format.RLE {
		runs, _ := cutPrefixed(data)
		return decodeRuns(into, runs, 1, count)
	}
	if e != format.Plain || 8*len(data) < count {
		return false
	}
	into.Reset(1, count)
	into.AppendPacked(data, count)
	return true
}

// spread gives the null rows an index too, so that rows can be read in any order.
func (d *decoder) spread(p *page, rows, present int, null uint32) error {
	d.indices, d.byRow = sized(d.indices, present), sized(d.byRow, rows)
	if p.direct {
		for i := range d.indices {
			d.indices[i] = uint32(i)
		}
	} else if p.indices.Unpack(d.indices, 0); slices.Max(d.indices) >= null {
		return errIndex
	}
	indices := d.indices
	for i, word := range d.present {
		some := d.byRow[64*i : min(64*i+64, rows)]
		if word == math.MaxUint64 {
			indices = indices[copy(some, indices):]
			continue
		}
		for row := range some {
			some[row] = null
		}
		for ; word != 0; word &= word - 1 {
			some[bits.TrailingZeros64(word)], indices = indices[0], indices[1:]
		}
	}
	p.indices.Pack(d.byRow)
	p.direct = false
	return nil
}
