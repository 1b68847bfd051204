// Package ability declares all that a source may offer beyond [source.Source].
//
//	Folder    adds facts up by itself             a server, a join
//	Expecter  reads once for several scans        the joins of one cache
//	Sifter    filters codes that are still packed batches of Parquet and of memory
//	Speller   gives texts without a dictionary    batches of CSV and Parquet
//	Worder    gives ids of 64 bits as integers    batches of Parquet
//	Identifier has numbered a column's values     batches of joins
//	Sampled   puts off working out its notation   batches of CSV
//	Sized     tells its bytes                     files
//	Serial    has little use for more workers     compressed files, workbooks
//	Reuser    goes on with another's dictionaries CSV, Parquet
//	Keeper    keeps members from query to query   memory
//	Joiner    hands out the facts that it joins   joins
//	Floater   names its columns of floats         Parquet, servers, memory
//	Tracer    says where its columns come from    joins, unpivots, servers
//
// Each has a function that works on any source, and does the plain thing where the
// ability is missing. A wrapper that hides one makes a query slower, but never
// changes its result. What does change a result is in package source.
package ability

import (
	"context"

	"github.com/marrow-olap/marrow/source"
)

// A Folder is a source that can add facts up by itself, as a database or a join
// can, and so deliver far fewer rows. Partial is always formula.Aggregate, whose
// package is built on this one; formula.Folder is the name to use.
type Folder[Partial any] interface {
	source.Source

	// Fold is like Scan, but a row of a batch stands for any number of facts that
	// agree in all the request's needs. After those needs come the partials, as
	// numbers: partial i is need len(request.Needs)+i. A value that cannot be read
	// is a fault in the row that stands for its fact. A sum that no one number holds
	// may come in further rows, which stand for no facts.
	//
	// Each partial is a sum, a count, a minimum or a maximum, and the first counts
	// the facts. Before it visits anything, Fold may decline with
	// [errors.ErrUnsupported], and is then scanned.
	Fold(ctx context.Context, request source.Request, partials []Partial, visit source.Visit) error

	// Explain describes, for people, how Fold would go about it.
	Explain(ctx context.Context, request source.Request, partials []Partial) (string, error)
}

// An Expecter shares its reading with other sources, and reads less often if it
// hears of all the folds and scans before the first.
type Expecter[Partial any] interface {
	Expect(ctx context.Context, request source.Request, partials []Partial)
}

// Expect announces a fold or scan. Any error is left for that to meet.
func Expect[Partial any](ctx context.Context, src source.Source, request source.Request, partials []Partial) {
	if expecter, ok := src.(Expecter[Partial]); ok {
		expecter.Expect(ctx, request, partials)
	}
}

// A Sifter is a batch that can filter a column of text without unpacking it.
type Sifter interface {
	// Sift clears the bit in mask of each row whose code is not accepted. Or it
	// declines, and leaves the mask as it is. With a nil mask, it only shows accept
	// a dictionary that has all the rows' texts.
	Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool
}

// Sift is [Sifter.Sift] for any batch.
func Sift(batch source.Batch, need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	sifter, ok := batch.(Sifter)
	return ok && sifter.Sift(need, accept, mask)
}

// A Sampled batch takes a pass over a sample to work out its notation, and can spare
// that for whoever may never need it.
type Sampled interface {
	// Missing returns [source.Notation.Missing], which no sample has a say in.
	Missing() []string
	// Defer returns the same for all the batches of one file.
	Defer() *Deferred
}

// A Deferred notation can still be asked for after the scan. It is never nil.
type Deferred struct{ Notation func() *source.Notation }

// Settled returns a notation that is known already as a [Deferred].
func Settled(notation *source.Notation) *Deferred {
	if notation == nil {
		notation = &source.Notation{}
	}
	return &Deferred{func() *source.Notation { return notation }}
}

// Defer is [Sampled.Defer] for any batch.
func Defer(batch source.Batch) *Deferred {
	if sampled, ok := batch.(Sampled); ok {
		return sampled.Defer()
	}
	return Settled(batch.Notation())
}

// Missing is [Sampled.Missing] for any batch.
func Missing(batch source.Batch) []string {
	if sampled, ok := batch.(Sampled); ok {
		return sampled.Missing()
	}
	if notation := batch.Notation(); notation != nil {
		return notation.Missing
	}
	return nil
}

// A Sized source tells its bytes, by which a list of files shares out its workers.
type Sized interface{ Size() int64 }

// Size returns the bytes of a source, or 0 if they are not known.
func Size(src source.Source) int64 {
	if sized, ok := src.(Sized); ok {
		return sized.Size()
	}
	return 0
}

// A Serial source may have little use for several workers.
type Serial interface{ Serial() bool }

// IsSerial reports whether a source is best read beside others, on one worker.
func IsSerial(src source.Source) bool {
	serial, ok := src.(Serial)
	return ok && serial.Serial()
}

// A WorkerCache is what the reader of one file leaves for that of the next, on the
// same worker: its dictionaries and buffers. Without it, all that is worked out per
// distinct value would be worked out again, which for small files is most of the work.
type WorkerCache struct{ Held any }

// A Reuser can go on with what the source before it left in the caches.
type Reuser interface {
	// ScanReusing is Scan, given a cache for each worker.
	ScanReusing(ctx context.Context, request source.Request, caches []WorkerCache, visit source.Visit) error
}

// NewCaches returns an empty cache for each worker of a request.
func NewCaches(request source.Request) []WorkerCache {
	return make([]WorkerCache, max(1, request.Workers))
}

// ScanReusing is [Reuser.ScanReusing] for any source.
func ScanReusing(ctx context.Context, src source.Source, request source.Request, caches []WorkerCache, visit source.Visit) error {
	if reuser, ok := src.(Reuser); ok {
		return reuser.ScanReusing(ctx, request, caches, visit)
	}
	return src.Scan(ctx, request, visit)
}

// A Floater names its columns that hold binary floats. A copy of the source keeps
// those as floats. It keeps any other column as text, where 0.1 reads back as exact.
type Floater interface {
	// Floats gives each such column its bits (32 or 64), or else [Computed].
	Floats(ctx context.Context) (map[string]int, error)
}

// Computed stands in [Floats] for numbers that may turn out to be exact, and whose
// texts then have no trailing zeros. Those of Computed+n keep at least n places.
const Computed = 128

// Places returns how many places the texts of a column in [Floats] have at least.
func Places(bits int) int { return max(0, bits-Computed) }

// Floats is [Floater.Floats] for any source.
func Floats(ctx context.Context, src source.Source) (map[string]int, error) {
	if floater, ok := src.(Floater); ok {
		return floater.Floats(ctx)
	}
	return nil, nil
}

// A Joiner adds the columns of other tables to some facts.
type Joiner interface{ Joined() Joined }

// Joined is the facts of a [Joiner].
type Joined struct {
	Facts source.Source
	// Prefix is what the joiner puts before the names of their columns.
	Prefix string
	// Repeats says that a fact may come several times.
	Repeats bool
}

// JoinedOf is [Joiner.Joined] for any source.
func JoinedOf(src source.Source) Joined {
	if joiner, ok := src.(Joiner); ok {
		return joiner.Joined()
	}
	return Joined{Facts: src}
}
