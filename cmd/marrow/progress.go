package main

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A progress draws a bar once the work has taken a second.
type progress struct {
	// done is the share of the facts that is read, in steps.
	done atomic.Int64
	// hide returns once the bar is gone for good.
	hide func()
}

const (
	progressSteps = 1 << 40
	progressDelay = time.Second
	progressFrame = 100 * time.Millisecond
)

// showProgress returns what to tell of the work, or nil if nobody is looking.
func (c *console) showProgress() func(share float64) {
	if c.quiet || !c.stderrIsTerminal {
		return nil
	}
	p, stop := &progress{}, make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { p.draw(c.stderr, stop) })
	p.hide = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
	c.progress = p
	return func(share float64) { p.done.Add(int64(share * progressSteps)) }
}

func (c *console) hideProgress() {
	if c.progress != nil {
		c.progress.hide()
	}
}

func (p *progress) draw(w io.Writer, stop <-chan struct{}) {
	select {
	case <-stop:
		return
	case <-time.After(progressDelay):
	}
	const percent = 100
	// The bar stays short of its end, where the library would stop drawing it.
	bar := progressbar.NewOptions(percent, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	defer bar.Clear() //nolint:errcheck // a terminal that fails has no bar to clear
	for frames := time.Tick(progressFrame); ; {
		read := min(int(p.done.Load()*percent/progressSteps), percent-1)
		if read < percent-1 {
			bar.Describe("reading")
		} else {
			bar.Describe("rolling up")
		}
		_ = bar.Set(read)
		select {
		case <-stop:
			return
		case <-frames:
		}
	}
}
