package query

import (
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/source"
)

// DefaultMaxCells is the most rows that a table may have, unless [Options] says otherwise.
const DefaultMaxCells = 2_000_000_000

// Options tune a run. The zero value suits most. None of them changes a result.
type Options struct {
	// Threads defaults to one per core.
	Threads int
	// Strategy defaults to [rollup.Auto].
	Strategy rollup.Strategy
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

func (o Options) withDefaults() Options {
	o.Threads = parallel.Workers(o.Threads)
	if o.Memory <= 0 {
		o.Memory = allowedMemory() / 2
	}
	if o.MaxCells <= 0 {
		o.MaxCells = DefaultMaxCells
	}
	return o
}

// allowedMemory is the least of the machine's memory and the limits of the
// process's control groups.
func allowedMemory() int64 {
	allowed := int64(memory.TotalMemory())
	if allowed == 0 {
		allowed = 4 << 30 // a system that does not say
	}
	groups, _ := os.ReadFile("/proc/self/cgroup") // there are none outside Linux
	for line := range strings.Lines(string(groups)) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		file, limited := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controllers]
		for ; limited; group, limited = path.Dir(group), len(group) > 1 {
			limit, _ := os.ReadFile(path.Join("/sys/fs/cgroup", controllers, group, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(limit)), 10, 64); err == nil {
				allowed = min(allowed, bytes)
			}
		}
	}
	return allowed
}
