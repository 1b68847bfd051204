package input

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/source"
)

const (
	// Slack is the capacity beyond its length that a chunk has, to be read or overwritten.
	Slack = 128
	// defaultChunk leaves room in a core's own cache for what is made of the chunk.
	defaultChunk = 256 << 10
	largestChunk = 64 << 20
	// headroom is where a chunk takes the unfinished row of the one before.
	headroom = 4 << 10
)

// Chunking says how to work through a file. Each worker reads a chunk, waits for
// its turn to Cut it, and then goes on to Use it alongside the others.
type Chunking struct {
	Workers int
	// Size is how many bytes are read at a time, or 0 for the default.
	Size int
	// Cut sees the chunks one by one, in order, and returns how many bytes make
	// whole rows. The rest will start the next chunk. End is nil if there is one,
	// else io.EOF or the reason why the file cannot be read further.
	Cut func(worker int, chunk []byte, end error) int
	// Use follows Cut on the same worker.
	Use func(worker int) error
	// Progress, if set, hears of each further share of the file.
	Progress func(share float64)
}

// Chunks works through the rest of the file. It returns the error of the earliest
// chunk that has one, unless the file has changed, which may have caused that.
func (f *File) Chunks(ctx context.Context, c Chunking) error {
	if c.Size = min(c.Size, largestChunk); c.Size <= 0 {
		c.Size = defaultChunk
	}
	count := math.MaxInt
	if f.plain != nil {
		c.Size = int(min(int64(c.Size), max(1, f.size-f.offset)))
		count = max(1, int((f.size-f.offset+int64(c.Size)-1)/int64(c.Size)))
	} else if f.end != nil && len(f.head) < c.Size {
		c.Size, count = len(f.head)+1, 1
	}
	feed := &feeder{Chunking: c, file: f, head: f.head, buffers: make([][]byte, max(1, c.Workers))}
	feed.turned.L = &feed.lock
	defer context.AfterFunc(ctx, feed.stop)()
	err := parallel.Each(ctx, len(feed.buffers), count, feed.work)
	for _, buffer := range feed.buffers {
		if buffer != nil {
			spare.Put(&buffer)
		}
	}
	if f.version.Changed() {
		return &source.Error{Place: source.Place{File: f.name}, Err: ErrChanged}
	}
	if errors.Is(err, errStopped) {
		return ctx.Err()
	}
	return err
}

var errStopped = errors.New("no more chunks")

// spare holds the buffers of files that are done, for the next of many small ones.
var spare = sync.Pool{New: func() any { return new([]byte) }}

type feeder struct {
	Chunking
	file    *File
	buffers [][]byte // by worker

	lock    sync.Mutex
	turned  sync.Cond
	turn    int
	stopped bool

	// These belong to the worker whose turn it is.
	head     []byte
	leftover []byte
	reported float64
}

func (f *feeder) work(worker, number int) error {
	if f.buffers[worker] == nil {
		size := headroom + f.Size + Slack
		f.buffers[worker] = slices.Grow((*spare.Get().(*[]byte))[:0], size)[:size]
	}
	buffer := f.buffers[worker]
	fresh := buffer[len(buffer)-Slack-f.Size:][:f.Size]
	var end error
	if f.file.plain != nil {
		fresh, end = f.readAt(fresh, number)
	}
	if !f.await(number) {
		return errStopped
	}
	share := f.takeTurn(worker, number, fresh, end)
	err := f.Use(worker)
	if f.Progress != nil && share > 0 {
		f.Progress(share)
	}
	return err
}

// takeTurn does the part of a chunk that goes in order, and returns its share of the file.
func (f *feeder) takeTurn(worker, number int, fresh []byte, end error) float64 {
	isLast := true // so that no worker is left waiting after a panic
	defer func() { f.pass(isLast) }()
	if f.file.plain == nil {
		fresh, end = f.readNext(fresh)
	}
	chunk := f.join(worker, fresh)
	f.leftover = append(f.leftover[:0], chunk[f.Cut(worker, chunk, end):]...)
	isLast = end != nil
	return f.advance(number, end)
}

func (f *feeder) readAt(into []byte, number int) ([]byte, error) {
	offset := f.file.offset + int64(number)*int64(f.Size)
	into = into[:min(int64(len(into)), f.file.size-offset)]
	if n, err := f.file.plain.ReadAt(into, offset); err != nil {
		return into[:n], explain(err)
	}
	if offset+int64(len(into)) == f.file.size {
		return into, io.EOF
	}
	return into, nil
}

func (f *feeder) readNext(into []byte) ([]byte, error) {
	n := copy(into, f.head)
	if f.head = f.head[n:]; n == len(into) {
		return into, nil
	}
	if f.file.end != nil {
		return into[:n], f.file.end
	}
	more, err := fill(f.file.stream, into[n:])
	return into[:n+more], err
}

// join puts what the previous chunk left in front of the fresh bytes.
func (f *feeder) join(worker int, fresh []byte) []byte {
	room := len(f.buffers[worker]) - Slack - f.Size
	if len(f.leftover) > room {
		room = 2 * len(f.leftover)
		f.buffers[worker] = make([]byte, room+f.Size+Slack)
		copy(f.buffers[worker][room:], fresh)
	}
	chunk := f.buffers[worker][room-len(f.leftover) : room+len(fresh)]
	copy(chunk, f.leftover)
	return chunk
}

// advance returns the share of the file that a chunk adds.
func (f *feeder) advance(number int, end error) float64 {
	before := f.reported
	switch {
	case f.file.size == 0:
	case end != nil:
		f.reported = 1
	case f.file.plain != nil:
		f.reported = float64(number+1) * float64(f.Size) / float64(f.file.size)
	default:
		f.reported = float64(f.file.consumed.Load()) / float64(f.file.size)
	}
	return f.reported - before
}

func (f *feeder) await(number int) bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	for f.turn != number && !f.stopped {
		f.turned.Wait()
	}
	return !f.stopped
}

func (f *feeder) pass(wasLast bool) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.turn++
	f.stopped = f.stopped || wasLast
	f.turned.Broadcast()
}

func (f *feeder) stop() { f.pass(true) }
