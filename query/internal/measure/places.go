package measure

import (
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// lineBits is how much of a place's number its line takes. The rest is the file's.
const lineBits = 40

// Places returns the input that gives each fact its place, as a number that rises in the
// order of reading. Its minimum then tells where a cell's first fact stands.
func (s *Inputs) Places() *Input {
	return once(s.inputs, "places", func() *Input { return &Input{isPlace: true} })
}

// Apart is [Inputs.Of] for facts that no table may want. Their values then have no say in how a table's are printed.
func (s *Inputs) Apart(a formula.Aggregate) *Input {
	return once(s.inputs, "apart "+a.String(), func() *Input { return s.add(&Input{Aggregate: a}) })
}

func (w *readerWorker) places(c *pass.Cursor, rows source.Rows) []int64 {
	w.counts = mem.Sized(w.counts, c.Size(rows))
	if w.files == nil {
		w.files = map[int]string{}
	}
	for i := range w.counts {
		place := c.Batch.Place(sourcekit.RowAt(rows, i))
		w.counts[i] = int64(place.Part)<<lineBits | place.Line
		if i == 0 || w.counts[i]>>lineBits != w.counts[i-1]>>lineBits {
			w.files[place.Part] = place.File
		}
	}
	return w.counts
}

// Place returns the one that a value of [Inputs.Places] stands for.
func (r *Reader) Place(number int64) source.Place {
	place := source.Place{Part: int(number >> lineBits), Line: number & (1<<lineBits - 1)}
	for i := range r.workers {
		if file, ok := r.workers[i].files[place.Part]; ok {
			place.File = file
		}
	}
	return place
}

// Cover widens the extent to hold sums that come from no fact. It follows the scan.
func (r *Reader) Cover(sums *state.Numbers) { r.workers[0].extent.coverSums(sums) }
