// Package combine makes sources of other sources: [Concat] stacks several, and
// [Unpivot] turns the columns of a wide one into rows.
package combine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/relay"
	"github.com/marrow-olap/marrow/internal/sourcekit"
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
		return parts[0]
	}
	c := &concat{}
	for _, part := range parts {
		if nested, ok := part.(*concat); ok {
			c.parts = append(c.parts, nested.parts...)
		} else {
			c.parts = append(c.parts, part)
		}
	}
	return c
}

type concat struct{ parts []source.Source }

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
			key := text.Fold(text.Clean(name))
			if part, seen := firstIn[key]; !seen || part == i {
				all, firstIn[key] = append(all, name), i
			}
		}
	}
	return all, nil
}

func (c *concat) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	workers, shares, currencies := max(1, request.Workers), c.shares(), sourcekit.WatchCurrencies(ctx)
	isLarge := func(i int) bool { return shares[i]*float64(4*workers) > 1 && !isSerial(c.parts[i]) }
	batons := make([]relay.Baton, workers)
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
			p, src := part{from + i, shares[from+i], worker}, c.parts[from+i]
			return p.scan(relay.Offer(currencies.ForPart(ctx, p.number), src, batons[worker:]), src, each, visit)
		})
		from += count
	}
	return currencies.Check(err)
}

// Floats returns the columns that hold floats in every part.
func (c *concat) Floats(ctx context.Context) (common map[string]int, err error) {
	for i, part := range c.parts {
		floats, err := sourcekit.Floats(ctx, part)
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

// shares returns how much of the whole each part is.
func (c *concat) shares() []float64 {
	shares := make([]float64, len(c.parts))
	var total, known float64
	for i, part := range c.parts {
		if shares[i] = float64(sizeOf(part)); shares[i] > 0 {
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

func sizeOf(src source.Source) int64 {
	if sized, ok := src.(interface{ Size() int64 }); ok {
		return sized.Size()
	}
	return 0
}

func isSerial(src source.Source) bool {
	serial, ok := src.(interface{ Serial() bool })
	return ok && serial.Serial()
}

// A part is one of the sources, and how it fits into the scan of them all.
type part struct {
	number      int
	share       float64
	firstWorker int
}

func (p part) scan(ctx context.Context, src source.Source, request source.Request, visit source.Visit) error {
	if progress := request.Progress; progress != nil {
		request.Progress = func(share float64) { progress(share * p.share) }
	}
	if skip := request.Skip; skip != nil {
		request.Skip = func(err *source.Error) {
			err.Place.Part = p.number
			skip(err)
		}
	}
	err := src.Scan(ctx, request, func(worker int, batch source.Batch) error {
		return visit(p.firstWorker+worker, partBatch{batch, p.number})
	})
	if placed, ok := errors.AsType[*source.Error](err); ok {
		placed.Place.Part = p.number
	}
	return err
}

type partBatch struct {
	source.Batch
	number int
}

func (b partBatch) Place(row int) source.Place {
	place := b.Batch.Place(row)
	place.Part = b.number
	return place
}

// Sift and Faults pass on what only some batches offer.

func (b partBatch) Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	sifter, ok := b.Batch.(interface {
		Sift(int, func(*source.Dict) []bool, []uint64) bool
	})
	return ok && sifter.Sift(need, accept, mask)
}

func (b partBatch) Faults(rows source.Rows) []source.Fault {
	if faulty, ok := b.Batch.(interface {
		Faults(source.Rows) []source.Fault
	}); ok {
		return faulty.Faults(rows)
	}
	return nil
}
