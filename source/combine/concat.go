// Package combine makes sources of other sources. [Concat] stacks several, [Unpivot]
// turns the columns of a wide one into rows, and [Unique] leaves out repeated rows.
// [Fill] and [Outline] spell out what a table's layout only implies.
package combine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Concat returns the source that reads several as one, in order. Each of them
// must have the columns that a scan needs.
//
// A part that is a good share of the whole gets all the workers, while smaller
// ones are read side by side. Parts count as equal, unless they tell their bytes
// by a method Size() int64. One that has little use for several workers, such as
// a compressed file, says so by a method Serial() bool.
func Concat(parts ...source.Source) source.Source {
	if len(parts) == 1 {
		return sourcekit.NotNil(parts[0])
	}
	c := &concat{}
	for _, part := range parts {
		if nested, ok := part.(*concat); ok {
			c.parts = append(c.parts, nested.parts...)
		} else {
			c.parts = append(c.parts, sourcekit.NotNil(part))
		}
	}
	c.sizes = sync.OnceValue(func() (sizes []int64) {
		for _, part := range c.parts {
			sizes = append(sizes, ability.Size(part))
		}
		return sizes
	})
	return c
}

type concat struct {
	parts []source.Source
	// sizes has the bytes of each part, or 0. They only share out work, so one look will do.
	sizes func() []int64
}

// Size implements [ability.Sized]. It is not known if that of any part is not.
func (c *concat) Size() (total int64) {
	for _, size := range c.sizes() {
		if size == 0 {
			return 0
		}
		total += size
	}
	return total
}

// Columns returns the names that any part has.
func (c *concat) Columns(ctx context.Context, likely []string) ([]string, error) {
	lists := make([][]string, len(c.parts))
	err := parallel.Each(ctx, 0, len(c.parts), func(_, i int) (err error) {
		lists[i], err = c.parts[i].Columns(ctx, likely)
		return err
	})
	if err != nil {
		return nil, err
	}
	var all []string
	firstIn := map[string]int{}
	for i, names := range lists {
		if i > 0 && slices.Equal(names, lists[i-1]) {
			continue
		}
		for _, name := range names {
			key := text.Caseless(text.Squeeze(name))
			if part, seen := firstIn[key]; !seen || part == i {
				all, firstIn[key] = append(all, name), i
			}
		}
	}
	return all, nil
}

// Origins implements [ability.Tracer]. A column is unpivoted or denied if it is in any
// part. It is a look-up's only if it is in all, or some would lack the key.
func (c *concat) Origins(ctx context.Context, likely []string) ability.Origins {
	all, fromLookUp := ability.Origins{}, map[string]int{}
	for i, part := range c.parts {
		for column, origin := range ability.OriginsOf(ctx, part, likely) {
			known := all[column]
			if i == 0 {
				known = origin
			}
			known.Unpivoted = known.Unpivoted || origin.Unpivoted
			known.From = slices.Concat(all[column].From, origin.From)
			known.Denied = known.Denied || origin.Denied
			all[column] = known
			fromLookUp[column] += mem.Bit(slices.Equal(known.Key, origin.Key))
		}
	}
	for column, origin := range all {
		if fromLookUp[column] < len(c.parts) {
			all[column] = ability.Origin{Unpivoted: origin.Unpivoted, From: origin.From, Denied: origin.Denied}
		}
	}
	return all
}

func (c *concat) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	workers := max(1, request.Workers)
	shares := c.shares()
	currencies := sourcekit.WatchCurrencies(request)
	request.Currency = currencies.Note
	isLarge := func(i int) bool { return shares[i]*float64(4*workers) > 1 && !ability.IsSerial(c.parts[i]) }
	caches := ability.NewCaches(request)
	var err error
	for from := 0; from < len(c.parts) && err == nil; {
		count := 1
		for from+count < len(c.parts) && !isLarge(from) && !isLarge(from+count) {
			count++
		}
		each := request
		if count > 1 {
			each.Workers, each.Memory = 1, (request.Memory+int64(workers)-1)/int64(workers)
		}
		err = parallel.Each(ctx, workers, count, func(worker, i int) error {
			p := part{source: c.parts[from+i], position: position{from + i, len(c.parts)}, share: shares[from+i], firstWorker: worker}
			return p.scan(ctx, each, caches[worker:], visit)
		})
		from += count
	}
	return currencies.Check(err)
}

