package parquet

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/text"
)

const (
	magic = "PAR1"
	// A row group ends at so many rows, or sooner if it has so many bytes of text.
	// That is tested only every so many rows, so that batches leave no trace.
	groupRows = 1 << 17
	groupText = 64 << 20
	stepRows  = 512
)

// A file lays out row groups and the footer. The writer of parquet-go takes each
// value by itself and hashes each text, while our columns come whole and coded.
type file struct {
	ctx     context.Context
	out     io.Writer
	offset  int64
	columns []*column
	// held counts the rows in the columns, which are not yet in the footer.
	held   int
	footer format.FileMetaData
}

func newFile(ctx context.Context, out io.Writer, columns []*column) *file {
	f := &file{ctx: ctx, out: out, columns: columns, footer: format.FileMetaData{Version: 1, CreatedBy: "marrow"}}
	f.footer.Schema = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}}
	f.footer.RowGroups = []format.RowGroup{}
	for _, c := range columns {
		f.footer.Schema = append(f.footer.Schema, c.element(c.name))
		f.footer.ColumnOrders = append(f.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	return f
}

// add takes that many rows, by having each column filled with a range of them.
func (f *file) add(rows int, fill func(column, from, to int) error) error {
	for from, to := 0, 0; from < rows; from = to {
		to = min(rows, from+stepRows-f.held%stepRows)
		textSize := 0
		for i, c := range f.columns {
			if err := fill(i, from, to); err != nil {
				return err
			}
			textSize += c.textSize
		}
		if f.held += to - from; f.held == groupRows || f.held%stepRows == 0 && textSize >= groupText {
			if err := f.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *file) endGroup() error {
	if f.held == 0 {
		return nil
	}
	err := parallel.Each(f.ctx, 0, len(f.columns), func(_, i int) error {
		if err := f.columns[i].encode(); err != nil {
			return fmt.Errorf("column %s: %w", text.Quote(f.columns[i].name), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Only encrypted files need the ordinal, so it may wrap around.
	group := format.RowGroup{NumRows: int64(f.held), Ordinal: int16(len(f.footer.RowGroups))}
	for _, c := range f.columns {
		start, err := f.write(c.chunk)
		if err != nil {
			return err
		}
		if c.meta.DataPageOffset > 0 {
			c.meta.DictionaryPageOffset = start
		}
		c.meta.DataPageOffset += start
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: c.meta})
		group.TotalByteSize += c.meta.TotalUncompressedSize
		c.reset()
	}
	f.footer.RowGroups, f.footer.NumRows, f.held = append(f.footer.RowGroups, group), f.footer.NumRows+group.NumRows, 0
	return nil
}

// write returns where in the file the data starts.
func (f *file) write(data []byte) (start int64, err error) {
	if f.offset == 0 {
		if _, err := io.WriteString(f.out, magic); err != nil {
			return 0, err
		}
		f.offset = int64(len(magic))
	}
	_, err = f.out.Write(data)
	f.offset += int64(len(data))
	return f.offset - int64(len(data)), err
}

func (f *file) finish(notes []format.KeyValue) error {
	if err := f.endGroup(); err != nil {
		return err
	}
	f.footer.KeyValueMetadata = notes
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err == nil {
		_, err = f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	}
	return err
}
