package job

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"os"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/parquet"
)

// keyPlaces is enough for chances of one in ten billion, and lets a sum of a billion keys fit 64 bits.
const keyPlaces = 10

// spareRecordKeys refuses to replace a file that has the column of keys, as a command that is run again would.
func spareRecordKeys(ctx context.Context, path, column string) error {
	// Reading from a pipe would wait for ever.
	if info, _ := os.Stat(path); column == "" || info == nil || !info.Mode().IsRegular() {
		return nil
	}
	columns, _ := parquet.New(path, parquet.Options{}).Columns(ctx, nil) // a file that cannot be read has no keys to lose
	if _, missing := source.Find(columns, column); missing == nil {
		return fmt.Errorf("%s has record keys in %s already, and new ones would give its cells a second noise; if nothing was published from them, delete the file first", path, text.Quote(column))
	}
	return nil
}

// withRecordKeys is a source with a last column of random keys, which differ on each scan.
type withRecordKeys struct {
	facts  source.Source
	column string
}

func (s *withRecordKeys) Columns(ctx context.Context, likely []string) ([]string, error) {
	columns, err := s.facts.Columns(ctx, likely)
	if _, missing := source.Find(columns, s.column); err == nil && missing == nil {
		return nil, fmt.Errorf("the facts have a column %s already; keep those record keys, since a second noise would help to undo the first", text.Quote(s.column))
	}
	return append(slices.Clip(columns), s.column), err
}

// Floats has a copy take the keys as numbers, which are exact and keep their places.
func (s *withRecordKeys) Floats(ctx context.Context) (map[string]int, error) {
	floats, err := ability.Floats(ctx, s.facts)
	all := map[string]int{s.column: ability.Computed + keyPlaces}
	maps.Copy(all, floats)
	return all, err
}

func (s *withRecordKeys) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	keyNeed := slices.IndexFunc(request.Needs, func(need source.Need) bool { return need.Column == s.column })
	if keyNeed < 0 {
		return s.facts.Scan(ctx, request, visit)
	}
	inner := sourcekit.WithNeeds(request, slices.Clone(request.Needs))
	inner.Needs[keyNeed].Optional = true // it keeps the other needs in their places
	return s.facts.Scan(ctx, inner, func(worker int, batch source.Batch) error {
		return visit(worker, &keyedBatch{batch, keyNeed, drawKeys(batch.Len())})
	})
}

// drawKeys uses a cipher that the system's random source seeds, so no key tells of another.
func drawKeys(count int) *decimal.Vector {
	var seed [32]byte
	_, _ = rand.Read(seed[:]) // it never fails
	random := mathrand.New(mathrand.NewChaCha8(seed))
	keys := &decimal.Vector{Scale: keyPlaces, Ints: make([]int64, count)}
	for i := range keys.Ints {
		keys.Ints[i] = random.Int64N(1e10)
	}
	return keys
}

// A keyedBatch has the keys as a column of numbers.
type keyedBatch struct {
	source.Batch
	need int
	keys *decimal.Vector
}

func (b *keyedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	if need != b.need {
		return b.Batch.Numbers(need, rows)
	}
	picked := b.keys
	if rows != nil {
		picked = &decimal.Vector{}
		picked.Take(b.keys, rows)
	}
	return source.Numbers{Vector: picked}
}