// Floats returns the columns that hold floats in every part.
func (c *concat) Floats(ctx context.Context) (common map[string]int, err error) {
	for i, part := range c.parts {
		floats, err := ability.Floats(ctx, part)
		if err != nil || len(floats) == 0 {
			return nil, err
		}
		if i == 0 {
			common = maps.Clone(floats)
		}
		for name, bits := range common {
			if common[name] = max(bits, floats[name]); floats[name] == 0 {
				delete(common, name)
			}
		}
	}
	return common, nil
}

// Headings implements [sheet.Stacked].
func (c *concat) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	all := sheet.Headings{}
	for _, part := range c.parts {
		headings, err := sheet.HeadingsOf(ctx, part, likely)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, headings)
	}
	return all, nil
}

// Top implements [sheet.Previewer], for the first part.
func (c *concat) Top(ctx context.Context) (sheet.Top, error) {
	if len(c.parts) == 0 {
		return sheet.Top{}, nil
	}
	return sheet.TopOf(ctx, c.parts[0])
}

// shares returns how much of the whole each part is.
func (c *concat) shares() []float64 {
	shares := make([]float64, len(c.parts))
	var total, known float64
	for i, size := range c.sizes() {
		shares[i] = float64(size)
		if size > 0 {
			total, known = total+shares[i], known+1
		}
	}
	for i := range shares {
		if shares[i] > 0 {
			shares[i] *= known / total
		} else {
			shares[i] = 1
		}
		shares[i] /= float64(len(shares))
	}
	return shares
}

// A part is one of the sources, and how it fits into the scan of them all.
type part struct {
	source      source.Source
	position    position
	share       float64
	firstWorker int
}

// A position is a part's number among so many.
type position struct{ number, count int }

// partRange is shared out among the parts, and each share among the parts within. So the
// sheets of two workbooks all differ in their [source.Place.Part], and are in order.
const partRange = 1 << 22

// place turns a place within the part into one within the whole.
func (p position) place(within source.Place) source.Place {
	within.Part = int((int64(p.number)*partRange + int64(within.Part)) / int64(p.count))
	return within
}

func (p part) scan(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	if progress := request.Progress; progress != nil {
		request.Progress = func(share float64) { progress(share * p.share) }
	}
	if skip := request.Skip; skip != nil {
		request.Skip = func(err *source.Error) {
			err.Place = p.position.place(err.Place)
			skip(err)
		}
	}
	tell := request.Currency
	request.Currency = func(sign source.Sign) {
		sign.Place = p.position.place(sign.Place)
		tell(sign)
	}
	var visitors sync.Map // errors whose places came from a partBatch, and so are within the whole already
	err := ability.ScanReusing(ctx, p.source, request, caches, func(worker int, batch source.Batch) error {
		err := visit(p.firstWorker+worker, partBatch{batch, p.position})
		if placed, ok := errors.AsType[*source.Error](err); ok {
			visitors.Store(placed, true)
		}
		return err
	})
	if placed, ok := errors.AsType[*source.Error](err); ok {
		if _, isVisitors := visitors.Load(placed); !isVisitors {
			placed.Place = p.position.place(placed.Place)
		}
	}
	return err
}

type partBatch struct {
	source.Batch
	position position
}

func (b partBatch) Place(row int) source.Place { return b.position.place(b.Batch.Place(row)) }

func (b partBatch) Missing() []string        { return ability.Missing(b.Batch) }
func (b partBatch) Defer() *ability.Deferred { return ability.Defer(b.Batch) }

func (b partBatch) Faults(rows source.Rows) []source.Fault { return source.RowFaults(b.Batch, rows) }

func (b partBatch) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	return ability.Spell(b.Batch, need, rows)
}

func (b partBatch) Words(need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	return ability.Words(b.Batch, need, rows)
}

func (b partBatch) Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	return ability.Sift(b.Batch, need, accept, mask)
}
