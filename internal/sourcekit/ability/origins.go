package ability

import (
	"context"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// An Origin is what a query's guards must know of a column, before any row is read.
// A wrapper that hides it lifts those guards, and changes no number.
type Origin struct {
	// Unpivoted says that the column holds the cells of several others.
	Unpivoted bool
	// LookUp names the joined table that the column comes from, if each fact has at
	// most one row of it. Key then lists the columns that tell its rows apart.
	LookUp string
	Key    []string
	// From lists the columns that a formula works it out from, or by which it is looked up.
	From []string
	// Denied says that a server would refuse to read the column.
	Denied bool
}

// Origins has the columns of which there is something to say.
type Origins map[string]Origin

// Of finds a column as a source would, whatever its letter case.
func (o Origins) Of(column string) Origin { return o[originKey(column)] }

// Set notes a column's origin.
func (o Origins) Set(column string, origin Origin) { o[originKey(column)] = origin }

func originKey(column string) string { return text.Caseless(text.Clean(column)) }

// A Tracer knows where its columns come from.
type Tracer interface {
	// Origins takes the likely names that Columns does. Any error is left for a scan to meet.
	Origins(ctx context.Context, likely []string) Origins
}

// OriginsOf is [Tracer.Origins] for any source. The caller may change the result.
func OriginsOf(ctx context.Context, src source.Source, likely []string) Origins {
	if tracer, ok := src.(Tracer); ok {
		return tracer.Origins(ctx, likely)
	}
	return Origins{}
}
