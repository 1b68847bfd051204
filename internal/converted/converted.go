// Package converted is the note that a Parquet file carries about the files it
// was made from, so that its text reads as theirs did.
package converted

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// Key names the note among a file's metadata.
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
