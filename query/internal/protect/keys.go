package protect

import (
	"errors"
	"math"
	"strings"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/source"
)

// A contributor is the key that tells respondents apart.
type contributor struct {
	column string
	// identity is nil if each fact is a respondent of its own.
	identity *measure.Identity
	// watched says that two spellings of an id are an error.
	watched bool
}

func newContributor(facts *scan.Plan, column, letterCase string) *contributor {
	if strings.ReplaceAll(column, " ", "") == EachRow {
		facts.ByRow = true
		return &contributor{column: column}
	}
	identity := facts.Inputs.Identity(formula.Aggregate{Func: formula.Distinct, Value: formula.Column(column)})
	identity.KeepsTexts = true
	if letterCase == foldCase {
		identity.Respell = appendPlainID
	}
	return &contributor{column, identity, letterCase == ""}
}

func (k *contributor) Columns() []string { return []string{k.column} }

func (k *contributor) Start(p *pass.Pass) (pass.KeyReader, error) {
	if k.identity == nil {
		return k.rowNumbers(p), nil
	}
	ids, err := k.identity.Start(p)
	reader := namedContributors{KeyReader: ids, column: k.column, identity: k.identity, pass: p}
	if k.watched {
		reader.sightings = k.sightings(p)
	}
	return reader, err
}

// size is above every id that a pass has given.
func (k *contributor) size(p *pass.Pass) int {
	if k.identity == nil {
		return int(k.rowNumbers(p).given.Load())
	}
	return k.identity.Size(p)
}

// namedContributors refuses the facts that name none.
type namedContributors struct {
	pass.KeyReader
	column    string
	identity  *measure.Identity
	pass      *pass.Pass
	sightings []sightings // by worker; nil unless spellings are watched
}

func (r namedContributors) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	ids, omits := r.KeyReader.Read(c, rows)
	for i := 0; omits && i < len(ids); i++ {
		if ids[i] == cube.Omitted {
			err := &source.ValueError{Column: r.column, Problem: "names no contributor, and under confidentiality every fact needs one"}
			c.RefuseValues(rows, source.Fault{Row: i, Err: err})
		}
	}
	if r.sightings != nil && len(ids) > 0 {
		r.sightings[c.Worker].note(ids, r.identity.FirstText(r.pass), func(i int) source.Place { return c.Batch.Place(sourcekit.RowAt(rows, i)) })
	}
	return ids, omits
}

// rowNumbers numbers the facts as they come.
type rowNumbers struct {
	given atomic.Int64
	ids   [][]uint32 // by worker
}

func (k *contributor) rowNumbers(p *pass.Pass) *rowNumbers {
	return pass.Working(p, k, func() *rowNumbers { return &rowNumbers{ids: make([][]uint32, p.Workers())} })
}

func (r *rowNumbers) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	ids := mem.Sized(r.ids[c.Worker], c.Size(rows))
	end := r.given.Add(int64(len(ids)))
	if end > math.MaxInt32 && len(ids) > 0 {
		c.RefuseValues(rows, source.Fault{Err: errors.New("the facts are too many to be a contributor each; the limit is about two billion")})
	}
	for i := range ids {
		ids[i] = uint32(end-int64(len(ids)-i)) & math.MaxInt32
	}
	r.ids[c.Worker] = ids
	return ids, false
}

func (r *rowNumbers) Finish() {}

// A condition is the key that is 1 for the facts that meet an aggregate's where, and else 0.
type condition struct{ counter *measure.Input }

func (k *condition) Columns() []string { return k.counter.Where.Columns() }

func (k *condition) Start(p *pass.Pass) (pass.KeyReader, error) {
	return &conditionReader{k.counter.Reader(p), make([][]uint32, p.Workers())}, nil
}

type conditionReader struct {
	counter *measure.Reader
	ids     [][]uint32 // by worker
}

func (r *conditionReader) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	ids := r.ids[c.Worker][:0]
	for _, count := range r.counter.Counts(c, rows) {
		ids = append(ids, uint32(count))
	}
	r.ids[c.Worker] = ids
	return ids, false
}

func (r *conditionReader) Finish() {}
