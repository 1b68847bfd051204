// Package relay lets files that are read as one hand a worker's dictionaries on
// to each other. Else all that is worked out per distinct value would be worked
// out again for each file, which for small files is most of the work.
package relay

import "context"

// A Baton is what one file's reader leaves for the next on the same worker.
type Baton struct{ Held any }

type key struct{ reader any }

// Offer returns the context in which one reader finds batons, by worker. Whatever
// else it scans in that context does not find them.
func Offer(ctx context.Context, reader any, batons []Baton) context.Context {
	return context.WithValue(ctx, key{reader}, batons)
}

// Batons returns those offered to a reader, or else empty ones.
func Batons(ctx context.Context, reader any, workers int) []Baton {
	if batons, _ := ctx.Value(key{reader}).([]Baton); len(batons) >= workers {
		return batons[:workers]
	}
	return make([]Baton, workers)
}
