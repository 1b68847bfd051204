package source

import (
	"sort"
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Dict gives the text behind each code of a column. It only ever grows, and a
// worker keeps the same one for as long as it can, so that whatever is worked
// out per entry need not be worked out again: see [Memo]. Two codes may have
// the same text.
type Dict struct {
	// The texts lie end to end, so that the garbage collector has no pointer to follow.
	bytes  []byte
	ends   []int
	faults map[uint32]error
	runs   []notationRun
}

// A notationRun lasts from a code up to the next run.
type notationRun struct {
	from     uint32
	notation func() *Notation
}

// Add appends a copy of a text, and returns its code.
func (d *Dict) Add(text string) uint32 {
	d.bytes = append(mem.Reserve(d.bytes, len(d.bytes)+len(text)), text...)
	d.ends = append(mem.Reserve(d.ends, len(d.ends)+1), len(d.bytes))
	return uint32(len(d.ends) - 1)
}

// AddFault appends an entry for a value that could not be read. The error names
// the column and the value, but not the place.
func (d *Dict) AddFault(text string, err error) uint32 {
	if d.faults == nil {
		d.faults = map[uint32]error{}
	}
	code := d.Add(text)
	d.faults[code] = err
	return code
}

// Len is the number of entries.
func (d *Dict) Len() int { return len(d.ends) }

// Text returns an entry's text.
func (d *Dict) Text(code uint32) string {
	start := 0
	if code > 0 {
		start = d.ends[code-1]
	}
	text := d.bytes[start:d.ends[code]]
	return unsafe.String(unsafe.SliceData(text), len(text)) // the bytes are never written again
}

// Fault says why an entry could not be read, or is nil.
func (d *Dict) Fault(code uint32) error { return d.faults[code] }

// HasFaults reports whether any entry has a fault.
func (d *Dict) HasFaults() bool { return len(d.faults) > 0 }

// SetNotation says how the entries that are added from now on are written, where that
// may differ from [Batch.Notation], as it does for a column of a joined table. The
// function is called only if a value depends on it. Its nil stands for the batch's notation.
func (d *Dict) SetNotation(notation func() *Notation) {
	d.runs = append(d.runs, notationRun{uint32(d.Len()), notation})
}

// Notation returns how an entry is written, or nil if that is as its batch says.
func (d *Dict) Notation(code uint32) *Notation {
	if len(d.runs) == 0 || code < d.runs[0].from {
		return nil
	}
	after := sort.Search(len(d.runs), func(i int) bool { return d.runs[i].from > code })
	return d.runs[after-1].notation()
}

// HasNotations reports whether any entry may have a notation of its own.
func (d *Dict) HasNotations() bool { return len(d.runs) > 0 }

// A Memo keeps the result of a function for every entry of one worker's
// dictionary. The zero value is ready to use.
type Memo[T any] struct {
	dict    *Dict
	results []T
}

// Table returns the results by code. It calls work only for entries that are new.
func (m *Memo[T]) Table(dict *Dict, work func(code uint32) T) []T {
	return m.Extend(dict, func(results []T) []T {
		results = mem.Reserve(results, dict.Len())
		for code := len(results); code < dict.Len(); code++ {
			results = append(results, work(uint32(code)))
		}
		return results
	})
}

// Extend is [Memo.Table] for work that is quicker on many entries at once. If some
// are new, work must append their results to those so far.
func (m *Memo[T]) Extend(dict *Dict, work func(results []T) []T) []T {
	if m.dict != dict {
		m.dict, m.results = dict, m.results[:0]
	}
	if len(m.results) < dict.Len() {
		m.results = work(m.results)
	}
	return m.results
}
