package sheet

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// LongestNotes is how many bytes at the end of a table can be notes.
const LongestNotes = 1 << 20

// Summed says of each column whether a request adds it up.
func Summed(request source.Request, names []string) []bool {
	wanted := request.Summed
	if wanted == nil {
		for _, need := range request.Needs {
			if need.Kind == source.Number {
				wanted = append(wanted, need.Column)
			}
		}
	}
	summed := make([]bool, len(names))
	index := text.NameIndex{Headings: names}
	for _, name := range wanted {
		column, fitting := index.Find(name)
		if fitting != 1 { // it may be named as in a join
			column, fitting = index.Find(strings.TrimPrefix(name, "facts."))
		}
		if fitting == 1 {
			summed[column] = true
		}
	}
	return summed
}

// Notes tells the notes at the end of a table from its facts. They follow a [Break], and
// no [Fact] follows them.
type Notes struct {
	// first is the table's first column, past any margin.
	first int
	// guessing is for a copy that does not know which columns will be summed.
	guessing bool
}

// NewNotes returns nil if the table can have no notes: in a list of amounts, 5 after an
// empty row is a fact. Sample gives the first rows, and is seldom called.
func NewNotes(request source.Request, names []string, sample func() [][]string) *Notes {
	n := &Notes{guessing: request.Copy && request.Summed == nil}
	var rows [][]string
	if n.guessing || len(names) > 0 && names[0] == Unheaded(0) {
		rows = sample()
	}
	isMargin := func(column int) bool {
		return names[column] == Unheaded(column) && !inColumn(rows, column, func(cell string) bool { return cell != "" })
	}
	for n.first < len(names) && isMargin(n.first) {
		n.first++
	}
	summed := Summed(request, names)
	for column := n.first + 1; n.guessing && column < len(names); column++ {
		summed[column] = inColumn(rows, column, isNumber)
	}
	if slices.Index(summed[n.first:], true) <= 0 {
		return nil
	}
	return n
}

func inColumn(rows [][]string, column int, holds func(string) bool) bool {
	return slices.ContainsFunc(rows, func(cells []string) bool { return column < len(cells) && holds(strings.TrimSpace(cells[column])) })
}

func isNumber(cell string) bool {
	_, is := source.MarkOf(source.CutFlags(cell))
	return is && cell != ""
}

// A RowKind is what a row can be, near the end of a table.
type RowKind uint8

// The kinds of row.
const (
	Fact  RowKind = iota
	Break         // an empty row, or a rule such as _____
	Note          // nothing past the first field
)

// Kind judges a row by its cells.
func (n *Notes) Kind(cells []string) RowKind {
	kind := Break
	for column, cell := range cells {
		switch cell = strings.TrimSpace(cell); {
		case cell == "" || cell == "\x1a" || isRule(cell): // DOS ended files with Ctrl-Z
		case column > n.first || n.guessing && isNumber(cell):
			return Fact
		default:
			kind = Note
		}
	}
	return kind
}

func isRule(cell string) bool {
	return utf8.RuneCountInString(cell) >= 3 && strings.Trim(cell, "_-=*~–—─━═") == ""
}

// Tell reports the rows from the break on, which have been skipped.
func (n *Notes) Tell(request source.Request, file string, rows [][]string) {
	rows = slices.DeleteFunc(rows, func(cells []string) bool { return n.Kind(cells) == Break })
	if len(rows) > 0 {
		line, _, _ := strings.Cut(strings.TrimSpace(strings.Join(rows[0], " ")), "\n")
		sourcekit.Omit(request, "of notes at the end of "+file+", from "+text.Quote(strings.TrimSpace(line))+" on", int64(len(rows)))
	}
}
