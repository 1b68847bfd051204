package input

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
)

// A pipe is input from another program, which may keep a reader waiting for ever.
type pipe struct {
	ctx context.Context
	// reader is set, or else path is opened by the first read, which can wait too.
	reader io.Reader
	path   string
	buffer []byte
	// abandoned is set once a read was left behind. That read owns the fields above.
	abandoned error
}

var errReaderExited = errors.New("the reader ended its goroutine")

func (p *pipe) Read(dst []byte) (int, error) {
	if p.abandoned != nil {
		return 0, p.abandoned
	}
	var n int
	err := errReaderExited // unless the read returns
	done := make(chan struct{})
	go func() {
		defer close(done)
		n, err = p.read(len(dst))
	}()
	select {
	case <-done:
		return copy(dst, p.buffer[:n]), err
	case <-p.ctx.Done():
		p.abandoned = p.ctx.Err()
		go func() {
			<-done
			p.release()
		}()
		return 0, p.abandoned
	}
}

func (p *pipe) read(most int) (int, error) {
	if p.reader == nil {
		file, err := os.Open(p.path)
		if err != nil {
			return 0, err
		}
		p.reader = file
	}
	p.buffer = slices.Grow(p.buffer[:0], most)[:most]
	return p.reader.Read(p.buffer)
}

func (p *pipe) release() {
	if file, ok := p.reader.(*os.File); ok && p.path != "" {
		file.Close()
	}
}

func (p *pipe) Close() error {
	if p.abandoned == nil {
		p.release()
	}
	return nil
}
