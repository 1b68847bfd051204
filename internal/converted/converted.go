// Package converted says what a copy of a source must keep, in memory or as
// Parquet, for a job to read it as it would the original.
package converted

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// Key names the note, in a Parquet file's metadata, that lists its stretches.
const Key = "marrow.converted"

// A Stretch is the rows that came from files of one kind. It starts a row group.
type Stretch struct {
	// From counts the rows before it.
	From int64
	source.Notation
	// Footers says that a row may start with a word such as "Total".
	Footers bool
}

// Of describes the batch's file. The batch must have rows.
func Of(batch source.Batch) Stretch {
	s := Stretch{Footers: batch.Lead(0) != nil}
	if notation := batch.Notation(); notation != nil {
		s.Notation = *notation
	}
	return s
}

// Continues reports whether s is of the same kind as the stretch before.
func (s Stretch) Continues(before Stretch) bool {
	return s.Mark == before.Mark && s.Order == before.Order && s.Footers == before.Footers && slices.Equal(s.Missing, before.Missing)
}

// Format gives the note.
func Format(stretches []Stretch) (string, error) {
	note, err := json.Marshal(stretches)
	return string(note), err
}

// Parse reads a note.
func Parse(note string) (stretches []Stretch, err error) {
	err = json.Unmarshal([]byte(note), &stretches)
	for _, s := range stretches {
		if s.Mark > source.UnknownMark || s.Order > source.MonthFirst {
			return nil, errors.New("there is no such notation")
		}
	}
	return stretches, err
}

// Needs returns what a copy must read: the columns named, or else all of them.
// Binary floats are read as numbers and have their bits, and the rest is text.
func Needs(ctx context.Context, src source.Source, names []string) (needs []source.Need, floatBits []int, err error) {
	all, err := src.Columns(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	floats, err := source.Floats(ctx, src)
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		// Several columns without a name are a spreadsheet's margin.
		if _, err := source.Find(all, ""); err != nil {
			all = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == "" })
		}
		names = all
	}
	for _, name := range names {
		at, err := source.Find(all, name)
		if err != nil {
			return nil, nil, err
		}
		// Of several files, some may lack the column.
		need := source.Need{Column: all[at], Optional: true}
		if floats[need.Column] > 0 {
			need.Kind = source.Number
		}
		if !slices.Contains(needs, need) {
			needs, floatBits = append(needs, need), append(floatBits, floats[need.Column])
		}
	}
	return needs, floatBits, nil
}
