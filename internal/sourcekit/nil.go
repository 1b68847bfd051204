package sourcekit

import (
	"reflect"

	"github.com/marrow-olap/marrow/source"
)

// IsNil reports whether there is no source, also where a nil pointer stands for
// one, as after memory.Load has failed.
func IsNil(src source.Source) bool {
	value := reflect.ValueOf(src)
	return src == nil || value.Kind() == reflect.Pointer && value.IsNil()
}
