package roll

import (
	"cmp"
	"sort"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// sortedTargets are the different targets, in the order of a result.
type sortedTargets struct {
	count     int
	codes     [][]uint32
	positions []uint32 // where each target as given stands among these
}

func (p *problem) sortTargets(given *Targets) (*sortedTargets, error) {
	sizes := make([]int, len(p.axes))
	for i, a := range p.axes {
		sizes[i] = a.size()
	}
	numbered, rows, numbers, err := p.sortKeys(given.Codes, sizes, given.Len)
	if err != nil {
		return nil, err
	}
	t := &sortedTargets{count: min(given.Len, numbered.count(0)), positions: make([]uint32, given.Len)}
	for i, row := range rows {
		t.positions[row] = numbers[i]
	}
	endings := mem.AppendRange(rows[:0], 0, t.count)
	for _, column := range numbered {
		t.codes = append(t.codes, mem.Gather(nil, column.head, endings))
		endings = mem.Gather(endings, column.tail, endings)
	}
	return t, nil
}

// compare orders a target and a row of a block.
func (t *sortedTargets) compare(target int, block *Block, row int) int {
	for axis, codes := range t.codes {
		if order := cmp.Compare(codes[target], block.Codes[axis][row]); order != 0 {
			return order
		}
	}
	return 0
}

// rollTargets collects the targets' cells, and then delivers them as they were given.
func (p *problem) rollTargets(given *Targets, newPart func() Part) error {
	positions := p.targets.positions
	if given.Sort {
		given, positions = &Targets{Len: p.targets.count, Codes: p.targets.codes}, cube.Sequence(p.targets.count)
	}
	if p.maxCells > 0 && int64(given.Len) > p.maxCells {
		return &TooManyCellsError{p.maxCells}
	}
	found, lock := p.kinds(), new(sync.Mutex)
	found.Resize(p.targets.count)
	p.maxCells = 0
	if err := p.roll(func() Part { return &collector{targets: p.targets, found: found, lock: lock} }); err != nil {
		return err
	}
	return p.deliver(newPart, func(submit func(task) error) error {
		for first := 0; first < given.Len; first += cube.ChunkSize {
			end := min(first+cube.ChunkSize, given.Len)
			if err := submit(func(w *worker) error {
				w.take(found, positions[first:end], len(p.axes))
				for axis, codes := range given.Codes {
					w.block.Codes[axis] = codes[first:end]
				}
				return w.emit()
			}); err != nil {
				return err
			}
		}
		return nil
	})
}

// A collector is the part that keeps those cells that are targets.
type collector struct {
	targets    *sortedTargets
	found      cube.States
	lock       *sync.Mutex
	into, from []uint32
}

func (c *collector) Add(block *Block) error {
	c.into, c.from = mem.Reserve(c.into[:0], block.Len), mem.Reserve(c.from[:0], block.Len)
	target := sort.Search(c.targets.count, func(target int) bool { return c.targets.compare(target, block, 0) >= 0 })
	for row := 0; row < block.Len && target < c.targets.count; {
		order := c.targets.compare(target, block, row)
		if order == 0 {
			c.into, c.from = append(c.into, uint32(target)), append(c.from, uint32(row))
		}
		if order <= 0 {
			target++
		}
		if order >= 0 {
			row++
		}
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	c.found.Merge(c.into, block.States, c.from, nil)
	return nil
}

func (c *collector) Flush() error { return nil }
