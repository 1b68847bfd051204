package input

import (
	"context"
	"os"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit"
)

// An Opener opens one path again and again. A pipe cannot start over, so it
// stays open from a look at its start until it is read.
type Opener struct {
	Path    string
	Options Options

	lock sync.Mutex
	kept *File
	used bool
}

// Open returns the file at its start.
func (o *Opener) Open(ctx context.Context) (*File, error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if f := o.kept; f != nil {
		o.kept, f.pipe.ctx = nil, ctx
		return f, nil
	}
	if o.used {
		return nil, sourcekit.ErrReadOnce
	}
	f, err := Open(ctx, o.Path, o.Options)
	o.used = err == nil && f.pipe != nil
	return f, err
}

// Return takes the place of Close for a file that was only peeked at.
func (o *Opener) Return(f *File) {
	if f.pipe == nil {
		f.Close()
		return
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	o.kept = f
}

// Size returns how many bytes the file has as stored, or 0 if that is not known.
func (o *Opener) Size() int64 {
	info, err := os.Stat(o.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Serial reports whether the file goes through a decoder, which sets the pace.
func (o *Opener) Serial() bool { return compression(o.Path) != "" || o.Options.Encoding != "" }
