// Package converted says what a copy of a source must keep, in memory or as
// Parquet, for a job to read it as it would the original.
package converted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Key names the note in a Parquet file's metadata.
const Key = "marrow.converted"

// A Note is what a Parquet file says about its origin.
type Note struct {
	Stretches []Stretch
	// Places has the decimal columns whose texts drop trailing zeros, down to so many places.
	Places map[string]int `json:",omitempty"`
	// Headings has each column's texts in a header of several rows.
	Headings map[string][]string `json:",omitempty"`
	// Mixed has an entry for each of the file's last columns, which are no part of its table.
	Mixed []Mixed `json:",omitempty"`
}

// Mixed is a column whose rows are written in several notations, as when facts are
// joined to a German and an American file. A further column has each row's place in the list.
type Mixed struct {
	Column    string
	Notations []source.Notation
}

// An envelope holds a note from version 2 on. A reader of version 1, which is the note
// alone, would misread mixed columns. In an envelope it finds no stretch, and refuses the file.
type envelope struct {
	Version int
	Note    *Note
}

// A Stretch is the rows that came from files of one kind. It starts a row group.
type Stretch struct {
	// From counts the rows before it.
	From int64
	source.Notation
	// Footers says that a row may start with a word such as "Total".
	Footers bool
	// Columns has the notations of those that came from elsewhere, such as a joined table.
	Columns map[string]source.Notation `json:",omitempty"`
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
	same := func(a, b source.Notation) bool { return sourcekit.SameNotation(&a, &b) }
	return same(s.Notation, before.Notation) && s.Footers == before.Footers && maps.EqualFunc(s.Columns, before.Columns, same)
}

// Format gives the note as text.
func (n Note) Format() (string, error) {
	var content any = n
	if len(n.Mixed) > 0 {
		content = envelope{Version: 2, Note: &n}
	}
	text, err := json.Marshal(content)
	return string(text), err
}

// Parse reads a note.
func Parse(text string) (n Note, err error) {
	outer := envelope{Note: &n}
	if err := json.Unmarshal([]byte(text), &outer); err != nil {
		return n, err
	}
	switch outer.Version {
	case 0:
		err = json.Unmarshal([]byte(text), &n)
	case 2:
	default:
		err = errors.New("there is no such version")
	}
	return n, cmp.Or(err, n.check())
}

func (n Note) check() error {
	if len(n.Stretches) == 0 || n.Stretches[0].From != 0 {
		return errors.New("the first rows have no notation")
	}
	var all []source.Notation
	for _, s := range n.Stretches {
		all = append(slices.AppendSeq(all, maps.Values(s.Columns)), s.Notation)
	}
	for _, mixed := range n.Mixed {
		if len(mixed.Notations) == 0 {
			return errors.New("a column has no notation")
		}
		all = append(all, mixed.Notations...)
	}
	for _, notation := range all {
		if notation.Mark > source.UnknownMark || notation.Order > source.MonthFirst {
			return errors.New("there is no such notation")
		}
	}
	return nil
}

// Needs returns what a copy must read: the columns named, or else all of them.
// Those that [ability.Floats] lists are read as numbers, and the rest as text.
func Needs(ctx context.Context, src source.Source, names []string) (needs []source.Need, floatBits []int, err error) {
	all, err := sourcekit.NotNil(src).Columns(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	floats, err := ability.Floats(ctx, src)
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		names = all
	}
	index, taken := text.NameIndex{Headings: all}, make([]bool, len(all))
	for _, name := range names {
		at, fitting := index.Find(name)
		if fitting != 1 && name == "" {
			continue // several columns without a name are a spreadsheet's margin
		}
		if fitting != 1 {
			_, err := source.Find(all, name)
			return nil, nil, err
		}
		// Of several files, some may lack the column.
		need := source.Need{Column: all[at], Optional: true}
		if floats[need.Column] > 0 {
			need.Kind = source.Number
		}
		if !taken[at] {
			taken[at] = true
			needs, floatBits = append(needs, need), append(floatBits, floats[need.Column])
		}
	}
	return needs, floatBits, nil
}
