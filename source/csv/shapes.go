package csv

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/source"
)

// shapes remembers how a file's notation read numbers such as ($1,200.50). Another
// field that differs only in its digits has the same sign and scale.
type shapes struct {
	table    dictionary.Table
	readings []reading // by id in the table
	shape    []byte
}

type reading struct{ sign, scale int }

// take works out a field's shape, and joins its digits if they are all that counts.
func (s *shapes) take(field []byte) (digits int64, ok bool) {
	s.shape = append(s.shape[:0], field...)
	shape, count := s.shape, 0
	for i, c := range shape {
		if c-'0' <= 9 {
			digits, count = digits*10+int64(c-'0'), count+1
			// A leading zero stays, since 0,125 cannot be grouped thousands.
			shape[i] = '0' + byte(min(digits, 1))
		} else if c|0x20 == 'e' {
			return 0, false
		}
	}
	return digits, count <= plainDigits
}

func (s *shapes) read(field []byte) (digits int64, scale int, ok bool) {
	if digits, ok = s.take(field); !ok {
		return 0, 0, false
	}
	id, ok := s.table.Find(s.shape)
	if !ok {
		return 0, 0, false
	}
	return digits * int64(s.readings[id].sign), s.readings[id].scale, true
}

// learn takes what the notation made of a field.
func (s *shapes) learn(field []byte, figure source.Figure) {
	if _, ok := s.take(field); !ok || figure.Empty {
		return
	}
	if _, isNew := s.table.Add(s.shape); isNew {
		s.readings = append(s.readings, reading{figure.Exact.Sign(), figure.Exact.Scale()})
	}
}
