package parallel

import "context"

// A Worker does one task after another, and hands each one's output on.
type Worker[T any] interface {
	// Do runs while other workers do other tasks.
	Do(task T) error
	// Flush runs after Do, alone, and in the order of the tasks.
	Flush() error
}

// InOrder runs the tasks that produce submits, and returns the first error in
// their order. It makes workers as it needs them, never two at once.
func InOrder[T any](ctx context.Context, workers int, newWorker func() Worker[T], produce func(submit func(T) error) error) error {
	type turn struct {
		task        T
		after, done chan struct{}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	turns := make(chan turn, workers)
	var group crew
	work := func(worker Worker[T]) {
		for turn := range turns {
			err := ctx.Err()
			if err == nil {
				err = group.try(func() error { return worker.Do(turn.task) })
			}
			<-turn.after
			if err == nil && ctx.Err() == nil {
				err = group.try(worker.Flush)
			}
			if err != nil {
				fail(err)
			}
			close(turn.done)
		}
	}

	if workers > 1 {
		workers += 2 // so that no core idles while workers wait for their turn
	}
	last := make(chan struct{})
	close(last)
	submit := func(task T) error {
		if workers > 0 {
			workers--
			worker := newWorker()
			group.Go(func() { work(worker) })
		}
		next := turn{task, last, make(chan struct{})}
		turns <- next
		last = next.done
		return context.Cause(ctx)
	}
	err := group.try(func() error { return produce(submit) })
	close(turns)
	group.finish()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
