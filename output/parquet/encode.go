package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// An encoder turns a column's values into a chunk: perhaps a dictionary page, and
// one data page.
type encoder struct {
	chunk []byte
	// meta has the offsets within the chunk.
	meta format.ColumnMetaData
	err  error

	page, part, compressed []byte
	slots                  []int32
}

func (c *column) encode() error {
	stored, _ := c.stored()
	c.chunk = c.chunk[:0]
	c.meta = format.ColumnMetaData{
		Type: stored, PathInSchema: []string{c.name}, Codec: format.Snappy, NumValues: int64(len(c.present)),
		Statistics: format.Statistics{NullCount: int64(len(c.present) - len(c.indices) - len(c.words))},
	}
	entries := 0
	if c.page = c.page[:0]; c.kind == plainText {
		entries = c.listTexts()
	} else if len(c.words) > 0 {
		entries = c.listNumbers()
	}
	encoding := format.Plain
	if c.meta.Encoding = []format.Encoding{format.RLE, format.Plain}; entries > 0 {
		encoding, c.meta.Encoding = format.RLEDictionary, append(c.meta.Encoding, format.RLEDictionary)
		c.endPage(format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}),
		})
	}
	c.meta.DataPageOffset = int64(len(c.chunk))
	c.encodeRows(encoding)
	c.endPage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(len(c.present)), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})})
	c.meta.TotalCompressedSize = int64(len(c.chunk))
	return c.err
}

// listTexts fills the dictionary page, notes the statistics, and counts the entries.
func (c *column) listTexts() int {
	const longestStatistic = 256
	var least, greatest []byte
	c.page = slices.Grow(c.page, c.textSize+4*c.table.Len())
	for index := range c.table.Len() {
		c.key = c.table.AppendKey(c.key[:0], uint32(index))
		c.page = append(binary.LittleEndian.AppendUint32(c.page, uint32(len(c.key))), c.key...)
		entry := c.page[len(c.page)-len(c.key):]
		if index == 0 || bytes.Compare(entry, least) < 0 {
			least = entry
		}
		if bytes.Compare(entry, greatest) > 0 {
			greatest = entry
		}
	}
	if max(len(least), len(greatest)) <= longestStatistic {
		c.meta.Statistics.MinValue, c.meta.Statistics.MaxValue = bytes.Clone(least), bytes.Clone(greatest)
	}
	return c.table.Len()
}

// listNumbers is like listTexts, but makes a dictionary only of integers that lie
// close together and repeat.
func (c *column) listNumbers() (entries int) {
	const widestRange = 1 << 16
	least, greatest := c.extremes()
	c.meta.Statistics.MinValue, c.meta.Statistics.MaxValue = c.appendPlain(nil, least, least+1), c.appendPlain(nil, greatest, greatest+1)
	base, span := c.words[least], uint64(c.words[greatest]-c.words[least])
	if c.kind == float || c.kind == boolean || len(c.highs) > 0 || span >= widestRange {
		return 0
	}
	c.slots = append(c.slots[:0], make([]int32, span+1)...)
	for i, word := range c.words {
		slot := &c.slots[word-base]
		if *slot == 0 {
			entries++
			*slot, c.page = int32(entries), c.appendPlain(c.page, i, i+1)
		}
		c.indices = append(c.indices, *slot-1)
	}
	if entries > len(c.words)/2 {
		return 0
	}
	return entries
}

// extremes returns where the least and the greatest number are.
func (c *column) extremes() (least, greatest int) {
	if c.kind != float && len(c.highs) == 0 {
		return slices.Index(c.words, slices.Min(c.words)), slices.Index(c.words, slices.Max(c.words))
	}
	for i := range c.words {
		if c.compare(i, least) < 0 {
			least = i
		} else if c.compare(i, greatest) > 0 {
			greatest = i
		}
	}
	return least, greatest
}

func (c *column) compare(i, j int) int {
	a, b := uint64(c.words[i]), uint64(c.words[j])
	switch {
	case c.kind == float:
		return cmp.Compare(math.Float64frombits(a), math.Float64frombits(b))
	case c.highs[i] != c.highs[j]:
		return cmp.Compare(c.highs[i], c.highs[j])
	}
	return cmp.Compare(a, b)
}

// appendPlain adds numbers in the PLAIN encoding.
func (c *column) appendPlain(dst []byte, from, to int) []byte {
	stored, width := c.stored()
	dst = slices.Grow(dst, width*(to-from))
	for i, word := range c.words[from:to] {
		switch stored {
		case format.Boolean:
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(word) << (i % 8)
		case format.Int32:
			dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
		case format.Float:
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(math.Float64frombits(uint64(word)))))
		case format.FixedLenByteArray:
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(c.highs[from+i])), uint64(word))
		default:
			dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
		}
	}
	return dst
}

// encodeRows fills the data page: which rows have values, and then those.
func (c *column) encodeRows(encoding format.Encoding) {
	var err error
	c.part, err = (&rle.Encoding{BitWidth: 1}).EncodeLevels(c.part, c.present)
	c.page = append(binary.LittleEndian.AppendUint32(c.page[:0], uint32(len(c.part))), c.part...)
	if c.err = cmp.Or(c.err, err); encoding == format.Plain {
		c.page = c.appendPlain(c.page, 0, len(c.words))
		return
	}
	c.part, err = new(rle.DictionaryEncoding).EncodeInt32(c.part, c.indices)
	c.page, c.err = append(c.page, c.part...), cmp.Or(c.err, err)
}

// endPage compresses the page, and adds it to the chunk after its header.
func (e *encoder) endPage(header format.PageHeader) {
	if len(e.page) > math.MaxInt32/2 {
		e.err = errors.New("its texts are too long for a Parquet page")
		return
	}
	e.compressed = s2.EncodeSnappy(e.compressed[:cap(e.compressed)], e.page)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(e.page)), int32(len(e.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(e.compressed))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	e.chunk, e.err = append(append(e.chunk, head...), e.compressed...), cmp.Or(e.err, err)
	e.meta.TotalUncompressedSize += int64(len(head) + len(e.page))
}
