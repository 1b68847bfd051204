package parquet

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/source"
)

// A mixture is a column of a converted file whose rows are written in several notations. A
// marker column, which no reader sees, has the number of each row's.
type mixture struct {
	converted.Mixed
	marker column
	// chunk is the marker's place among the file's columns.
	chunk int
}

// takeMarkers hides the last columns, which are those of the mixtures.
func (l *layout) takeMarkers(all []converted.Mixed) (ok bool) {
	own := len(l.columns) - len(all)
	if own < 0 {
		return false
	}
	for i, mixed := range all {
		marker := l.columns[own+i]
		at := slices.IndexFunc(l.columns[:own], func(c column) bool { return c.name == mixed.Column })
		if at < 0 || marker.problem != nil || marker.meaning != isSigned {
			return false
		}
		l.mixtures = append(l.mixtures, mixture{mixed, marker, own + i})
	}
	l.columns = l.columns[:own]
	return true
}

// markerIndex stands for a mixture's marker in [scan.used]. It is its own inverse.
func markerIndex(mixture int) int { return -2 - mixture }

// mixtureOf returns -1 for a column that is none.
func (l *layout) mixtureOf(column string) int {
	return slices.IndexFunc(l.mixtures, func(m mixture) bool { return m.Column == column })
}

// An unmixer gives a text of a mixture a code for each notation that it occurs in.
type unmixer struct {
	marker *cursor
	// variants has each notation of the mixture.
	variants []func() *source.Notation
	dict     source.Dict
	known    map[[2]uint32]uint32

	codes, numbers []uint32
}

func newUnmixer(marker *cursor, c *column, variants []*stretch) *unmixer {
	u := &unmixer{marker: marker, known: map[[2]uint32]uint32{}}
	for _, variant := range variants {
		notation := variant.notation
		if c.printsPoint() {
			notation = sourcekit.WithPoint(notation)
		}
		u.variants = append(u.variants, notation)
	}
	u.dict.SetNotation(u.variants[0])
	return u
}

// variantsOf returns the number of each row's notation.
func (u *unmixer) variantsOf(rows source.Rows) []uint32 {
	p := u.marker.pick(rows)
	u.numbers = sized(u.numbers, len(p.indices))
	clear(u.numbers)
	for i := range u.numbers {
		raw := u.marker.raw(p, i)
		if len(raw) == 0 || uint64(signed(raw)) >= uint64(len(u.variants)) {
			u.marker.fail(damaged("a row has a notation that the note does not list"))
			break
		}
		u.numbers[i] = uint32(signed(raw))
	}
	return u.numbers
}

func (u *unmixer) unmix(texts source.Texts, rows source.Rows) source.Texts {
	u.codes = sized(u.codes, len(texts.Codes))
	for i, variant := range u.variantsOf(rows) {
		entry := [2]uint32{texts.Codes[i], variant}
		code, seen := u.known[entry]
		if !seen {
			code = u.add(texts.Dict, texts.Codes[i], variant)
			u.known[entry] = code
		}
		u.codes[i] = code
	}
	return source.Texts{Codes: u.codes, Dict: &u.dict}
}

func (u *unmixer) add(from *source.Dict, code, variant uint32) uint32 {
	u.dict.SetNotation(u.variants[variant])
	if fault := from.Fault(code); fault != nil {
		return u.dict.AddFault(from.Text(code), fault)
	}
	return u.dict.Add(from.Text(code))
}
