package measure

import (
	"encoding/binary"
	"strconv"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An integer's key in a dictionary is the eight bytes of its size, and one for its sign
// that no text has. So an id of twenty digits is found as quickly as a short text.
const (
	integerKeyBytes = 9
	plusByte        = 0xff
	minusByte       = plusByte - 1
)

func appendIntegerKey(dst []byte, size uint64, negative bool) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, size), plusByte-byte(mem.Bit(negative)))
}

// textOf returns the text that a key stands for.
func textOf(key string) string {
	if len(key) != integerKeyBytes || key[integerKeyBytes-1] < minusByte {
		return key
	}
	digits := strconv.FormatUint(binary.LittleEndian.Uint64([]byte(key)), 10)
	if key[integerKeyBytes-1] == minusByte {
		return "-" + digits
	}
	return digits
}

// parseInteger reads an integer in its shortest spelling, if its size fits 64 bits.
func parseInteger(text string) (size uint64, negative, ok bool) {
	const largest = "18446744073709551615"
	digits := text
	if text != "" && text[0] == '-' {
		digits, negative = text[1:], true
	}
	if digits == "" || digits[0] == '0' && text != "0" || len(digits) > len(largest) || len(digits) == len(largest) && digits > largest {
		return 0, false, false
	}
	for _, digit := range []byte(digits) {
		if digit-'0' > 9 {
			return 0, false, false
		}
		size = size*10 + uint64(digit-'0')
	}
	return size, negative, true
}
