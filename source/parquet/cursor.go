package parquet

import (
	"fmt"
	"math"
	"sort"
	"sync"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A cursor is the page of one column that holds a batch's rows.
type cursor struct {
	batch  *batch
	column *column

	chunk  *chunk
	header *pageHeader
	// page is nil until the header's page is wanted. It has the batch's first row
	// at from.
	page *page
	from int
	// dictionary is the chunk's, once a page has needed it. The edition changes
	// whenever it does.
	dictionary *values
	edition    int

	ownPage, ownDictionary page
	indices                []uint32
}

// seek finds the page with the batch's first row, and returns where it ends.
func (c *cursor) seek(in *chunk) (end int64) {
	if c.column.constant != nil {
		if c.page == nil {
			c.hold(c.column.constant)
		}
		return math.MaxInt64
	}
	row := c.batch.first
	if c.chunk != in || row < c.header.first || row >= c.header.end() {
		if err := in.list(&c.batch.decoder); err != nil {
			c.fail(err)
			return math.MaxInt64
		}
		if c.chunk != in {
			c.chunk, c.dictionary = in, nil
		}
		c.header = &in.pages[sort.Search(len(in.pages), func(i int) bool { return in.pages[i].end() > row })]
		c.page = nil
	}
	c.from = int(row - c.header.first)
	return c.header.end()
}

// hold takes a page that is its own dictionary.
func (c *cursor) hold(p *page) {
	c.page, c.dictionary = p, &p.values
	c.edition++
}

func (c *cursor) fail(err error) {
	if b := c.batch; b.damage == nil {
		b.damage = b.scan.blame(fmt.Errorf("column %s, row group %d: %w", text.Quote(c.column.name), b.task.group+1, err))
	}
	c.hold(nullPage())
}

// load decodes the page if that is yet to be done, and returns its list of values.
func (c *cursor) load() *values {
	if c.page == nil {
		if err := c.decode(); err != nil {
			c.fail(err)
		}
	}
	if c.page.usesDictionary {
		return c.dictionary
	}
	return &c.page.values
}

func (c *cursor) decode() (err error) {
	d, h, t, entries := &c.batch.decoder, c.header, c.batch.task, 0
	if c.column.meaning == isBoolean || isDictionary(h.encoding) {
		if err := c.loadDictionary(); err != nil {
			return err
		}
		entries = c.dictionary.count
	}
	if h.first >= t.from && h.end() <= t.to {
		c.page = &c.ownPage
		return d.decodeData(c.page, h, c.column, entries)
	}
	if c.chunk.isBusy() {
		c.batch.loadOthers(c)
	}
	c.page, err = c.chunk.share(h, func(p *page) error { return d.decodeData(p, h, c.column, entries) })
	return err
}

func (c *cursor) loadDictionary() error {
	if c.dictionary != nil {
		return nil
	}
	c.edition++
	switch {
	case c.column.meaning == isBoolean:
		c.dictionary = &falseAndTrue
	case c.chunk.dictionary == nil: // which is right if all rows are null
		c.dictionary = &values{}
	default:
		c.dictionary = &c.ownDictionary.values
		return c.batch.decoder.decodeDictionary(&c.ownDictionary, c.chunk.dictionary, c.column)
	}
	return nil
}

// A pick is some rows, as indices into a list of values.
type pick struct {
	*values
	indices []uint32
	// base is added to each index. That spares a direct page from copying the rows.
	base uint32
	// consecutive says that the indices count up from 0.
	consecutive bool
}

// isWhole reports whether the rows are just the values from the base on.
func (p pick) isWhole() bool { return p.consecutive && int(p.base)+len(p.indices) <= p.count }

var allRows = sync.OnceValue(func() []uint32 {
	rows := make([]uint32, batchRows)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
})

// pick is valid until the next one. It reads nothing if no row is picked.
func (c *cursor) pick(rows source.Rows) pick {
	if rows != nil && len(rows) == 0 {
		return pick{values: &c.ownPage.values}
	}
	list := c.load()
	switch {
	case !c.page.direct:
		c.indices = c.page.indices.Read(c.indices, c.from, c.batch.rows, rows)
		return pick{values: list, indices: c.indices}
	case rows == nil:
		return pick{values: list, indices: allRows()[:c.batch.rows], base: uint32(c.from), consecutive: true}
	}
	return pick{values: list, indices: rows, base: uint32(c.from)}
}

// null is told of an index past the values, which only a null may have.
func (c *cursor) null() {
	if !c.page.hasNulls {
		c.fail(errIndex)
	}
}

// raw returns the bytes of the i-th row picked, of which a null has none.
func (c *cursor) raw(p pick, i int) []byte {
	index := p.base + p.indices[i]
	if int(index) >= p.count {
		c.null()
	}
	return p.at(index)
}
