package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
)

// These are the parts of the footer that we use. Unlike the library's types they
// tell a missing count of nulls from none, and take a fraction of the memory.
type (
	footer struct {
		Schema    thrift.Slice[format.SchemaElement] `thrift:"2,required"`
		Rows      int64                              `thrift:"3,required"`
		RowGroups thrift.Slice[rowGroup]             `thrift:"4,required"`
		Notes     thrift.Slice[note]                 `thrift:"5,optional"`
		CreatedBy string                             `thrift:"6,optional"`
		Encrypted thrift.Null[struct{}]              `thrift:"8,optional"`
	}
	note struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	}
	rowGroup struct {
		Columns thrift.Slice[columnChunk] `thrift:"1,required"`
		Rows    int64                     `thrift:"3,required"`
	}
	columnChunk struct {
		Elsewhere string    `thrift:"1,optional"`
		Meta      chunkMeta `thrift:"3,optional"`
	}
	chunkMeta struct {
		Type             format.Type             `thrift:"1,required"`
		Codec            format.CompressionCodec `thrift:"4,required"`
		FullSize         int64                   `thrift:"6,required"`
		Size             int64                   `thrift:"7,required"`
		DataOffset       int64                   `thrift:"9,required"`
		DictionaryOffset int64                   `thrift:"11,optional"`
		Statistics       statistics              `thrift:"12,optional"`
	}
	statistics struct {
		SignedMax []byte             `thrift:"1,optional"`
		SignedMin []byte             `thrift:"2,optional"`
		Nulls     thrift.Null[int64] `thrift:"3,optional"`
		Max       []byte             `thrift:"5,optional"`
		Min       []byte             `thrift:"6,optional"`
	}
)

// damaged describes a file that contradicts itself or the format.
func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

var (
	errNotParquet = errors.New("this is not a Parquet file; if it is of another kind, set `format`")
	errEncrypted  = errors.New("the file is encrypted; write it again without encryption")
)

func readFooter(file io.ReaderAt, size int64) (*footer, error) {
	data, err := footerBytes(file, size)
	if err != nil {
		return nil, err
	}
	f := new(footer)
	if _, err := newThriftDecoder().decode(data, f); err != nil {
		return nil, damaged("its footer cannot be read")
	}
	if f.Encrypted.Valid {
		return nil, errEncrypted
	}
	return f, f.validate(size - int64(len(data)))
}

func footerBytes(file io.ReaderAt, size int64) ([]byte, error) {
	var head [len(magic)]byte
	var tail [4 + len(magic)]byte
	if _, err := file.ReadAt(head[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(head[:]) == encryptedMagic {
		return nil, errEncrypted
	}
	if string(head[:]) != magic {
		return nil, errNotParquet
	}
	room := size - int64(len(head)+len(tail))
	if room >= 0 {
		if err := readAt(file, tail[:], size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != magic || length > room {
		return nil, errors.New("the file has no footer: it was cut short, or is still being written")
	}
	data := make([]byte, length)
	return data, readAt(file, data, size-int64(len(tail))-length)
}

func readAt(file io.ReaderAt, into []byte, offset int64) error {
	_, err := file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) {
		return errors.New("the file was cut short while it was being read")
	}
	return err
}

// validate checks that the rows add up, and that all data lies before the end.
func (f *footer) validate(end int64) error {
	left := f.Rows
	for i, group := range f.RowGroups {
		if group.Rows < 0 || group.Rows > left {
			return damaged("its row groups have more rows than it has")
		}
		left -= group.Rows
		for _, chunk := range group.Columns {
			if chunk.Elsewhere != "" {
				return errors.New("the file only describes other files; name those instead")
			}
			if start := chunk.Meta.start(); group.Rows > 0 && (start < int64(len(magic)) || chunk.Meta.Size <= 0 || chunk.Meta.Size > end-start) {
				return damaged("row group %d lies outside it", i+1)
			}
		}
	}
	if left != 0 {
		return damaged("its row groups have fewer rows than it has")
	}
	return nil
}

// start is the offset of the chunk's first page.
func (m *chunkMeta) start() int64 {
	if m.DictionaryOffset > 0 && m.DictionaryOffset < m.DataOffset {
		return m.DictionaryOffset
	}
	return m.DataOffset
}
