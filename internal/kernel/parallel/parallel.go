// Package parallel spreads numbered tasks over workers so that the outcome does
// not depend on how many there are. A panic or a [runtime.Goexit] in a task goes
// on in the caller.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

// Workers returns the number asked for, or one per core if that is not positive.
func Workers(asked int) int {
	if asked > 0 {
		return asked
	}
	return runtime.GOMAXPROCS(0)
}

// Each runs tasks 0 to count-1, starting them in order. After a failure it
// starts no more, and returns the error of the lowest task that failed.
func Each(ctx context.Context, workers, count int, do func(worker, task int) error) error {
	var (
		failure error
		lock    sync.Mutex
		next    int
		end     = count
		group   crew
	)
	// advance records how a worker's last task ended, and gives it another.
	advance := func(last int, err error) (task int, ok bool) {
		lock.Lock()
		defer lock.Unlock()
		if err != nil && last < end {
			end, failure = last, err
		}
		next++
		return next - 1, next <= end
	}
	work := func(worker int) {
		task, ok := advance(0, nil)
		run := func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(worker, task)
		}
		for ok {
			group.try(run, func(err error) { task, ok = advance(task, err) })
		}
	}
	defer group.finish()
	for worker := 1; worker < min(Workers(workers), count); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0) // so that a lone worker costs no goroutine
	group.Wait()
	return failure
}
