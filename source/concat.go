package source

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/parallel"
	"github.com/marrow-olap/marrow/internal/relay"
	"github.com/marrow-olap/marrow/internal/text"
)

// Concat returns the source that reads several as one, in order. Each of them
// must have the columns that a scan needs.
//
// A part that is a good share of the whole gets all the workers, while smaller
// ones are read side by side. Parts count as equal, unless they tell their bytes
// by a method Size() int64. One that has little use for several workers, such as
// a compressed file, says so by a method Serial() bool.
func Concat(parts ...Source) Source {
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

type concat struct{ parts []Source }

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

func (c *concat) Scan(ctx context.Context, request Request, visit Visit) error {
	workers, shares, currencies := max(1, request.Workers), c.shares(), WatchCurrencies(ctx)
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
			return p.scan(relay.Offer(currencies.forPart(ctx, p.number), src, batons[worker:]), src, each, visit)
		})
		from += count
	}
	return currencies.Check(err)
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

func sizeOf(src Source) int64 {
	if sized, ok := src.(interface{ Size() int64 }); ok {
		return sized.Size()
	}
	return 0
}

func isSerial(src Source) bool {
	serial, ok := src.(interface{ Serial() bool })
	return ok && serial.Serial()
}

// A part is one of the sources, and how it fits into the scan of them all.
type part struct {
	number      int
	share       float64
	firstWorker int
}

func (p part) scan(ctx context.Context, src Source, request Request, visit Visit) error {
	if progress := request.Progress; progress != nil {
		request.Progress = func(share float64) { progress(share * p.share) }
	}
	if skip := request.Skip; skip != nil {
		request.Skip = func(err *Error) {
			err.Place.Part = p.number
			skip(err)
		}
	}
	err := src.Scan(ctx, request, func(worker int, batch Batch) error {
		return visit(p.firstWorker+worker, partBatch{batch, p.number})
	})
	if placed, ok := errors.AsType[*Error](err); ok {
		placed.Place.Part = p.number
	}
	return err
}

type partBatch struct {
	Batch
	number int
}

func (b partBatch) Place(row int) Place {
	place := b.Batch.Place(row)
	place.Part = b.number
	return place
}

// Sift and Faults pass on what only some batches offer.

func (b partBatch) Sift(need int, accept func(*Dict) []bool, mask []uint64) bool {
	sifter, ok := b.Batch.(interface {
		Sift(int, func(*Dict) []bool, []uint64) bool
	})
	return ok && sifter.Sift(need, accept, mask)
}

func (b partBatch) Faults(rows Rows) []Fault {
	if faulty, ok := b.Batch.(interface{ Faults(Rows) []Fault }); ok {
		return faulty.Faults(rows)
	}
	return nil
}
