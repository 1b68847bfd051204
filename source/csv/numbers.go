package csv

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A numberColumn reads each field in the first of three ways that can: as plain
// digits, like an earlier field of the same shape, or by the file's notation.
type numberColumn struct {
	vector decimal.Vector
	faults []source.Fault
	picker sourcekit.Picker
	// mark is the decimal mark, or noMark for as long as it is not known.
	mark   byte
	shapes shapes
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
	// The first few rows tend to settle the vector's scale and form, while that is cheap.
	const few = 64
	spans := b.locateBare(c, nil)
	c.numbers.vector.Reset(0)
	c.numbers.faults = c.numbers.faults[:0]
	b.extendNumbers(c, spans[:min(few, len(spans))])
	b.extendNumbers(c, spans)
}

// extendNumbers reads the spans that the vector has no rows for yet.
func (b *batch) extendNumbers(c *column, spans []span) {
	n, v, text := &c.numbers, &c.numbers.vector, b.text()
	quick := !slices.ContainsFunc(b.worker.file.options.Spelling.Missing, isNumber) // such as -999
	row := v.Len()
	if v.Resize(len(spans)); quick && v.Form == decimal.Narrow {
		row += readAlike(v.Ints[row:], text, spans[row:], n.mark, v.Scale)
	}
	for ; row < len(spans); row++ {
		if quick && v.Form == decimal.Narrow {
			if row += readPlain(v.Ints[row:], text, spans[row:], n.mark, v.Scale); row == len(spans) {
				break
			}
		}
		field := text[spans[row].Start:spans[row].End]
		digits, scale, ok := parsePlain(text, spans[row], n.mark)
		if !ok {
			digits, scale, ok = n.shapes.read(field)
		}
		if ok && quick {
			v.Set(row, decimal.New(digits, scale))
		} else if len(field) > 0 {
			b.readByNotation(c, row, field)
		}
	}
}

func isNumber(text string) bool {
	_, is := source.MarkOf(text)
	return is
}

func (b *batch) readByNotation(c *column, row int, field []byte) {
	n, w := &c.numbers, b.worker
	notation, value := w.forNumbers(), w.grid.value(int(b.firsts[row])+c.at)
	knewMark := n.mark != noMark
	if notation.Mark != source.UnknownMark {
		n.mark = ".,"[notation.Mark]
	}
	figure, err := notation.ParseNumber(c.Column, value)
	figure.Store(&n.vector, row)
	if err != nil {
		n.faults = append(n.faults, source.Fault{Row: row, Err: cmp.Or(b.checkEncoding(c, value), err)})
		return
	}
	if knewMark { // or else it may be a plain number, whose shape is never needed
		n.shapes.learn(field, figure)
	}
	if figure.Currency != "" && !slices.Contains(n.signs, figure.Currency) {
		n.signs = append(n.signs, figure.Currency)
		w.currencies.Note(source.Sign{Column: c.Column, Symbol: figure.Currency, Value: value, Place: b.Place(row)})
	}
}

const plainDigits = 18

var powersOfTen = [plainDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// readAlike is readPlain for short numbers that all have as many places as the
// scale says, so that the mark need not be looked for.
func readAlike(values []int64, text []byte, spans []span, mark byte, scale int) int {
	if scale == 0 || scale > 7 || mark == noMark {
		return 0
	}
	place := uint64(1) << (56 - 8*scale) // of the mark, in a word
	pattern, whole := uint64(mark^'0')*place, place-1
	// Added to a word, this overflows a digit's byte from 10 on, and the mark's from 1.
	limits := 0x76*eachByte + 9*place
	values = values[:len(spans)]
	for i, s := range spans {
		minus := isMinus(text[s.Start])
		start := s.Start + minus
		word := digitsAt(text, start, s.End-start) ^ pattern
		if s.End-start-1 >= 8 || (word+limits|word)&(0x80*eachByte) != 0 {
			if s.Start == s.End {
				continue
			}
			return i
		}
		values[i] = negateIf(minus, valueOf(word&whole<<8|word&^whole))
	}
	return len(spans)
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
		digits, places, ok := parsePlain(text, s, mark)
		shift := uint(scale - places)
		if !ok || shift > plainDigits || max(digits, -digits) >= powersOfTen[plainDigits-shift] {
			return i
		}
		values[i] = digits * powersOfTen[shift]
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

// parsePlain reads up to 18 digits after any zeros, with a minus and a mark if it has them.
func parsePlain(text []byte, s span, mark byte) (digits int64, scale int, ok bool) {
	minus := isMinus(text[s.Start])
	at := s.Start + minus
	if s.End-at-1 >= decimal.MaxDigits {
		return 0, 0, false
	}
	first, hasMark := at, false
	for at < s.End {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte
		count := min(uint32(bits.TrailingZeros64(notDigits(word)))/8, s.End-at, 8)
		if digits >= powersOfTen[plainDigits-count] {
			return 0, 0, false
		}
		digits = digits*powersOfTen[count] + valueOf(word<<(64-8*count))
		if at += count; count < 8 && at < s.End {
			if hasMark || text[at] != mark {
				return 0, 0, false
			}
			at++
			hasMark, scale = true, int(s.End-at)
		}
	}
	return negateIf(minus, digits), scale, !hasMark || s.End-first > 1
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
			values[i], _, ok = parsePlain(text, s, noMark)
		}
		if !ok || text[start] == '0' && s.End-s.Start > 1 {
			return false
		}
	}
	return true
}
