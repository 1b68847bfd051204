package parquet

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// A stretch is row groups whose text is written in one way. Only a file that was
// converted from several others has more than one.
type stretch struct {
	converted.Stretch
	// notation adds what the user says, and what the first rows prove.
	notation func() *source.Notation
	// numericMarks are those marks for a missing value that are numbers, as -999 is.
	numericMarks []float64
	// told is what the user says, and sampled lists the needs whose rows have a say.
	told    source.Notation
	sampled []int
	// own has, by name, the same rows of each column that has a notation of its own.
	own map[string]*stretch
	// variants has, by mixture, the rows in each of its notations. In such a stretch, variant says which.
	variants [][]*stretch
	variant  uint32
}

// readNote takes in what a converted file says about its origin.
func (l *layout) readNote() error {
	l.origins = []converted.Stretch{{Notation: source.Notation{Mark: source.UnknownMark}}}
	at := slices.IndexFunc(l.Notes, func(n note) bool { return n.Key == converted.Key })
	if at < 0 {
		return nil
	}
	origin, err := converted.Parse(l.Notes[at].Value)
	if err != nil || !l.takeMarkers(origin.Mixed) {
		return damaged("its note %s cannot be read", converted.Key)
	}
	l.origins = origin.Stretches
	l.headings = origin.Headings
	for i, c := range l.columns {
		places, trimmed := origin.Places[c.name]
		l.columns[i].trimmed, l.columns[i].places = trimmed, max(0, min(places, c.scale))
	}
	return nil
}

func (s *scan) newStretch(origin converted.Stretch) *stretch {
	st := s.stretchOf(origin, func(column string) bool {
		_, hasOwn := origin.Columns[column]
		return !hasOwn && s.mixtureOf(column) < 0
	})
	st.own = map[string]*stretch{}
	for name, notation := range origin.Columns {
		st.own[name] = s.stretchOf(converted.Stretch{From: origin.From, Notation: notation}, func(column string) bool { return column == name })
	}
	for _, m := range s.mixtures {
		var variants []*stretch
		for i, notation := range m.Notations {
			variants = append(variants, s.stretchOf(converted.Stretch{From: origin.From, Notation: notation}, func(column string) bool { return column == m.Column }))
			variants[i].variant = uint32(i)
		}
		st.variants = append(st.variants, variants)
	}
	return st
}

// stretchOf makes the stretch that covers some of the columns.
func (s *scan) stretchOf(origin converted.Stretch, covers func(column string) bool) *stretch {
	told := s.options.Spelling.Notation()
	told.Zone = cmp.Or(told.Zone, origin.Zone)
	told.Missing = append(told.Missing, origin.Missing...)
	told.Flags = told.Flags || origin.Flags
	st := &stretch{Stretch: origin, told: told}
	for i, need := range s.request.Needs {
		if index := s.used[s.slots[i]]; need.Kind != source.Text && index >= 0 && s.columns[index].meaning == isText && covers(s.columns[index].name) {
			st.sampled = append(st.sampled, i)
		}
	}
	for _, mark := range told.Missing {
		if number, err := strconv.ParseFloat(mark, 64); err == nil {
			st.numericMarks = append(st.numericMarks, number)
		}
	}
	st.notation = sync.OnceValue(func() *source.Notation {
		sample := s.sample(st)
		if told.Mark == source.UnknownMark {
			if told.Mark, _ = sample.Mark(); told.Mark == source.UnknownMark {
				told.Mark = origin.Mark
			}
		}
		told.Order = cmp.Or(told.Order, sample.Order(), origin.Order)
		return &told
	})
	return st
}

// isLike reports whether two stretches are sure to have the same notation.
func (st *stretch) isLike(other *stretch) bool {
	return len(st.sampled)+len(other.sampled)+len(st.own)+len(st.variants)+len(other.variants) == 0 && st.Continues(other.Stretch) && reflect.DeepEqual(st.told, other.told)
}

// hasNumericMarks reports whether any column may have a number that stands for no value.
func (st *stretch) hasNumericMarks() bool {
	for _, own := range st.own {
		if own.hasNumericMarks() {
			return true
		}
	}
	return len(st.numericMarks) > 0
}

// isMissing reports whether a typed number is written as a mark for no value.
func (st *stretch) isMissing(c *column, raw []byte) bool {
	return len(st.numericMarks) > 0 && slices.Contains(st.numericMarks, c.float(raw)) &&
		slices.Contains(st.notation().Missing, c.print(raw))
}

var errEnough = errors.New("the sample is large enough")

// sample has the first rows of the text columns that are read as numbers or
// dates. Only a file's first MiB is heard, as with other formats.
func (s *scan) sample(st *stretch) (sample sheet.Sample) {
	for i, need := range st.sampled {
		sample.Needs, sample.Columns = append(sample.Needs, s.request.Needs[need]), append(sample.Columns, i)
	}
	var rows [][]string
	if size := 0; len(st.sampled) > 0 {
		// Damage ends the sample early, and the scan itself reports it.
		_ = s.newBatch(s.stretchAt(st.From)).walk(context.Background(), new(s.groupAt(st.From)), func(b *batch) error {
			start := len(rows)
			rows = append(rows, make([][]string, b.rows)...)
			for _, need := range st.sampled {
				for i, text := range b.needs[need].sample(st.variant) {
					rows[start+i] = append(rows[start+i], text)
					size += 1 + len(text)
				}
			}
			if size >= sheet.SampleSize {
				return errEnough
			}
			return nil
		})
	}
	sample.Flags = st.told.Flags
	sample.Rows = slices.Values(rows)
	return sample
}

// sample returns the text of each row. In a mixture, the rows of other variants have none.
func (n *need) sample(variant uint32) []string {
	texts := n.readStored(nil)
	all := make([]string, len(texts.Codes))
	for i, code := range texts.Codes {
		all[i] = texts.Dict.Text(code)
	}
	if n.unmixer != nil {
		for i, own := range n.unmixer.variantsOf(nil) {
			if own != variant {
				all[i] = ""
			}
		}
	}
	return all
}
