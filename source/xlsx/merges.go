package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/xuri/excelize/v2"
)

// A merge is a range of cells that show as one. Rows count from 1, and columns from 0.
type merge struct {
	top, bottom int64
	left, right int
	// value is that of the first cell, once its row has been read.
	value cell
}

// mostMerges keeps a small file that unpacks to a vast one from filling the memory.
const mostMerges = 1 << 23

var errManyMerges = errors.New("a sheet is over the limit of 8 million merged cells")

// A mergeCache saves a pass over each sheet whenever a workbook is opened again.
type mergeCache struct {
	lock  sync.Mutex
	known map[sheetVersion][]merge
}

type sheetVersion struct {
	part     string
	checksum uint32
}

// of returns a sheet's merges, from the top down.
func (c *mergeCache) of(ctx context.Context, w *workbook, sheet string) ([]merge, error) {
	file, err := w.find(w.parts[sheet], math.MaxInt64)
	if err != nil {
		return nil, err
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	version := sheetVersion{file.Name, file.CRC32}
	if merges, ok := c.known[version]; ok {
		return merges, nil
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	merges, err := readMerges(ctx, content)
	if err != nil {
		return nil, err
	}
	if c.known == nil {
		c.known = map[sheetVersion][]merge{}
	}
	c.known[version] = merges
	return merges, nil
}

var mergeTag = regexp.MustCompile(`^(?:[\w.-]+:)?mergeCell\s[^>]*?\bref\s*=\s*["']([$\w]+):([$\w]+)["']`)

// readMerges looks only at how each tag starts. The merges come after the rows, and
// decoding all the XML to reach them would double the time that a sheet takes.
func readMerges(ctx context.Context, content io.Reader) (merges []merge, _ error) {
	tags := bufio.NewReaderSize(content, 64<<10)
	for count := 0; len(merges) <= mostMerges; count++ {
		tag, err := tags.ReadSlice('<')
		if m, ok := parseMerge(tag); ok {
			merges = append(merges, m)
		}
		if errors.Is(err, io.EOF) {
			slices.SortStableFunc(merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
			return merges, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if count%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return nil, errManyMerges
}

func parseMerge(tag []byte) (merge, bool) {
	if !bytes.Contains(tag, []byte("mergeCell")) {
		return merge{}, false
	}
	corners := mergeTag.FindSubmatch(tag)
	if corners == nil {
		return merge{}, false
	}
	left, top, errFirst := excelize.CellNameToCoordinates(string(corners[1]))
	right, bottom, errLast := excelize.CellNameToCoordinates(string(corners[2]))
	m := merge{top: int64(min(top, bottom)), bottom: int64(max(top, bottom)), left: min(left, right) - 1, right: max(left, right) - 1}
	return m, errFirst == nil && errLast == nil
}

// A merger applies a sheet's merges to its rows, in their order.
type merger struct{ coming, open []merge }

// apply puts each merged cell in every row of its first column. It clears the rest of the
// range, where some programs leave values that nobody sees.
func (m *merger) apply(r *row) {
	m.open = slices.DeleteFunc(m.open, func(open merge) bool { return open.bottom < r.number })
	for ; len(m.coming) > 0 && m.coming[0].top <= r.number; m.coming = m.coming[1:] {
		next := m.coming[0]
		if next.top == r.number {
			next.value = r.at(next.left)
		}
		if next.bottom >= r.number && len(m.open) < excelize.MaxColumns { // any more would overlap
			m.open = append(m.open, next)
		}
	}
	for _, open := range m.open {
		clear(r.cells[min(open.left, len(r.cells)):min(open.right+1, len(r.cells))])
		if !open.value.isFilled() {
			continue
		}
		r.cells = append(r.cells, make([]cell, max(0, open.left+1-len(r.cells)))...)
		r.cells[open.left] = open.value
		if open.top < r.number {
			r.cells[open.left].repeats = int32(open.top)
		}
	}
}
