package sourcekit

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// SameNotation reports whether two notations read every text alike. Neither may be nil.
func SameNotation(a, b *source.Notation) bool {
	return a == b || a.Mark == b.Mark && a.Order == b.Order && a.Zone == b.Zone && a.Flags == b.Flags && slices.Equal(a.Missing, b.Missing)
}

// BatchNotation is [source.Batch.Notation], but never nil.
func BatchNotation(batch source.Batch) *source.Notation {
	if notation := batch.Notation(); notation != nil {
		return notation
	}
	return &plainNotation
}

var plainNotation source.Notation

// NotationOf returns how an entry of one of the batch's dictionaries is written.
func NotationOf(batch source.Batch, dict *source.Dict, code uint32) *source.Notation {
	if own := dict.Notation(code); own != nil {
		return own
	}
	return BatchNotation(batch)
}

// IntegersToCopy is [source.Batch.Integers] for whoever keeps a column to be read in
// any way. It declines a column that has a notation of its own, which integers would lose.
func IntegersToCopy(batch source.Batch, need int) ([]int64, bool) {
	if batch.Texts(need, source.Rows{}).Dict.HasNotations() {
		return nil, false
	}
	return batch.Integers(need, nil)
}

// Readings is a [source.Memo] for work that depends on how an entry is written. A
// dictionary may outlive its file: in a list of files, the one entry 03/04/2024 can be
// in April for this batch and in March for the next.
type Readings[T any] struct {
	notations []*source.Notation
	memos     []source.Memo[T] // by notation
}

// Table returns the results by code. Each entry is read in its own notation, or
// else in the batch's.
func (r *Readings[T]) Table(batch source.Batch, dict *source.Dict, read func(code uint32, in *source.Notation) T) []T {
	if dict.Len() == 0 {
		return nil
	}
	return r.table(BatchNotation(batch), dict, read)
}

// Present says by code whether a text is neither empty nor a mark for no value, as
// whatever result makes of that.
func (r *Readings[T]) Present(batch source.Batch, dict *source.Dict, result func(code uint32, isPresent bool) T) []T {
	marks := &source.Notation{Missing: ability.Missing(batch)}
	return r.table(marks, dict, func(code uint32, in *source.Notation) T {
		value := dict.Text(code)
		if source.IsFlaggedMark(value, in.Missing) { // only then is the whole notation worth working out
			in = NotationOf(batch, dict, code)
		}
		return result(code, !in.IsMissing(value))
	})
}

func (r *Readings[T]) table(ofBatch *source.Notation, dict *source.Dict, read func(uint32, *source.Notation) T) []T {
	i := slices.IndexFunc(r.notations, func(n *source.Notation) bool { return SameNotation(n, ofBatch) })
	if i < 0 {
		i = len(r.notations)
		r.notations = append(r.notations, new(*ofBatch))
		r.memos = append(r.memos, source.Memo[T]{})
	}
	return r.memos[i].Table(dict, func(code uint32) T {
		if own := dict.Notation(code); own != nil {
			return read(code, own)
		}
		return read(code, r.notations[i])
	})
}

// Notations serves a dictionary that is filled from others. It numbers the distinct
// notations of their entries from 1, and gives 0 to nil, which means the batch's.
type Notations struct {
	list []*source.Notation
	// entered is the number of the notation that the dictionary was last told of.
	entered int
}

// Number returns the number of a notation.
func (s *Notations) Number(notation *source.Notation) int {
	if notation == nil {
		return 0
	}
	i := slices.IndexFunc(s.list, func(n *source.Notation) bool { return SameNotation(n, notation) })
	if i < 0 {
		i = len(s.list)
		s.list = append(s.list, notation)
	}
	return i + 1
}

// Tag extends the key of a text, so that it has another code in another notation.
func (s *Notations) Tag(key []byte, notation *source.Notation) []byte {
	const notInTexts = 0xfe
	if notation == nil {
		return key
	}
	return binary.AppendUvarint(append(key, notInTexts), uint64(s.Number(notation)))
}

// Enter readies the dictionary for an entry in that notation.
func (s *Notations) Enter(dict *source.Dict, notation *source.Notation) {
	if number := s.Number(notation); number != s.entered {
		s.entered = number
		dict.SetNotation(func() *source.Notation { return notation })
	}
}

// WithPoint returns the notation of typed numbers that are read as text. They print
// with a point, whatever the texts beside them have: under decimal: ",", the 1.25
// of a decimal column must still compare as 1.25.
func WithPoint(ofTexts func() *source.Notation) func() *source.Notation {
	return sync.OnceValue(func() *source.Notation {
		printed := *ofTexts()
		printed.Mark = source.Point
		return &printed
	})
}
