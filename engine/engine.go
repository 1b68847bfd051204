// Package engine makes sources of the tables on a database server or a cluster,
// and has the server add the facts up. Its subpackages each speak to one kind:
//
//	server, err := postgres.Open("postgres://db.example/shop")
//	defer server.Close()
//	facts, err := server.Source(engine.Table{Name: "sales"})
//
// Such a source is a query.Folder. Its fold is one statement, which groups by the
// plan's keys and returns counts, sums, minima and maxima.
//
// The results are those of the same rows in a file, because the server works only
// on plain values, on which it cannot disagree with marrow. A row with an odd
// value, such as "(1,200)", "12x" or a price without its quantity, is grouped by
// its inputs instead, and the code that reads files then works it out or reports it.
package engine

import (
	"context"
	"errors"

	"github.com/marrow-olap/marrow/source"
)

// A Table says which rows of a server to read. One of Name, Query and Paths is set.
type Table struct {
	// Name is that of a table or view, after its schema and a point if need be.
	Name string
	// Query is a SELECT in the server's own SQL.
	Query string
	// Paths are files that the server reads, in the Format "csv" or "parquet".
	Paths  []string
	Format string
	// Delimiter and Encoding are for CSV files. They may be left out.
	Delimiter rune
	Encoding  string
	// Spelling is for columns of text that are read as numbers or dates.
	Spelling source.Spelling
}

// A Server is a database or a cluster. It connects when it is first read.
type Server struct {
	driver  Driver
	dialect *Dialect
}

// NewServer returns the server that a driver speaks to.
func NewServer(driver Driver, dialect *Dialect) *Server { return &Server{driver, dialect} }

// Close lets go of the server. Its sources cannot be read afterwards.
func (s *Server) Close() { s.driver.Close() }

// Source returns one of the server's tables.
func (s *Server) Source(t Table) (source.Source, error) {
	given := 0
	for _, set := range []bool{t.Name != "", t.Query != "", len(t.Paths) > 0} {
		if set {
			given++
		}
	}
	switch _, readsFiles := s.driver.(FileDriver); {
	case readsFiles && given != 1:
		return nil, errors.New("a url needs just one of table, query and path")
	case !readsFiles && (given != 1 || len(t.Paths) > 0):
		return nil, errors.New("a url needs either a table or a query")
	}
	return &table{server: s, spec: t, extents: map[string]extent{}}, t.Spelling.Validate()
}

// A Driver runs statements on one server, for any number of goroutines. Its errors
// hold no password.
type Driver interface {
	// Describe returns the columns that a SELECT would give.
	Describe(ctx context.Context, statement string) ([]Column, error)
	// Query runs a SELECT whose columns are all text, and streams its rows. A NULL
	// is empty, and fields are valid until row returns. If the context ends or row
	// fails, the server stops working on the statement.
	Query(ctx context.Context, statement string, row func(fields [][]byte) error) error
	Close()
}

// A FileDriver is a [Driver] whose server can read files too.
type FileDriver interface {
	// Files returns a SELECT of all that is in a table's Paths, and fills in
	// the Delimiter that it finds.
	Files(ctx context.Context, t *Table) (string, error)
}

// A Column is one of a table on a server.
type Column struct {
	Name string
	Type Type
	// Digits and Scale bound an Integer or a Decimal. Digits is 0 for a Decimal
	// whose values each have their own scale.
	Digits, Scale int
	// Cast, if set, names the server's type that the column must be cast to first.
	Cast string
	// Instant is set for a Timestamp with a zone.
	Instant bool
	// Denied is set if the server would refuse to read the column.
	Denied bool
}

// Type is what marrow makes of a server's type.
type Type uint8

// The types. Whatever is none of the others is read as Text.
const (
	Text Type = iota
	Integer
	Decimal
	Float32
	Float64
	Date
	Timestamp
	Boolean
)

func (t Type) isExact() bool { return t == Integer || t == Decimal }
func (t Type) isFloat() bool { return t == Float32 || t == Float64 }

func (t Type) bits() int {
	if t == Float32 {
		return 32
	}
	return 64
}
