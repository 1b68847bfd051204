package sourcekit

import "errors"

// ErrReadOnce refuses a second scan of a pipe.
var ErrReadOnce = errors.New("this can be read only once, but is needed again; save it as a file")
