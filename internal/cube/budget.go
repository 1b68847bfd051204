package cube

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// ManyCells is where it pays to work in parts even if memory allows more: they
// stay closer to the caches, and each reuses the memory of the last. The workloads
// sparse and spill of benchmarks/compare are those to tune it by.
const ManyCells = 2 << 20

// A Budget is the memory that some folds and their rollups may use together,
// and the temporary file for what does not fit. Half of it is for the folds and
// half for one rollup at a time. A nil Budget has no limit.
type Budget struct {
	*account
	own atomic.Int64 // its part of kept

	lock sync.Mutex
	file *os.File
	name string // of a file that could not be removed while open
	size int64
}

// An account is what a budget shares with those that [Budget.Scratch] makes.
type account struct {
	half   int64
	used   atomic.Int64
	tables atomic.Int64
	kept   atomic.Int64 // bytes of spills that stayed in memory
}

// NewBudget returns a budget of that many bytes, which must be closed.
func NewBudget(bytes int64) *Budget { return &Budget{account: &account{half: bytes / 2}} }

// Scratch returns the same memory with a temporary file of its own, which must be
// closed. A rollup spills there, so that reading a result ten times, in turn or at
// once, leaves no more on disk than its base cells.
func (b *Budget) Scratch() *Budget {
	if b == nil {
		return nil
	}
	return &Budget{account: b.account}
}

// Close removes the temporary file, and with it the cells that went there.
func (b *Budget) Close() error {
	if b == nil {
		return nil
	}
	b.kept.Add(-b.own.Swap(0))
	if b.file == nil {
		return nil
	}
	err := b.file.Close()
	if b.name != "" {
		err = errors.Join(err, os.Remove(b.name))
	}
	b.file = nil
	return err
}

// OnDisk is how many bytes have gone to the temporary file.
func (b *Budget) OnDisk() int64 {
	b.lock.Lock()
	defer b.lock.Unlock()
	return b.size
}

// ForRollup is how many bytes a rollup may use.
func (b *Budget) ForRollup() int64 {
	if b == nil {
		return math.MaxInt64
	}
	return b.half - b.kept.Load()
}

// Join counts that many more tables, or fewer, among those that share the folds' half.
func (b *Budget) Join(tables int) {
	if b != nil {
		b.tables.Add(int64(tables))
	}
}

// Allows reports whether the folds have that much room left.
func (b *Budget) Allows(bytes int64) bool { return b == nil || b.used.Load()+bytes <= b.half }

// Exceeded updates what one table is charged, and reports whether that table
// must go: the folds hold too much, and it is no small part of that. Of four
// tables in 800 MB, one of 50 MB stays, since spilling it would free too little.
func (b *Budget) Exceeded(charged *int64, bytes int64) bool {
	if b == nil {
		return false
	}
	used := b.used.Add(bytes - *charged)
	*charged = bytes
	return used > b.half && bytes > b.half/(2*b.tables.Load())
}

// KeepsSpills reports whether the budget is so large that the rollup's half can spare memory for spills.
func (b *Budget) KeepsSpills() bool {
	const large = 1 << 30
	return b != nil && b.half >= large && b.kept.Load() < b.half/2
}

// Store returns a copy of data. That is in the temporary file, unless the budget keeps
// spills. Then it is cut from the spare memory, which is renewed a megabyte at a time.
func (b *Budget) Store(data []byte, spare *[]byte) (*io.SectionReader, error) {
	if size := len(data); b.KeepsSpills() {
		if len(*spare) < size {
			*spare = mem.Make[byte](max(size, 1<<20))
		}
		kept := (*spare)[:copy(*spare, data)]
		*spare = (*spare)[size:]
		b.kept.Add(int64(size))
		b.own.Add(int64(size))
		return io.NewSectionReader(bytes.NewReader(kept), 0, int64(size)), nil
	}
	offset, err := b.allot(len(data))
	if err == nil {
		_, err = b.file.WriteAt(data, offset)
	}
	if err != nil {
		return nil, fmt.Errorf("cells past the memory budget go to %s, but that failed: %w; free some space there, or allow more memory", os.TempDir(), err)
	}
	return io.NewSectionReader(b.file, offset, int64(len(data))), nil
}

func (b *Budget) allot(bytes int) (offset int64, err error) {
	if b == nil {
		return 0, errors.New("there is no budget")
	}
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "marrow-*.cells"); err != nil {
			return 0, err
		}
		// Without a name, the file goes with the process however that ends.
		if os.Remove(b.file.Name()) != nil {
			b.name = b.file.Name()
		}
	}
	b.size += int64(bytes)
	return b.size - int64(bytes), nil
}
