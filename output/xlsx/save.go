package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"
)

// save packs the workbook, faster than excelize would, and stops when cancelled.
func (b *builder) save(ctx context.Context, w io.Writer) error {
	b.file.SetZipWriter(func(w io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(cancellable{ctx, w})
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			return flate.NewWriter(w, 3)
		})
		return archive
	})
	packed, err := b.file.WriteToBuffer()
	if err != nil {
		return err
	}
	return writeSorted(w, packed.Bytes())
}

// writeSorted copies an archive's entries in order of name. Excelize packs
// sheets in random order, and the same results must give the same bytes.
func writeSorted(w io.Writer, packed []byte) error {
	from, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	slices.SortFunc(from.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	to := zip.NewWriter(w)
	for _, entry := range from.File {
		if err := to.Copy(entry); err != nil {
			return err
		}
	}
	return to.Close()
}

type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(data)
}
