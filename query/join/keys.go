package join

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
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

// number gives ids to the texts within data. Unless it may learn, a new text is absent.
func (l *lexicon) number(data []byte, spans []dictionary.Span, ids []uint32, learn bool) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if learn {
		l.texts.AddAll(data, spans, ids)
	} else {
		l.texts.FindAll(data, spans, ids)
	}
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

	// These are the new texts of a dictionary, and their codes, on their way to the lexicon.
	pending    []byte
	spans      []dictionary.Span
	codes, ids []uint32
}

func (r *keyReader) read(b source.Batch, need int, rows source.Rows) []int64 {
	if s, loaded := b.(*loadedBatch); loaded {
		return s.keys(need, rows)
	}
	if keys, ok := b.Integers(need, rows); ok {
		return keys
	}
	return r.translate(b.Texts(need, rows))
}

func (r *keyReader) translate(texts source.Texts) []int64 {
	r.codes = r.codes[:0]
	byCode := r.memo.Table(texts.Dict, func(code uint32) int64 {
		text := texts.Dict.Text(code)
		switch {
		case texts.Dict.Fault(code) != nil:
			return lostKey
		case text == "":
			return noKey
		}
		if n, ok := shortestInteger(text); ok {
			return n
		}
		r.codes = append(r.codes, code)
		return noKey
	})
	for codes := range slices.Chunk(r.codes, pendingTexts) {
		r.numberTexts(texts.Dict, codes, byCode)
	}
	r.buffer = gather(r.buffer, byCode, texts.Codes)
	return r.buffer
}

// pendingTexts of the longest kind, a row's 16 MiB, still have 32-bit offsets.
const pendingTexts = 255

// numberTexts fills in the keys of some codes.
func (r *keyReader) numberTexts(dict *source.Dict, codes []uint32, byCode []int64) {
	const entryBytes = 64
	r.pending, r.spans, r.ids = r.pending[:0], r.spans[:0], mem.Sized(r.ids, len(codes))
	for _, code := range codes {
		start := len(r.pending)
		r.pending = append(r.pending, dict.Text(code)...)
		r.spans = append(r.spans, dictionary.Span{Start: uint32(start), End: uint32(len(r.pending))})
	}
	r.textBytes += int64(len(r.pending) + entryBytes*len(codes))
	r.lexicon.number(r.pending, r.spans, r.ids, r.learn)
	for i, id := range r.ids {
		if id != dictionary.Absent {
			byCode[codes[i]] = firstText + int64(id)
		}
	}
}
