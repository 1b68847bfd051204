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
func InOrder[T any](ctx context.Context, workers int, newWorker func() Worker[T], produce func(submit func(T) error) error) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	q := &queue[T]{ctx: ctx, fail: fail, turns: make(chan turn[T], workers)}
	defer q.finish()

	if workers > 1 {
		workers += 2 // so that no core idles while workers wait for their turn
	}
	last := make(chan struct{})
	close(last)
	submit := func(task T) error {
		if workers > 0 {
			workers--
			worker := newWorker()
			q.Go(func() { q.work(worker) })
		}
		next := turn[T]{task, last, make(chan struct{})}
		q.turns <- next
		last = next.done
		return context.Cause(ctx)
	}
	q.try(func() error { return produce(submit) }, func(failure error) {
		err = failure
		close(q.turns)
	})
	q.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// A turn is a task that may be flushed once the one before it is done.
type turn[T any] struct {
	task        T
	after, done chan struct{}
}

// A queue is the turns of one call of [InOrder], and the crew that takes them.
type queue[T any] struct {
	crew
	ctx   context.Context
	fail  context.CancelCauseFunc
	turns chan turn[T]
}

func (q *queue[T]) work(worker Worker[T]) {
	// After a Goexit, this may be the only worker left to pass over the remaining turns.
	defer func() {
		for t := range q.turns {
			q.end(t, nil)
		}
	}()
	for t := range q.turns {
		q.try(func() error { return q.take(t, worker) }, func(err error) { q.end(t, err) })
	}
}

func (q *queue[T]) take(t turn[T], worker Worker[T]) error {
	if err := q.ctx.Err(); err != nil {
		return err
	}
	if err := worker.Do(t.task); err != nil {
		return err
	}
	<-t.after
	if err := q.ctx.Err(); err != nil {
		return err
	}
	return worker.Flush()
}

// end lets the next turn go on. A failure waits for its place, so that the first in order wins.
func (q *queue[T]) end(t turn[T], err error) {
	<-t.after
	if err != nil {
		q.fail(err)
	}
	close(t.done)
}
