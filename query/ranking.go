package query

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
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
	keys    dictionary.List
}

func (s *scan) ranking(aggregate formula.Aggregate) (*ranking, error) {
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
	had := w.numbers.Len()
	ids = w.keys.AddTo(&w.numbers)
	w.values.Resize(w.numbers.Len())
	for row, number := range ids {
		if int(number) >= had {
			w.values.SetFrom(int(number), values, row)
		}
		if ids[row] = number*uint32(len(k.workers)) + uint32(r.worker); values.IsEmpty(row) {
			ids[row], omits = cube.Omitted, true
		}
	}
	return ids, omits
}

// pack writes each value as bytes. Equal values may differ there, but no others agree.
func (w *rankingWorker) pack(values *decimal.Vector) {
	order := binary.LittleEndian
	for row := range values.Len() {
		switch key := w.keys.Open(); values.Form {
		case decimal.Narrow:
			w.keys.Close(order.AppendUint32(order.AppendUint64(key, uint64(values.Ints[row])), uint32(values.Scale)))
		case decimal.Wide:
			high, low := values.Decimals[row].Words()
			w.keys.Close(order.AppendUint32(order.AppendUint64(order.AppendUint64(key, low), uint64(high)), uint32(values.Decimals[row].Scale())))
		case decimal.Float:
			w.keys.Close(order.AppendUint64(key, math.Float64bits(values.Floats[row])))
		}
	}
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
		if rows = append(rows, uint32(row)); values.Form == decimal.Narrow {
			keys = append(keys, uint64(values.Ints[row])^1<<63)
		} else {
			keys = append(keys, radix.FloatKey(values.Float64(row)))
		}
	}
	exactly := func(a, b uint32) int {
		if values.Form != decimal.Wide {
			return 0
		}
		return values.Decimals[a].Cmp(values.Decimals[b])
	}
	radix.SortThen(keys, rows, func(_ []uint64, near []uint32) { slices.SortFunc(near, exactly) })
	ranks = make([]uint32, values.Len())
	for i, row := range rows {
		if i == 0 || keys[i] != keys[i-1] || exactly(rows[i-1], row) != 0 {
			firsts = append(firsts, row)
		}
		ranks[row] = uint32(len(firsts) - 1)
	}
	return ranks, firsts
}

// percentiles is the trailing key that gives a state per percentile.
func (k *ranking) percentiles(percents []decimal.Decimal) *roll.Trailing {
	kinds := slices.Repeat([]cube.State{&state.Numbers{Op: state.Max}}, len(percents)) // any would do: they are only copied
	return &roll.Trailing{Size: k.sorted.Len(), Kinds: kinds, Reduce: func(into []cube.State, runs *roll.Runs) error {
		counts := runs.States[0].(*state.Numbers).Values.Ints
		for cell := range len(runs.Starts) - 1 {
			start, end := runs.Starts[cell], runs.Starts[cell+1]
			for i := 0; i < len(percents) && start < end; i++ {
				if err := k.interpolate(&into[i].(*state.Numbers).Values, cell, runs.IDs[start:end], counts[start:end], percents[i]); err != nil {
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
