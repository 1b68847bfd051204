package join

import (
	"math"
	"strconv"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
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
type lexicon struct{ texts dictionary.Shared }

func (l *lexicon) text(key int64) string {
	switch {
	case key <= lostKey:
		return ""
	case key < firstText:
		return strconv.FormatInt(key, 10)
	}
	return string(l.texts.AppendKey(nil, uint32(key-firstText)))
}

// A keyReader reads one column as keys, for one worker.
type keyReader struct {
	lexicon *lexicon
	learn   bool
	// textBytes is about the memory that the texts read so far take up.
	textBytes int64

	memo   source.Memo[int64]
	buffer []int64

	// These are texts on their way to the lexicon, and the places of their keys.
	pending     dictionary.List
	places, ids []uint32
}

func (r *keyReader) read(b source.Batch, need int, rows source.Rows) []int64 {
	if s, loaded := b.(*loadedBatch); loaded {
		return s.keys(need, rows)
	}
	if keys, ok := b.Integers(need, rows); ok {
		return keys
	}
	if texts, ok := ability.Spell(b, need, rows); ok {
		return r.lookUp(texts)
	}
	return r.translate(b.Texts(need, rows))
}

// lookUp gives the keys of texts that came without a dictionary.
func (r *keyReader) lookUp(texts dictionary.Keys) []int64 {
	r.buffer = mem.Sized(r.buffer, len(texts.Spans))
	if r.learn {
		for row := range r.buffer {
			r.setKey(r.buffer, row, texts.At(row))
		}
		r.numberPending(r.buffer)
		return r.buffer
	}
	r.ids = mem.Sized(r.ids, len(texts.Spans))
	r.lexicon.texts.FindAll(texts, r.ids)
	for row, id := range r.ids {
		r.buffer[row] = firstText + int64(id)
		if id == dictionary.Absent {
			r.buffer[row], _ = ownKey(texts.At(row))
		}
	}
	return r.buffer
}

func (r *keyReader) translate(texts source.Texts) []int64 {
	dict := texts.Dict
	byCode := r.memo.Extend(dict, func(keys []int64) []int64 {
		first := len(keys)
		keys, _ = mem.Extend(keys, dict.Len()-first)
		for code := first; code < len(keys); code++ {
			if dict.Fault(uint32(code)) != nil {
				keys[code] = lostKey
			} else {
				r.setKey(keys, code, dict.Text(uint32(code)))
			}
		}
		r.numberPending(keys)
		return keys
	})
	r.buffer = gather(r.buffer, byCode, texts.Codes)
	return r.buffer
}

// ownKey is the key of a text that needs no lexicon, and else noKey.
func ownKey(text string) (key int64, ok bool) {
	if n, ok := sourcekit.ShortestInteger(text); ok {
		return n, true
	}
	return noKey, text == ""
}

// setKey fills in a text's key, or leaves that to numberPending.
func (r *keyReader) setKey(keys []int64, place int, text string) {
	const mostPending = 1 << 16 // bytes
	key, ok := ownKey(text)
	keys[place] = key
	if ok {
		return
	}
	r.pending.Append(text)
	r.places = append(r.places, uint32(place))
	if len(r.pending.Open()) > mostPending {
		r.numberPending(keys)
	}
}

// numberPending fills in the keys of the pending texts. Unless it may learn, a new one has none.
func (r *keyReader) numberPending(keys []int64) {
	const entryBytes = 64
	if len(r.places) == 0 {
		return
	}
	texts := r.pending.Take()
	r.ids = mem.Sized(r.ids, len(r.places))
	if r.learn {
		added := r.lexicon.texts.AddAll(texts, r.ids)
		r.textBytes += int64(added * (entryBytes + len(texts.Data)/len(r.ids)))
	} else {
		r.lexicon.texts.FindAll(texts, r.ids)
	}
	for i, id := range r.ids {
		if id != dictionary.Absent {
			keys[r.places[i]] = firstText + int64(id)
		}
	}
	r.places = r.places[:0]
}
