package formula

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// NamesFile reports whether the formula calls file(). It may be nil.
func (n *Node) NamesFile() bool { return n.has(OpFile) }

// ReadsPlace reports whether the formula calls file() or sheet(). It may be nil.
func (n *Node) ReadsPlace() bool { return n.has(OpFile) || n.has(OpSheet) }

func (n *Node) has(op Op) bool {
	for part := range n.all() {
		if part.Op == op {
			return true
		}
	}
	return false
}

func errPlaceInMeasure(call string) error {
	return fmt.Errorf("%s can stand only in a source's columns and where; give the source columns: {origin: %[1]s}, and use that", call)
}

var errNoSheet = errors.New("sheet() is for workbooks, and this row is in none")

// FileName is what file() gives for a path: 2026-01 for tb/2026-01.csv.gz. Only the last
// extension goes, and that of a compression, so 31.12.2025.csv keeps its date.
func FileName(path string) string {
	name := filepath.Base(path)
	if ending := strings.ToLower(filepath.Ext(name)); ending == ".gz" || ending == ".zst" {
		name = name[:len(name)-len(ending)]
	}
	return text.Clean(strings.TrimSuffix(name, filepath.Ext(name)))
}

// placeName is file() or sheet().
type placeName struct {
	op     Op
	faults []source.Fault
	lexicon
}

func (p *placeName) texts(s *scope) (source.Texts, []source.Fault) {
	p.codes = sized(p.codes, s.count)
	p.faults = p.faults[:0]
	p.name(s, 0, s.count)
	return p.result(), p.faults
}

// name halves the rows until they are all of one file, as they nearly always are at once.
func (p *placeName) name(s *scope, from, to int) {
	if from == to {
		return
	}
	first, last := s.Place(from), s.Place(to-1)
	if first.File != last.File || first.Part != last.Part {
		p.name(s, from, (from+to)/2)
		p.name(s, (from+to)/2, to)
		return
	}
	name := text.Clean(first.Sheet)
	if p.op == OpFile {
		name = FileName(first.Path())
	}
	code := p.add(name)
	for row := from; row < to; row++ {
		p.codes[row] = code
		if p.op == OpSheet && first.Sheet == "" {
			p.faults = append(p.faults, source.Fault{Row: row, Err: errNoSheet})
		}
	}
}
