package parallel

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A crew is goroutines whose first panic goes on in the one that waits for them,
// and so does a [runtime.Goexit]. Workers call the functions of the library's users,
// who could not otherwise recover from the one, or end a test by the other.
type crew struct {
	sync.WaitGroup
	panicked atomic.Pointer[workerPanic]
	exited   atomic.Bool
}

var errExited = errors.New("a task ended its goroutine")

// try calls do, and then ended with its error. A panic or a Goexit is an error too,
// so that the work winds down as after any failure. Nothing stops a Goexit, though:
// try then does not return, and only ended and what the caller has deferred still run.
func (c *crew) try(do func() error, ended func(error)) {
	var err error
	returned := false
	defer func() {
		if !returned {
			err = c.interrupted(recover())
		}
		ended(err)
	}()
	err = do()
	returned = true
}

// interrupted records the value of a panic, or nil for a Goexit.
func (c *crew) interrupted(value any) error {
	if value == nil {
		c.exited.Store(true)
		return errExited
	}
	caught, isPassedOn := value.(*workerPanic)
	if !isPassedOn {
		caught = &workerPanic{value, debug.Stack()}
	}
	c.panicked.CompareAndSwap(nil, caught)
	return caught
}

// finish waits for all the goroutines, and then panics or exits if one of them did.
// Defer it, since a task on the caller's own goroutine may exit too.
func (c *crew) finish() {
	c.Wait()
	if caught := c.panicked.Load(); caught != nil {
		panic(caught)
	}
	if c.exited.Load() {
		runtime.Goexit()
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
