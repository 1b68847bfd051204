package roll

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Summary describes one state over the ids of a cell. An id's size is its sum there, without
// the sign. An id is left out if its sum is empty, or is a count of 0.
type Summary struct {
	IDs, NonZero int
	// Total is the sum of the sizes, and Largest the first few in descending order. Both have this Scale.
	Total   int64
	Largest []int64
	Scale   int
}

// A cell's record is these words, and then its largest sizes. The sum of an id is
// open until the cell meets another.
const (
	lastID    = iota // plus 1
	openSum          // of that id
	idTallies        // how many ids were met, and in the upper half how many sums were not 0
	sizeTotal
	summaryWords
)

// idSummaries has the records of all cells.
type idSummaries struct {
	*Trailing
	records [][]summarizer // by state and worker
	scales  []int
	// ids counts them where the first state leaves some out, and is nil if not.
	ids idCounts
}

func (p *problem) summarizeByID(b *idBuckets, t *Trailing, workers int) (sweptLayer, error) {
	s := &idSummaries{Trailing: t}
	for column := range b.kinds {
		s.records = append(s.records, make([]summarizer, workers))
		s.scales = append(s.scales, b.scale(column))
	}
	if len(b.kinds) == 0 || b.lacksAny(0) {
		s.ids = make(idCounts, workers)
	}
	return s, p.eachBucket(b, workers, func(worker int, entries []uint64) {
		entries = b.mergeTwins(entries)
		if s.ids != nil {
			s.ids.add(worker, b, entries)
		}
		for column, records := range s.records {
			own := records[worker] // a copy, which shares no cache line with another worker's
			if own.records == nil {
				own.words = summaryWords + s.Largest
				own.records = mem.Make[int64](b.cells * own.words)
			}
			own.add(b, column, entries)
			records[worker] = own
		}
	})
}

// none is the value by which an entry takes no part in a state's summaries.
func (b *idBuckets) none(column int) int64 {
	if b.kinds[column].(*state.Numbers).Op == state.Count {
		return 0
	}
	return decimal.EmptyInt
}

func (b *idBuckets) lacksAny(column int) bool {
	none := b.none(column)
	for _, load := range b.loads {
		for i := 1 + column; i < len(load.words); i += b.width {
			if int64(load.words[i]) == none {
				return true
			}
		}
	}
	return false
}

// A summarizer is one worker's records of one state.
type summarizer struct {
	records []int64
	words   int // in a record

	// The records are scattered, so additions wait here until those of many are fetched.
	cells   []uint32
	pending []addition
}

// An addition is an id's value, for the waiting cells up to some end.
type addition struct {
	id, value int64
	end       int
}

func (s *summarizer) add(b *idBuckets, column int, entries []uint64) {
	none := b.none(column)
	for i := 0; i < len(entries); i += b.width {
		value := int64(entries[i+1+column])
		if value == none {
			continue
		}
		outer, inner := b.above(uint32(entries[i]))
		_, cells := mem.Lengthen(&s.cells, len(outer)*len(inner))
		for _, first := range outer {
			for j, second := range inner {
				cells[j] = first + second
			}
			cells = cells[len(inner):]
		}
		s.pending = append(s.pending, addition{int64(entries[i]>>32) + 1, value, len(s.cells)})
		if len(s.cells) >= mem.Stretch {
			s.flush()
		}
	}
	s.flush()
}

func (s *summarizer) flush() {
	mem.Prefetch(s.records, s.cells, s.words)
	mem.Prefetch(s.records[s.words-1:], s.cells, s.words) // a record may lie across two cache lines
	start := 0
	for _, a := range s.pending {
		a.to(s.records, s.words, s.cells[start:a.end])
		start = a.end
	}
	s.cells = s.cells[:0]
	s.pending = s.pending[:0]
}

func (a addition) to(records []int64, words int, cells []uint32) {
	for _, cell := range cells {
		record := records[int(cell)*words:][:words]
		head := (*[summaryWords]int64)(record)
		if head[lastID] == a.id {
			head[openSum] += a.value
			continue
		}
		size := max(head[openSum], -head[openSum])
		head[lastID] = a.id
		head[openSum] = a.value
		head[idTallies] += 1 + int64(mem.Bit(size != 0))<<32
		head[sizeTotal] += size
		keepLargest(record[summaryWords:], size)
	}
}

// mergeTwins adds up the entries that have one id and place, as those that several workers folded
// do, and returns what is left. It looks back only a little way, since missing a twin does no harm.
func (b *idBuckets) mergeTwins(entries []uint64) []uint64 {
	const lookBack = 8
	width, kept := b.width, 0
	for i := 0; i < len(entries); i += width {
		twin, first := kept-width, max(0, kept-lookBack*width)
		for twin >= first && entries[twin] != entries[i] && entries[twin]>>32 == entries[i]>>32 {
			twin -= width
		}
		if twin < first || entries[twin] != entries[i] {
			for word := range width {
				entries[kept+word] = entries[i+word]
			}
			kept += width
			continue
		}
		for word := 1; word < width; word++ {
			entries[twin+word] = uint64(addSums(int64(entries[twin+word]), int64(entries[i+word])))
		}
	}
	return entries[:kept]
}

func addSums(a, b int64) int64 {
	switch {
	case a == decimal.EmptyInt:
		return b
	case b == decimal.EmptyInt:
		return a
	}
	return a + b
}

// keepLargest puts a size into a descending list, from which the least drops out.
func keepLargest(list []int64, size int64) {
	for i, held := range list {
		list[i] = max(held, size)
		size = min(held, size)
	}
}

func (s *idSummaries) fill(into cube.States, cells []uint32) error {
	summaries := make([]Summary, len(s.records))
	return s.Summarize(into, func(i int) (int, []Summary) {
		for column := range summaries {
			s.read(&summaries[column], column, int(cells[i]))
		}
		if s.ids != nil {
			return s.ids.of(cells[i]), summaries
		}
		return summaries[0].IDs, summaries
	})
}

// read puts the workers' records of a cell together.
func (s *idSummaries) read(sum *Summary, column, cell int) {
	*sum = Summary{Largest: mem.Zeroed(sum.Largest, s.Largest), Scale: s.scales[column]}
	words := summaryWords + s.Largest
	for _, own := range s.records[column] {
		if own.records == nil {
			continue
		}
		record := own.records[cell*words:][:words]
		open := max(record[openSum], -record[openSum])
		sum.IDs += int(uint32(record[idTallies]))
		sum.NonZero += int(record[idTallies]>>32) + mem.Bit(open != 0)
		sum.Total += record[sizeTotal] + open
		keepLargest(sum.Largest, open)
		for _, size := range record[summaryWords:] {
			keepLargest(sum.Largest, size)
		}
	}
	sum.Largest = sum.Largest[:min(sum.IDs, s.Largest)]
}
