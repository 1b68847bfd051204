package query

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/dictionary"
	"github.com/marrow-olap/marrow/internal/huge"
	"github.com/marrow-olap/marrow/source"
)

// A ranking is the key that carries values, for percentiles. Each worker numbers
// the values that it meets, and sealing turns those ids into ranks.
type ranking struct {
	values  *input
	workers []rankingWorker

	ranks  []uint32       // by id
	sorted decimal.Vector // by rank
}

type rankingWorker struct {
	numbers dictionary.Table
	values  decimal.Vector // by number
	packed  []byte
	spans   []dictionary.Span
	ids     []uint32
}

func (s *scan) ranking(aggregate expr.Aggregate) (*ranking, error) {
	aggregate.Percent = decimal.Decimal{} // all percentiles of a value share the key
	if known, ok := s.keys[aggregate.String()]; ok {
		return known.(*ranking), nil
	}
	k := &ranking{values: s.newInput(aggregate), workers: make([]rankingWorker, s.options.Threads)}
	k.values.need = -1
	s.keys[aggregate.String()] = k
	return k, k.values.compile(&s.request)
}

func (k *ranking) columns() []string {
	return slices.Concat(k.values.Value.Columns(), k.values.Where.Columns())
}

func (k *ranking) extent() extent { return k.values.extent() }

func (k *ranking) read(r *reader, rows source.Rows) (ids []uint32, omits bool) {
	w, values := &k.workers[r.worker], &k.values.read(r, rows, nil).Values
	w.pack(values)
	w.ids = huge.Sized(w.ids, values.Len())
	had := w.numbers.Len()
	w.numbers.AddAll(w.packed, w.spans, w.ids)
	w.values.Resize(w.numbers.Len())
	for row, number := range w.ids {
		if int(number) >= had {
			w.values.SetFrom(int(number), values, row)
		}
		if w.ids[row] = number*uint32(len(k.workers)) + uint32(r.worker); values.IsEmpty(row) {
			w.ids[row], omits = cube.Omitted, true
		}
	}
	return w.ids, omits
}

// pack writes each value as bytes. Equal values may differ there, but no others agree.
func (w *rankingWorker) pack(values *decimal.Vector) {
	packed, spans, order := w.packed[:0], w.spans[:0], binary.LittleEndian
	for row := range values.Len() {
		start := len(packed)
		switch values.Form {
		case decimal.Narrow:
			packed = order.AppendUint32(order.AppendUint64(packed, uint64(values.Ints[row])), uint32(values.Scale))
		case decimal.Wide:
			high, low := values.Decimals[row].Words()
			packed = order.AppendUint32(order.AppendUint64(order.AppendUint64(packed, low), uint64(high)), uint32(values.Decimals[row].Scale()))
		case decimal.Float:
			packed = order.AppendUint64(packed, math.Float64bits(values.Floats[row]))
		}
		spans = append(spans, dictionary.Span{Start: uint32(start), End: uint32(len(packed))})
	}
	w.packed, w.spans = append(packed, make([]byte, dictionary.Slack)...), spans
}

func (k *ranking) seal() {
	most := 0
	for i := range k.workers {
		most = max(most, k.workers[i].values.Len())
	}
	var byID decimal.Vector
	byID.Reset(most * len(k.workers))
	for i := range k.workers {
		for number := range k.workers[i].values.Len() {
			byID.SetFrom(number*len(k.workers)+i, &k.workers[i].values, number)
		}
	}
	k.workers = nil
	var firsts []uint32
	k.ranks, firsts = rank(&byID)
	k.sorted.Take(&byID, firsts)
}

// rank returns the rank of each row that has a value, and a row of each rank.
func rank(values *decimal.Vector) (ranks, firsts []uint32) {
	var rows []uint32
	var keys []uint64 // in the order of the values, as far as floats tell them apart
	for row := range values.Len() {
		if values.IsEmpty(row) {
			continue
		}
		var key uint64
		if values.Form == decimal.Narrow {
			key = uint64(values.Ints[row]) ^ 1<<63
		} else if key = math.Float64bits(values.Float64(row)) ^ 1<<63; key < 1<<63 {
			key ^= 1<<63 - 1 // the more negative, the greater the bits
		}
		rows, keys = append(rows, uint32(row)), append(keys, key)
	}
	cube.SortByKey(keys, rows)
	exactly := func(a, b uint32) int { return 0 }
	if values.Form == decimal.Wide {
		exactly = func(a, b uint32) int { return values.Decimals[a].Cmp(values.Decimals[b]) }
	}
	ranks = make([]uint32, values.Len())
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && keys[end] == keys[start] {
			end++
		}
		slices.SortFunc(rows[start:end], exactly)
		for i, row := range rows[start:end] {
			if i == 0 || exactly(firsts[len(firsts)-1], row) != 0 {
				firsts = append(firsts, row)
			}
			ranks[row] = uint32(len(firsts) - 1)
		}
	}
	return ranks, firsts
}

// percentiles is the trailing key that gives a state per percentile.
func (k *ranking) percentiles(percents []decimal.Decimal) *cube.Trailing {
	kinds := slices.Repeat([]cube.State{&cube.Numbers{Op: cube.Max}}, len(percents)) // any would do: they are only copied
	return &cube.Trailing{Size: k.sorted.Len(), Kinds: kinds, Reduce: func(into []cube.State, runs *cube.Runs) error {
		counts := runs.States[0].(*cube.Numbers).Values.Ints
		for cell := range len(runs.Starts) - 1 {
			start, end := runs.Starts[cell], runs.Starts[cell+1]
			for i := 0; i < len(percents) && start < end; i++ {
				if err := k.interpolate(&into[i].(*cube.Numbers).Values, cell, runs.IDs[start:end], counts[start:end], percents[i]); err != nil {
					return err
				}
			}
		}
		return nil
	}}
}

// interpolate stores the percentile of values that have these ranks, each so many times.
func (k *ranking) interpolate(into *decimal.Vector, cell int, ranks []uint32, counts []int64, percent decimal.Decimal) error {
	total := int64(0)
	for _, count := range counts {
		total += count
	}
	position, err := decimal.New(total-1, 2).Mul(percent)
	whole, _ := position.Round(0)
	if whole.Cmp(position) > 0 {
		whole, _ = whole.Sub(decimal.New(1, 0))
	}
	share, _ := position.Sub(whole)
	skip, _ := whole.Scaled(0)
	at := 0
	for ; skip >= counts[at]; at++ {
		skip -= counts[at]
	}
	if share.Sign() == 0 || skip+1 < counts[at] {
		into.SetFrom(cell, &k.sorted, int(ranks[at]))
		return err
	}
	below, above := int(ranks[at]), int(ranks[at+1])
	if k.sorted.Form == decimal.Float {
		into.SetFloat(cell, k.sorted.Floats[below]+(k.sorted.Floats[above]-k.sorted.Floats[below])*share.Float64())
		return err
	}
	gap, gapErr := k.sorted.Decimal(above).Sub(k.sorted.Decimal(below))
	part, partErr := gap.Mul(share.Trim(0))
	value, sumErr := part.Add(k.sorted.Decimal(below))
	into.Set(cell, value.Trim(k.sorted.Scale))
	return cmp.Or(err, gapErr, partErr, sumErr)
}
