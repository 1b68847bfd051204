package sourcekit

import (
	"errors"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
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

// SameColumn reports whether two names may find one column. It ignores letter case, as
// sources do, and the name of a joined table where only one side has it: account is
// facts.account, which is not budget.account.
func SameColumn(a, b string) bool {
	a, b = text.Caseless(text.Clean(a)), text.Caseless(text.Clean(b))
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}
