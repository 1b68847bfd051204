package sourcekit

import (
	"context"
	"errors"

	"github.com/marrow-olap/marrow/source"
)

// ErrNilSource is the error for a source that is nil.
var ErrNilSource = errors.New("the source is nil")

// NotNil is for a wrapper that is made without an error. In place of nil it returns
// a source that fails with [ErrNilSource].
func NotNil(src source.Source) source.Source {
	if src == nil {
		return &nilSource{}
	}
	return src
}

type nilSource struct{}

func (*nilSource) Columns(context.Context, []string) ([]string, error)      { return nil, ErrNilSource }
func (*nilSource) Scan(context.Context, source.Request, source.Visit) error { return ErrNilSource }

// WithNeeds returns the request that a wrapper makes of its source. The hints are left
// behind, since they know needs by their index. All else is passed on.
func WithNeeds(request source.Request, needs []source.Need) source.Request {
	request.Needs = needs
	request.Wanted = nil
	request.Tested = nil
	request.Monthly = nil
	return request
}
