package sourcekit

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/text"
)

// CleanKeys makes texts of raw values, as an [ability.Speller] must. Where some
// value is not clean as it stands, they are all copied into the list. It fails if
// one is not UTF-8.
func CleanKeys(raw dictionary.Keys, list *dictionary.List) (dictionary.Keys, bool) {
	if arePlain(raw) {
		return raw, true
	}
	for i := range raw.Spans {
		value := raw.At(i)
		if !utf8.ValidString(value) {
			list.Take()
			return dictionary.Keys{}, false
		}
		list.Append(text.Clean(value))
	}
	return list.Take(), true
}

// arePlain reports whether the values are ASCII, without a space at either end.
func arePlain(raw dictionary.Keys) bool {
	first, end, bytes := uint32(len(raw.Data)), uint32(0), 0
	for _, span := range raw.Spans {
		if span.Start == span.End {
			continue
		}
		if raw.Data[span.Start] <= ' ' || raw.Data[span.End-1] <= ' ' {
			return false
		}
		first, end = min(first, span.Start), max(end, span.End)
		bytes += int(span.End - span.Start)
	}
	const notASCII = 0x8080808080808080
	// Where little lies between the values, one sweep is quicker than a loop for each.
	if bytes == 0 || int(end-first) <= bytes+32*len(raw.Spans) && joinedBytes(raw.Data[first:end])&notASCII == 0 {
		return true
	}
	var all uint64
	for _, span := range raw.Spans {
		all |= joinedBytes(raw.Data[span.Start:span.End])
	}
	return all&notASCII == 0
}

// joinedBytes has each bit that some byte of the value has, in some byte.
func joinedBytes(value []byte) (all uint64) {
	if len(value) < 8 {
		for _, b := range value {
			all |= uint64(b)
		}
		return all
	}
	all = binary.LittleEndian.Uint64(value[len(value)-8:])
	for le := binary.LittleEndian; len(value) > 32; value = value[32:] {
		all |= le.Uint64(value) | le.Uint64(value[8:]) | le.Uint64(value[16:]) | le.Uint64(value[24:])
	}
	for ; len(value) > 8; value = value[8:] {
		all |= binary.LittleEndian.Uint64(value)
	}
	return all
}

// ShortestInteger reads the texts that [source.Batch.Integers] may give as integers: 7
// and -7, but not 07 or +7.
func ShortestInteger(value string) (n int64, ok bool) {
	digits, sign := value, int64(1)
	if value != "" && value[0] == '-' {
		digits, sign = value[1:], -1
	}
	if digits == "" || len(digits) > 18 || digits[0] == '0' && value != "0" {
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
