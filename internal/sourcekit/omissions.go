package sourcekit

import (
	"maps"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/source"
)

// Omit tells a request's reader that rows were left out, if it cares.
func Omit(request source.Request, reason string, rows int64) {
	if request.LeftOut != nil && rows > 0 {
		request.LeftOut(source.Omission{Reason: reason, Rows: rows})
	}
}

// Omissions adds up what [source.Request.LeftOut] hears. The zero value is ready to use.
type Omissions struct {
	lock sync.Mutex
	rows map[string]int64 // by reason
}

// Note may be called from any worker.
func (o *Omissions) Note(omission source.Omission) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.rows == nil {
		o.rows = map[string]int64{}
	}
	o.rows[omission.Reason] += omission.Rows
}

// List has an entry for each reason, in an order that does not depend on the workers.
func (o *Omissions) List() (all []source.Omission) {
	for _, reason := range slices.Sorted(maps.Keys(o.rows)) {
		all = append(all, source.Omission{Reason: reason, Rows: o.rows[reason]})
	}
	return all
}
