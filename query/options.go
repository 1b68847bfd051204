package query

import "github.com/marrow-olap/marrow/source"

// DefaultMaxCells is the most rows that a table may have, unless [Options] says otherwise.
const DefaultMaxCells = 2_000_000_000

// Options tune a run. The zero value suits most. None of them changes a result.
type Options struct {
	// Threads defaults to one per core.
	Threads int
	// Strategy is "auto" (the default), "prune", "sweep" or "push".
	Strategy string
	// Memory is the budget in bytes, past which cells go to temporary files. The
	// default is half of what the machine or its control group allows.
	Memory int64
	// MaxCells defaults to [DefaultMaxCells].
	MaxCells int64
	// Progress, if set, hears from any worker that so much more of the facts is
	// read. The shares add up to 1.
	Progress func(share float64)
	// Problem, if set, is told of each bad fact, one call at a time, and the run
	// goes on without it. So the results are good for nothing but finding problems.
	Problem func(*source.Error)
}
