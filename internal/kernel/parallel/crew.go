package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A crew is goroutines whose first panic goes on in the one that waits for them.
// Workers call the functions of the library's users, who could not otherwise
// recover from it.
type crew struct {
	sync.WaitGroup
	panicked atomic.Pointer[workerPanic]
}

// try makes an error of a panic, so that the work winds down as after any failure.
func (c *crew) try(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			caught, isPassedOn := value.(*workerPanic)
			if !isPassedOn {
				caught = &workerPanic{value, debug.Stack()}
			}
			c.panicked.CompareAndSwap(nil, caught)
			err = caught
		}
	}()
	return do()
}

// finish waits for all the goroutines, and then panics if one of them did.
func (c *crew) finish() {
	c.Wait()
	if caught := c.panicked.Load(); caught != nil {
		panic(caught)
	}
}

// A workerPanic keeps the stack on which a panic began.
type workerPanic struct {
	value any
	stack []byte
}

func (p *workerPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (p *workerPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}
