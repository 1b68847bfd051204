package scan

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// Picked is the facts of one batch that count in a feed's tables.
type Picked struct {
	Batch source.Batch
	Rows  []uint32
	// IDs has, for each dimension that judged them, the id of each row's member.
	IDs map[*members.Dimension][]uint32

	marks map[pass.Key][]uint32
}

// ID returns the id of one of the picked rows, for a dimension, its partners, or a key from [Plan.Mark].
func (p Picked) ID(k pass.Key, i int) uint32 {
	if d, ok := k.(*members.Dimension); ok {
		return p.IDs[d][i]
	}
	return p.marks[k][i]
}

// Revisit reads a feed's facts a second time, in their order. The plan must be
// ByRow. Extend may add needs to the request.
func (s *Scan) Revisit(ctx context.Context, feed *Feed, extend func(*source.Request) error, visit func(Picked) error) error {
	f := s.feeders[slices.Index(s.feeds, feed)]
	request := s.request()
	request.Workers, request.Progress = 1, nil
	request.Tested, request.Monthly = nil, nil
	request.LeftOut = nil
	if err := extend(&request); err != nil {
		return err
	}
	return s.Facts.Scan(ctx, request, func(worker int, batch source.Batch) error {
		c, w := s.begin(worker, batch), &f.workers[worker]
		rows := f.pick(c)
		for e, encoder := range f.encoders { // the deferred totals are known by now
			ids, known := w.ids[e], encoder.Known()
			rows = w.without(rows, func(i int) bool { return encoder.HoldsTotals() && known.IsInner(ids[i]) })
		}
		picked := Picked{Batch: batch, Rows: rows, IDs: map[*members.Dimension][]uint32{}}
		if rows == nil {
			picked.Rows = cube.Sequence(batch.Len())
		}
		for e, encoder := range f.encoders {
			picked.IDs[encoder.Dimension] = w.ids[e]
		}
		picked.marks = map[pass.Key][]uint32{}
		for _, set := range f.marks {
			picked.marks[set], _ = set.Selector(s.Pass).Read(c, rows)
		}
		for k, reader := range s.keys {
			if _, isPartner := k.(*members.PartnerKey); isPartner {
				picked.marks[k], _ = reader.Read(c, rows)
			}
		}
		return visit(picked)
	})
}
