package join

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// Every text becomes a key: an int64 that is equal where the texts are. An integer in
// its shortest spelling is its own key. Any other text has an id in a lexicon, and its
// key is noKey plus that.
const (
	// noKey is the empty text, or one that no table has. It matches nothing.
	noKey = math.MinInt64 + lexicon.Absent
	// lostKey is a value that is not known, because of an error.
	lostKey = noKey + 1
	// leastInteger leaves room for the ids. The integers below it count as texts.
	leastInteger = noKey + 1<<32
)

// isShort reports whether a key is an integer that [source.Batch.Integers] may give.
func isShort(key int64) bool { return -1e18 < key && key < 1e18 }

func textOf(texts *lexicon.Table, key int64) string {
	switch {
	case key <= lostKey:
		return ""
	case key < leastInteger:
		return texts.Text(uint32(key))
	}
	return strconv.FormatInt(key, 10)
}

// A keyReader reads one column as keys, for one worker.
type keyReader struct {
	lexicon *lexicon.Table
	learn   bool
	// textBytes is about the memory that the texts read so far take up.
	textBytes int64
	// metIntegers says that the last batch had many, so that to ask the lexicon first would be in vain.
	metIntegers bool
	// metWords says that it had ids too long for [source.Batch.Integers].
	metWords bool

	memo   source.Memo[int64]
	buffer []int64

	// These are texts on their way to the lexicon, and the places of their keys.
	pending     dictionary.List
	spans       []dictionary.Span
	places, ids []uint32
}

func (r *keyReader) read(b source.Batch, need int, rows source.Rows) []int64 {
	if s, loaded := b.(*loadedBatch); loaded {
		return s.keys(need, rows)
	}
	if keys, ok := r.readDirectly(b, need, rows); ok {
		return keys
	}
	return r.translate(b.Texts(need, rows))
}

// readDirectly does without the batch's dictionary, if the batch can.
func (r *keyReader) readDirectly(b source.Batch, need int, rows source.Rows) ([]int64, bool) {
	if !r.metWords {
		if keys, ok := b.Integers(need, rows); ok {
			return keys, true
		}
	}
	words, unsigned, ok := ability.Words(b, need, rows)
	if r.metWords = ok; ok {
		return r.ofWords(words, unsigned), true
	}
	if texts, ok := ability.Spell(b, need, rows); ok {
		return r.ofSpelled(texts), true
	}
	return nil, false
}

// ofWords gives the keys of integers of 64 bits. Most are their own, as is that of no value.
func (r *keyReader) ofWords(words []int64, unsigned bool) []int64 {
	least := int64(leastInteger)
	if unsigned {
		least = 0
	}
	if len(words) == 0 || slices.Min(words) >= least {
		return words
	}
	r.buffer = append(r.buffer[:0], words...)
	for row, word := range words {
		switch {
		case word >= least || word == decimal.EmptyInt:
			continue
		case unsigned:
			r.pending.Close(strconv.AppendUint(r.pending.Open(), uint64(word), 10))
		default:
			r.pending.Close(strconv.AppendInt(r.pending.Open(), word, 10))
		}
		r.places = append(r.places, uint32(row))
	}
	r.number(r.pending.Take(), r.buffer)
	return r.buffer
}

// ofSpelled gives the keys of texts that came without a dictionary.
func (r *keyReader) ofSpelled(texts dictionary.Keys) []int64 {
	r.buffer = mem.Sized(r.buffer, len(texts.Spans))
	var own int
	if r.learn || r.metIntegers {
		own = r.parseFirst(texts)
	} else {
		own = r.findFirst(texts)
	}
	r.metIntegers = 4*own > len(texts.Spans)
	return r.buffer
}

// parseFirst and findFirst fill the buffer alike, and count the texts that need no lexicon.
func (r *keyReader) parseFirst(texts dictionary.Keys) (own int) {
	spans := mem.Sized(r.spans, len(texts.Spans))[:0]
	for row, span := range texts.Spans {
		key, ok := ownKey(texts.At(row))
		r.buffer[row] = key
		if !ok {
			spans = append(spans, span)
			r.places = append(r.places, uint32(row))
		}
	}
	r.spans = spans
	r.number(dictionary.Keys{Data: texts.Data, Spans: spans}, r.buffer)
	return len(texts.Spans) - len(spans)
}

func (r *keyReader) findFirst(texts dictionary.Keys) (own int) {
	r.ids = mem.Sized(r.ids, len(texts.Spans))
	r.lexicon.FindAll(texts, r.ids)
	keys := r.buffer[:len(r.ids)]
	for row, id := range r.ids {
		keys[row] = noKey + int64(id)
		if id == lexicon.Absent {
			key, ok := ownKey(texts.At(row))
			keys[row] = key
			own += mem.Bit(ok)
		}
	}
	return own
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
		r.number(r.pending.Take(), keys)
		return keys
	})
	r.buffer = gather(r.buffer, byCode, texts.Codes)
	return r.buffer
}

// setKey fills in a text's key, or leaves it pending.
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
		r.number(r.pending.Take(), keys)
	}
}

// number fills in the keys of texts at the reader's places. Unless it may learn, a new text has none.
func (r *keyReader) number(texts dictionary.Keys, keys []int64) {
	if len(r.places) == 0 {
		return
	}
	r.ids = mem.Sized(r.ids, len(r.places))
	if r.learn {
		r.textBytes += int64(r.lexicon.AddAll(texts, r.ids))
	} else {
		r.lexicon.FindAll(texts, r.ids)
	}
	for i, id := range r.ids {
		keys[r.places[i]] = noKey + int64(id)
	}
	r.places = r.places[:0]
}

// ownKey is the key of a text that needs no lexicon, and else noKey. It takes 7 and -7
// for integers, but not 07 or +7.
func ownKey(text string) (key int64, ok bool) {
	const mostDigits = 19
	if text == "" || len(text) > 1+mostDigits {
		return noKey, text == ""
	}
	minus := mem.Bit(text[0] == '-')
	digits := text[minus:]
	if digits == "" || len(digits) > mostDigits || digits[0]-'1' > 8 && text != "0" {
		return noKey, false
	}
	size, ok := parseDigits(digits)
	key = int64(size) * int64(1-2*minus)
	if !ok || size > math.MaxInt64 || key < leastInteger {
		return noKey, false
	}
	return key, true
}

// parseDigits takes eight at a time, since ids of 64 bits have about 19.
func parseDigits(digits string) (n uint64, ok bool) {
	const ones = 0x0101010101010101
	for ; len(digits) >= 8; digits = digits[8:] {
		word := binary.LittleEndian.Uint64([]byte(digits[:8])) ^ '0'*ones
		if (word|(word+6*ones))&(0xf0*ones) != 0 {
			return 0, false
		}
		word = (10*word + word>>8) & 0x00ff00ff00ff00ff
		word = (100*word + word>>16) & 0x0000ffff0000ffff
		n = 1e8*n + (10000*word+word>>32)&0xffffffff
	}
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return 0, false
		}
		n = 10*n + uint64(digits[i]-'0')
	}
	return n, true
}
