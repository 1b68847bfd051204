package parquet

import (
	"errors"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// A thriftDecoder reads footers and page headers. It stands between the
// library's decoder and the bytes, because that one believes any list's length
// and follows any depth of nesting.
type thriftDecoder struct {
	thrift.BytesReader
	decoder     *thrift.Decoder
	size, steps int
}

func newThriftDecoder() *thriftDecoder {
	d := &thriftDecoder{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(nil)}
	d.decoder = thrift.NewDecoder(d)
	return d
}

// decode fills a struct, which may then refer to the data, and returns its size.
func (d *thriftDecoder) decode(data []byte, into any) (size int, err error) {
	d.ResetBytes(data)
	d.size = len(data)
	err = d.decoder.Decode(into)
	return d.BytesRead(), err
}

func (d *thriftDecoder) ReadField() (thrift.Field, error) {
	field, err := d.BytesReader.ReadField()
	return field, d.check(0, err)
}

func (d *thriftDecoder) ReadList() (thrift.List, error) {
	list, err := d.BytesReader.ReadList()
	return list, d.check(list.Size, err)
}

func (d *thriftDecoder) ReadSet() (thrift.Set, error) {
	list, err := d.ReadList()
	return thrift.Set(list), err
}

func (d *thriftDecoder) ReadMap() (thrift.Map, error) {
	pairs, err := d.BytesReader.ReadMap()
	return pairs, d.check(pairs.Size, err)
}

// Discard is how the library skips a field.
func (d *thriftDecoder) Discard(size int) (int, error) {
	return d.BytesReader.(interface{ Discard(int) (int, error) }).Discard(size)
}

func (d *thriftDecoder) check(items int32, err error) error {
	const deepest = 4096
	switch d.steps++; {
	case err != nil:
		return err
	case int(items) > d.size-d.BytesRead():
		return io.ErrUnexpectedEOF
	case d.steps%deepest == 0 && runtime.Callers(deepest, make([]uintptr, 1)) > 0:
		return errors.New("it is nested too deeply")
	}
	return nil
}
