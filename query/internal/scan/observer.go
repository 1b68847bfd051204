package scan

import (
	"context"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// An Observer watches a scan, on all its workers, and changes nothing in it.
type Observer interface {
	// Begin may add needs to the request of a scan that goes row by row.
	Begin(ctx context.Context, request *source.Request)
	// Batch comes before a batch is fed, and Fed after each feed has folded it.
	Batch(c *pass.Cursor)
	Fed(c *pass.Cursor, fed Fed)
}

// Fed is the facts of one batch that a feed has folded.
type Fed struct {
	Feed *Feed
	Rows source.Rows
	// IDs has, for each of the encoders, the id of each row's member.
	Encoders []*members.Encoder
	IDs      [][]uint32

	pass   *pass.Pass
	values measure.Cache
}

// Values returns what each row has brought to one of the inputs of the feed's folds.
func (f Fed) Values(in *measure.Input) *decimal.Vector { return &f.values[in.Reader(f.pass)].Values }
