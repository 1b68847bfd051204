package parallel_test

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

func TestEachReturnsTheLowestFailure(t *testing.T) {
	for workers := 1; workers < 9; workers++ {
		err := parallel.Each(t.Context(), workers, 100, func(_, task int) error {
			for range 100 - task {
				runtime.Gosched()
			}
			if task >= 40 {
				return fmt.Errorf("task %d", task)
			}
			return nil
		})
		if err == nil || err.Error() != "task 40" {
			t.Errorf("%d workers: got %v", workers, err)
		}
	}
}

type echo struct {
	task    int
	flushed *[]int
}

func (e *echo) Do(task int) error {
	for range task % 7 * 5 {
		runtime.Gosched()
	}
	if e.task = task; task >= 50 {
		return fmt.Errorf("task %d", task)
	}
	return nil
}

func (e *echo) Flush() error {
	*e.flushed = append(*e.flushed, e.task)
	return nil
}

func TestInOrderFlushesUpToTheFirstFailure(t *testing.T) {
	for workers := 1; workers < 9; workers++ {
		var flushed []int
		err := parallel.InOrder(t.Context(), workers, func() parallel.Worker[int] { return &echo{flushed: &flushed} }, func(submit func(int) error) error {
			for task := 0; ; task++ {
				if err := submit(task); err != nil {
					return err
				}
			}
		})
		if err == nil || err.Error() != "task 50" || len(flushed) != 50 || !slices.IsSorted(flushed) {
			t.Errorf("%d workers: got %v after %v", workers, err, flushed)
		}
	}
}

func TestAPanicReachesTheCallerWithItsStack(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "boom\n") || strings.Count(got, "parallel_test.explode") != 1 {
			t.Errorf("recovered %s", got)
		}
	}()
	_ = parallel.Each(t.Context(), 4, 100, func(int, int) error { return parallel.Each(t.Context(), 4, 100, explode) })
}

func explode(int, int) error { panic("boom") }

// A quitter ends its goroutine at each task from some number on, in Do or in Flush.
type quitter struct {
	from, task int
	inFlush    bool
}

func (q *quitter) Do(task int) error {
	q.task = task
	return quitIf(!q.inFlush && task >= q.from)
}

func (q *quitter) Flush() error { return quitIf(q.inFlush && q.task >= q.from) }

func quitIf(now bool) error {
	if now {
		runtime.Goexit()
	}
	return nil
}

func TestAGoexitReachesTheCaller(t *testing.T) {
	inOrder := func(ctx context.Context, workers int, q quitter, inProducer bool) {
		_ = parallel.InOrder(ctx, workers, func() parallel.Worker[int] { return new(q) }, func(submit func(int) error) error {
			for task := range 100 {
				_ = submit(task)
			}
			return quitIf(inProducer)
		})
	}
	for name, run := range map[string]func(ctx context.Context, workers, from int){
		"Each": func(ctx context.Context, workers, from int) {
			_ = parallel.Each(ctx, workers, 100, func(_, task int) error { return quitIf(task == from) })
		},
		"Do": func(ctx context.Context, workers, from int) { inOrder(ctx, workers, quitter{from: from}, false) },
		"Flush": func(ctx context.Context, workers, from int) {
			inOrder(ctx, workers, quitter{from: from, inFlush: true}, false)
		},
		"produce": func(ctx context.Context, workers, _ int) { inOrder(ctx, workers, quitter{from: 100}, true) },
		"HandOver": func(ctx context.Context, _, _ int) {
			values := parallel.HandOver(ctx, func(context.Context, func(iter.Seq[int])) error { return quitIf(true) })
			values(func(int, error) bool { return true })
		},
	} {
		// The bubble fails the test if a goroutine waits for ever.
		synctest.Test(t, func(t *testing.T) {
			for i := range 12 {
				returned := make(chan bool, 1)
				go func() {
					defer close(returned)
					run(t.Context(), 1+i%4, 40*(i/4))
					returned <- true
				}()
				if <-returned {
					t.Errorf("%s: the caller went on", name)
				}
			}
		})
	}
}
