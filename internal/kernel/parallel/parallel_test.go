package parallel_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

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
