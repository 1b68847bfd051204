package memory

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// mostCodedIntegers is where integers stop repeating enough to pay for a dictionary.
const mostCodedIntegers = 1 << 16

// sampleEntries is how many of a column's first entries may settle its notation.
const sampleEntries = 1 << 14

// A column has the dictionary that its segments share.
type column struct {
	dict source.Dict
	// asNumbers has each entry as a number, or is nil if some entry needs more care.
	asNumbers func() *decimal.Vector
	// places is how many a number without a dictionary prints with, at least.
	places int
	shelf  *ability.Shelf
	*builder
}

// A builder is what a column needs while it is being filled.
type builder struct {
	// table has the key of each entry: its text, and a byte for whether it has a fault.
	table dictionary.Table
	key   []byte
	codes []uint32
	// notations numbers those that entries bring along, and settled has a copy of each.
	notations sourcekit.Notations
	settled   []*source.Notation
	entered   *source.Notation

	integers            sourcekit.IntegerTexts
	ofTexts, ofIntegers recoder
}

// A recoder has, for each entry of another dictionary, 1 more than the code in
// ours. It is 0 until some row has the entry.
type recoder = source.Memo[uint32]

// cells is one column of one segment: codes, or else numbers.
type cells struct {
	codes   packed.Codes
	numbers source.Numbers
	// areIntegers says that the numbers are all there, whole, and within 18 digits.
	areIntegers bool
	// codedToo says that there are codes even if there are numbers.
	codedToo bool
}

func (c *cells) isCoded() bool { return c.numbers.Vector == nil || c.codedToo }

func newColumn(notation *source.Notation) *column {
	c := &column{builder: &builder{}}
	c.integers.Print = func(n int64) string { return strconv.FormatInt(n, 10) }
	c.asNumbers = sync.OnceValue(func() *decimal.Vector {
		settled := *notation
		c.settle(&settled, source.Number)
		return c.parseEntries(&settled)
	})
	return c
}

// code returns the code of a text, which must be clean.
func (c *column) code(text string, notation *source.Notation, fault error) uint32 {
	if text == "" {
		notation = nil
	}
	c.key = append(append(c.key[:0], text...), byte(mem.Bit(fault != nil)))
	c.key = c.notations.Tag(c.key, notation)
	code, isNew := c.table.Add(c.key)
	if !isNew {
		return code
	}
	c.enter(text, notation)
	if fault != nil {
		return c.dict.AddFault(text, fault)
	}
	return c.dict.Add(text)
}

// enter readies the dictionary for a new entry. If that has a notation of its own, it
// may prove what that leaves open, as in [column.settle].
func (c *column) enter(text string, notation *source.Notation) {
	number := c.notations.Number(notation)
	if number > len(c.settled) {
		c.settled = append(c.settled, new(*notation))
	}
	var own *source.Notation
	if number > 0 {
		own = c.settled[number-1]
	}
	if own != nil && c.dict.Len() < sampleEntries {
		prove(own, source.Number, text)
		prove(own, source.Date, text)
	}
	if own != c.entered {
		c.entered = own
		c.dict.SetNotation(func() *source.Notation { return own })
	}
}

// addTexts leaves the rows' codes in c.codes too.
func (c *column) addTexts(into *cells, texts source.Texts, memo *recoder) {
	known := memo.Table(texts.Dict, func(uint32) uint32 { return 0 })
	c.codes = slices.Grow(c.codes[:0], len(texts.Codes))[:len(texts.Codes)]
	for i, code := range texts.Codes {
		if known[code] == 0 {
			known[code] = 1 + c.code(texts.Dict.Text(code), texts.Dict.Notation(code), texts.Dict.Fault(code))
		}
		c.codes[i] = known[code] - 1
	}
	into.codes.Pack(c.codes)
}

func (c *column) addIntegers(into *cells, integers []int64) {
	isLong := func(n int64) bool { return n <= -1e18 || n >= 1e18 }
	if c.dict.Len() <= mostCodedIntegers || slices.ContainsFunc(integers, isLong) {
		c.addTexts(into, c.integers.Texts(integers), &c.ofIntegers)
		return
	}
	into.numbers.Vector, into.areIntegers = &decimal.Vector{Ints: slices.Clone(integers)}, true
}

// settle lets the column's first entries prove what a notation leaves open. The
// source could not do that, as it was not told how its columns would be read.
func (c *column) settle(n *source.Notation, kind source.Kind) {
	for code := range uint32(min(c.dict.Len(), sampleEntries)) {
		if c.dict.Notation(code) == nil && !prove(n, kind, c.dict.Text(code)) {
			return
		}
	}
}

// prove fills in what a text proves for that kind, and reports whether anything was open.
func prove(n *source.Notation, kind source.Kind, text string) (wasOpen bool) {
	switch {
	case kind == source.Number && n.Mark == source.UnknownMark:
		n.Mark, _ = source.MarkOf(text)
	case kind == source.Date && n.Order == source.UnknownOrder:
		n.Order, _ = source.OrderOf(text)
	default:
		return false
	}
	return true
}

func (c *column) parseEntries(notation *source.Notation) *decimal.Vector {
	var numbers decimal.Vector
	numbers.Reset(c.dict.Len())
	yesNo := c.isYesNo()
	for i := range c.dict.Len() {
		text := c.dict.Text(uint32(i))
		if yesNo {
			text = yesNoNumbers[text]
		}
		figure, err := cmp.Or(c.dict.Notation(uint32(i)), notation).ParseNumber("", text)
		if err != nil || figure.Currency != "" || c.dict.HasFaults() {
			return nil
		}
		figure.Store(&numbers, i)
	}
	return &numbers
}

var yesNoNumbers = map[string]string{"": "", "false": "0", "true": "1"}

func (c *column) isYesNo() bool {
	for i := range c.dict.Len() {
		if _, ok := yesNoNumbers[c.dict.Text(uint32(i))]; !ok {
			return false
		}
	}
	return true
}
