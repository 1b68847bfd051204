package sourcekit

import (
	"errors"

	"github.com/marrow-olap/marrow/source"
)

// RowAt turns a position among the picked rows into a row of the batch.
func RowAt(rows source.Rows, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// Placed gives an error a place, unless it has one.
func Placed(at source.Place, err error) *source.Error {
	if has, ok := errors.AsType[*source.Error](err); ok {
		return has
	}
	return &source.Error{Place: at, Err: err}
}

// FirstFault returns the error of the first row whose text could not be read, or
// nil. The texts are those of all the batch's rows.
func FirstFault(batch source.Batch, texts source.Texts) error {
	if !texts.Dict.HasFaults() {
		return nil
	}
	for row, code := range texts.Codes {
		if err := texts.Dict.Fault(code); err != nil {
			return Placed(batch.Place(row), err)
		}
	}
	return nil
}
