package join

import (
	"math"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/internal/dictionary"
	"github.com/marrow-olap/marrow/source"
)

// Every text becomes a key: an int64 that is equal where the texts are. An
// integer in its shortest spelling is its own key, and other texts are numbered
// from firstText.
const (
	// noKey is the empty text, which matches nothing.
	noKey = math.MinInt64
	// lostKey is a value that is not known, because of an error.
	lostKey   = noKey + 1
	firstText = 1_000_000_000_000_000_000
)

// A lexicon numbers the texts that are not integers.
type lexicon struct {
	lock  sync.Mutex
	texts dictionary.Table
	bytes []byte
}

// key must be called under the lock. Unless it may learn, a new text has no key.
func (l *lexicon) key(text string, learn bool) int64 {
	if text == "" {
		return noKey
	}
	if n, ok := shortestInteger(text); ok {
		return n
	}
	l.bytes = append(l.bytes[:0], text...)
	if learn {
		id, _ := l.texts.Add(l.bytes)
		return firstText + int64(id)
	}
	if id, known := l.texts.Find(l.bytes); known {
		return firstText + int64(id)
	}
	return noKey
}

func (l *lexicon) text(key int64) string {
	switch {
	case key <= lostKey:
		return ""
	case key < firstText:
		return strconv.FormatInt(key, 10)
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.bytes = l.texts.AppendKey(l.bytes[:0], uint32(key-firstText))
	return string(l.bytes)
}

// shortestInteger reads the texts that [source.Batch.Integers] may give as integers.
func shortestInteger(text string) (n int64, ok bool) {
	digits, sign := text, int64(1)
	if text[0] == '-' {
		digits, sign = text[1:], -1
	}
	if digits == "" || len(digits) > 18 || digits[0] == '0' && text != "0" {
		return 0, false
	}
	for _, digit := range []byte(digits) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		n = n*10 + int64(digit-'0')
	}
	return sign * n, true
}

// A keyReader reads one column as keys, for one worker.
type keyReader struct {
	lexicon *lexicon
	learn   bool
	// textBytes is about the memory that the texts read so far take up.
	textBytes int64

	memo   source.Memo[int64]
	buffer []int64
}

func (r *keyReader) read(b source.Batch, need int, rows source.Rows) []int64 {
	if s, loaded := b.(*span); loaded {
		return s.keys(need, rows)
	}
	if keys, ok := b.Integers(need, rows); ok {
		return keys
	}
	return r.translate(b.Texts(need, rows))
}

func (r *keyReader) translate(texts source.Texts) []int64 {
	const entryBytes = 64
	r.lexicon.lock.Lock()
	byCode := r.memo.Table(texts.Dict, func(code uint32) int64 {
		if texts.Dict.Fault(code) != nil {
			return lostKey
		}
		text := texts.Dict.Text(code)
		r.textBytes += entryBytes + int64(len(text))
		return r.lexicon.key(text, r.learn)
	})
	r.lexicon.lock.Unlock()
	r.buffer = gather(r.buffer, byCode, texts.Codes)
	return r.buffer
}
