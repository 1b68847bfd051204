package csv

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// A numberColumn reads each field in the first of three ways that can: within a
// machine word, in a loop over its digits, or by the file's notation.
type numberColumn struct {
	vector decimal.Vector
	faults []source.Fault
	picker source.Picker
	// mark is the decimal mark, or noMark for as long as it is not known.
	mark byte
	// signs are the currencies that this worker has told of.
	signs []string
}

// noMark is a digit, so it is never taken for what stands between digits.
const noMark = '0'

// Numbers reads all the rows, whichever are picked, because all count for the scale.
func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	c := &b.columns[need]
	if !c.hasNumbers {
		b.readNumbers(c)
		c.hasNumbers = true
	}
	return c.numbers.picker.Numbers(source.Numbers{Vector: &c.numbers.vector, Faults: c.numbers.faults}, rows)
}

func (b *batch) readNumbers(c *column) {
	n, spans, text := &c.numbers, b.locateBare(c, nil), b.text()
	// Taking the first row's scale beforehand tends to save rescaling the vector.
	n.vector.Reset(0)
	quick := !slices.ContainsFunc(b.worker.file.options.Spelling.Missing, isNumber) // such as -999
	if _, scale, ok := parsePlain(text[spans[0].Start:spans[0].End], n.mark); ok && quick {
		n.vector.Rescale(scale)
	}
	n.vector.Resize(len(spans))
	n.faults = n.faults[:0]
	for row := 0; row < len(spans); row++ {
		if quick && n.vector.Form == decimal.Narrow {
			if row += readPlain(n.vector.Ints[row:], text, spans[row:], n.mark, n.vector.Scale); row == len(spans) {
				break
			}
		}
		if digits, scale, ok := parsePlain(text[spans[row].Start:spans[row].End], n.mark); ok && quick {
			n.vector.Set(row, decimal.New(digits, scale))
		} else if spans[row].Start < spans[row].End {
			b.readByNotation(c, row)
		}
	}
}

func isNumber(text string) bool {
	_, is := source.MarkOf(text)
	return is
}

func (b *batch) readByNotation(c *column, row int) {
	n, w := &c.numbers, b.worker
	notation, value := w.forNumbers(), w.grid.value(int(b.firsts[row])+c.at)
	if notation.Mark != source.UnknownMark {
		n.mark = ".,"[notation.Mark]
	}
	figure, err := notation.ParseNumber(c.Column, value)
	figure.Store(&n.vector, row)
	if err != nil {
		n.faults = append(n.faults, source.Fault{Row: row, Err: cmp.Or(b.checkEncoding(c, value), err)})
	} else if figure.Currency != "" && !slices.Contains(n.signs, figure.Currency) {
		n.signs = append(n.signs, figure.Currency)
		w.currencies.Note(c.Column, figure.Currency, value, b.Place(row))
	}
}

const plainDigits = 18

var powersOfTen = [plainDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// readPlain fills in plain numbers at a scale, and passes over empty fields. It
// returns how far it came: up to a field that needs anything more.
func readPlain(values []int64, text []byte, spans []span, mark byte, scale int) int {
	values = values[:len(spans)]
	for i, s := range spans {
		if s.Start == s.End {
			continue
		}
		minus := isMinus(text[s.Start])
		start := s.Start + minus
		if length := s.End - start; length-1 < 8 && scale <= plainDigits-8 {
			word, places := digitsAt(text, start, length), 0
			if odd := notDigits(word); odd != 0 {
				at := uint(bits.TrailingZeros64(odd)) & 56
				if odd&(odd-1) != 0 || byte(word>>at) != mark^'0' || length == 1 {
					return i
				}
				word, places = word&(1<<at-1)<<8|word&^(0x100<<at-1), int(7-at/8)
			}
			if places > scale {
				return i
			}
			values[i] = negateIf(minus, valueOf(word)*powersOfTen[scale-places])
			continue
		}
		digits, places, ok := parsePlain(text[s.Start:s.End], mark)
		if !ok || places > scale || int(s.End-start)+scale-places > plainDigits {
			return i
		}
		values[i] = digits * powersOfTen[scale-places]
	}
	return len(spans)
}

// isMinus gives 1 or 0, so that signs cost no branch.
func isMinus(c byte) uint32 { return (uint32(c^'-') - 1) >> 31 }

func negateIf(minus uint32, n int64) int64 { return n ^ -int64(minus) + int64(minus) }

// digitsAt loads one to eight bytes, turns digits into their values, and moves
// the last byte to the top, so that the number gains leading zeros.
func digitsAt(text []byte, start, length uint32) uint64 {
	return (binary.LittleEndian.Uint64(text[start:]) ^ '0'*eachByte) << ((64 - 8*length) & 63)
}

// notDigits sets the top bit of each byte that is over 9, and perhaps of some after it.
func notDigits(word uint64) uint64 { return (word + 0x76*eachByte | word) & (0x80 * eachByte) }

// valueOf joins eight digits: into pairs, then fours, then one number.
func valueOf(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}

// parsePlain reads up to 18 digits, with a minus and a mark if they have them.
func parsePlain(field []byte, mark byte) (digits int64, scale int, ok bool) {
	if len(field) == 0 {
		return 0, 0, false
	}
	minus := isMinus(field[0])
	field = field[minus:]
	count := len(field)
	for i, c := range field {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == mark && count == len(field):
			count, scale = count-1, count-1-i
		default:
			return 0, 0, false
		}
	}
	return negateIf(minus, digits), scale, count > 0 && count <= plainDigits
}

func (b *batch) Integers(need int, rows source.Rows) ([]int64, bool) {
	c := &b.columns[need]
	if rows == nil && c.hasIntegers {
		return c.integers, true
	}
	spans := b.locateBare(c, rows)
	c.integers = slices.Grow(c.integers[:0], len(spans))[:len(spans)]
	ok := c.Kind == source.Text && readIntegers(c.integers, b.text(), spans)
	if c.hasIntegers = ok && rows == nil; !ok {
		return nil, false
	}
	return c.integers, true
}

// readIntegers reports whether all fields are integers in their shortest spelling.
func readIntegers(values []int64, text []byte, spans []span) bool {
	values = values[:len(spans)]
	for i, s := range spans {
		if s.Start == s.End {
			return false
		}
		minus := isMinus(text[s.Start])
		start, ok := s.Start+minus, false
		if length := s.End - start; length-1 < 8 {
			word := digitsAt(text, start, length)
			values[i], ok = negateIf(minus, valueOf(word)), notDigits(word) == 0
		} else {
			values[i], _, ok = parsePlain(text[s.Start:s.End], noMark)
		}
		if !ok || text[start] == '0' && s.End-s.Start > 1 {
			return false
		}
	}
	return true
}
