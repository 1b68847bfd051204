package formula

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A textStep works out a node of type Text, Date or Untyped. The text of a row
// with a fault means nothing.
type textStep interface {
	texts(*scope) (source.Texts, []source.Fault)
}

func (m stepMaker) text(n *Node) textStep {
	switch n.Op {
	case OpColumn:
		return &textColumn{need: m.needs[n]}
	case OpText:
		return newLiteral(n.Text)
	case OpIf:
		return &textChoice{condition: m.under().condition(n.Args[0]), branches: [2]textStep{m.text(n.Args[1]), m.text(n.Args[2])}}
	case OpCoalesce:
		awaited := m
		awaited.lenient = true
		return &textChoice{branches: [2]textStep{awaited.text(n.Args[0]), m.text(n.Args[1])}}
	case OpConvert:
		return m.converted(n.Args[0], n.Type)
	case OpFile, OpSheet:
		return &placeName{op: n.Op}
	case opDate:
		return m.under().text(n.Args[0])
	case OpConcat:
		return m.under().concat(n.Args)
	}
	return &mapped{text: m.under().text(n.Args[0]), change: textFunction(n)}
}

// textFunction is what split, left or month does to its first argument.
func textFunction(n *Node) func(string) string {
	switch n.Op {
	case OpSplit:
		mark, position := n.Args[1].Text, n.Args[2].Int()
		return func(s string) string { return text.Clean(splitPart(s, mark, position)) }
	case OpLeft:
		length := n.Args[1].Int()
		return func(s string) string { return text.Clean(left(s, length)) }
	}
	return monthOf
}

// monthOf leaves a week, a quarter or a year as it is, since it has no one month.
func monthOf(date string) string {
	if len(date) == len("2024-03-31") {
		return date[:len("2024-03")]
	}
	return date
}

func splitPart(s, mark string, position int) string {
	for part := range strings.SplitSeq(s, mark) {
		if position--; position == 0 {
			return part
		}
	}
	return ""
}

func left(s string, characters int) string {
	for at := range s {
		if characters--; characters < 0 {
			return s[:at]
		}
	}
	return s
}

func (m stepMaker) converted(from *Node, to Type) textStep {
	switch {
	case from.Type == Number:
		printed := &printedNumber{number: m.under().number(from)}
		if from.Op == OpRound || from.Op == OpNumber { // other scales are not known until the scan ends
			printed.places = from.scale(nil)
		}
		return printed
	case from.Type == Condition:
		branches := [2]textStep{newLiteral("true"), newLiteral("false")}
		return &textChoice{condition: m.under().condition(from), branches: branches}
	case to == Date:
		return &parsedDate{text: m.under().text(from), reader: sourcekit.DateReader{Column: cmp.Or(m.label, from.String())}}
	}
	return m.text(from)
}

// concat is a function of one text if all its other parts are literals.
func (m stepMaker) concat(parts []*Node) textStep {
	var steps []textStep
	between := []string{""}
	for _, part := range parts {
		if part.Op == OpText {
			between[len(between)-1] += part.Text
		} else {
			steps, between = append(steps, m.text(part)), append(between, "")
		}
	}
	switch len(steps) {
	case 0:
		return newLiteral(text.Clean(between[0]))
	case 1:
		return &mapped{text: steps[0], change: func(s string) string { return text.Clean(between[0] + s + between[1]) }}
	}
	return &concatenation{parts: steps, between: between, read: make([]source.Texts, len(steps))}
}

// A lexicon is a dictionary that a step fills, with a code for each row.
type lexicon struct {
	dict      source.Dict
	ids       dictionary.Table // an id is the code in dict
	key       []byte
	codes     []uint32
	notations sourcekit.Notations
}

func (l *lexicon) result() source.Texts { return source.Texts{Codes: l.codes, Dict: &l.dict} }

func (l *lexicon) add(s string) uint32 { return l.addIn(s, nil) }

// addIn adds a text that keeps the [source.Dict.Notation] of the one it was made from.
func (l *lexicon) addIn(s string, notation *source.Notation) uint32 {
	if s == "" {
		notation = nil // so that the empty text has just one code
	}
	l.key = l.notations.Tag(append(l.key[:0], s...), notation)
	code, isNew := l.ids.Add(l.key)
	if isNew {
		l.notations.Enter(&l.dict, notation)
		l.dict.Add(s)
	}
	return code
}

// addKey adds the text that has been built in key.
func (l *lexicon) addKey(notation *source.Notation) uint32 {
	length := len(l.key)
	l.key = l.notations.Tag(l.key, notation)
	code, isNew := l.ids.Add(l.key)
	if isNew {
		l.notations.Enter(&l.dict, notation)
		l.dict.Add(text.Clean(string(l.key[:length])))
	}
	return code
}

// addFault does not print a ValueError, whose advice may be slow to work out.
func (l *lexicon) addFault(s string, err error) uint32 {
	const notInTexts = 0xff
	l.key = append(append(l.key[:0], s...), notInTexts)
	if bad, ok := errors.AsType[*source.ValueError](err); ok {
		l.key = fmt.Appendf(l.key, "%q%q%s", bad.Column, bad.Value, bad.Problem)
	} else {
		l.key = append(l.key, err.Error()...)
	}
	code, isNew := l.ids.Add(l.key)
	if isNew {
		l.dict.AddFault(s, err)
	}
	return code
}

type literal struct{ lexicon }

func newLiteral(s string) *literal {
	l := &literal{}
	l.add(s)
	return l
}

func (l *literal) texts(s *scope) (source.Texts, []source.Fault) {
	l.codes = filled(l.codes, s.count, 0)
	return l.result(), nil
}

type textColumn struct {
	need   int
	faults entryFaults
}

func (c *textColumn) texts(s *scope) (source.Texts, []source.Fault) {
	texts := s.Texts(c.need, s.rows)
	return texts, c.faults.in(texts)
}

// entryFaults finds the rows whose entries in a dictionary have faults.
type entryFaults struct {
	errors source.Memo[error]
	list   []source.Fault
}

func (f *entryFaults) in(texts source.Texts) []source.Fault {
	if !texts.Dict.HasFaults() {
		return nil
	}
	f.list = faultsByCode(f.list, texts.Codes, f.errors.Table(texts.Dict, texts.Dict.Fault))
	return f.list
}

func faultsByCode(old []source.Fault, codes []uint32, byCode []error) []source.Fault {
	faults := old[:0]
	for row, code := range codes {
		if err := byCode[code]; err != nil {
			faults = append(faults, source.Fault{Row: row, Err: err})
		}
	}
	return faults
}

// mapped changes each distinct text once.
type mapped struct {
	text    textStep
	change  func(string) string
	changed source.Memo[uint32]
	lexicon
}

func (m *mapped) texts(s *scope) (source.Texts, []source.Fault) {
	in, faults := m.text.texts(s)
	table := m.changed.Table(in.Dict, func(code uint32) uint32 { return m.addIn(m.change(in.Dict.Text(code)), in.Dict.Notation(code)) })
	m.codes = lookUp(m.codes, in.Codes, table)
	return m.result(), faults
}

type parsedDate struct {
	text       textStep
	reader     sourcekit.DateReader
	unreadable entryFaults
	faults     faultList
}

func (p *parsedDate) texts(s *scope) (source.Texts, []source.Fault) {
	in, faults := p.text.texts(s)
	dates := p.reader.Read(s, in)
	return dates, p.faults.of(faults, p.unreadable.in(dates))
}

type printedNumber struct {
	number numberStep
	places int
	lexicon
}

func (p *printedNumber) texts(s *scope) (source.Texts, []source.Fault) {
	in := p.number.numbers(s)
	p.codes = sized(p.codes, s.count)
	for row := range p.codes {
		p.key = in.Append(p.key[:0], row, p.places)
		var notation *source.Notation
		if slices.Contains(p.key, '.') {
			notation = printedNotation
		}
		p.codes[row] = p.addKey(notation)
	}
	return p.result(), in.Faults
}

type concatenation struct {
	parts []textStep
	// between holds the literals before, between and after the parts.
	between []string
	read    []source.Texts
	blender blender
	faults  faultList
	lexicon
}

func (c *concatenation) texts(s *scope) (source.Texts, []source.Fault) {
	c.faults.reset()
	for i, part := range c.parts {
		var faults []source.Fault
		c.read[i], faults = part.texts(s)
		c.faults.add(faults, nil)
	}
	blends := slices.ContainsFunc(c.read, func(part source.Texts) bool { return part.Dict.HasNotations() })
	c.codes = sized(c.codes, s.count)
	for row := range c.codes {
		c.key = append(c.key[:0], c.between[0]...)
		for i, part := range c.read {
			c.key = append(append(c.key, part.Dict.Text(part.Codes[row])...), c.between[i+1]...)
		}
		var notation *source.Notation
		if blends {
			notation = c.blender.of(s, c.read, row)
		}
		c.codes[row] = c.addKey(notation)
	}
	return c.result(), c.faults.list
}

// A textChoice is an if, or without a condition a coalesce. Where the condition
// is unknown the text is empty, so that a missing age falls in no age band.
type textChoice struct {
	condition conditionStep
	branches  [2]textStep

	copied [2]source.Memo[uint32]
	picks  []truth
	faults faultList
	lexicon
}

func (c *textChoice) texts(s *scope) (source.Texts, []source.Fault) {
	empty := c.add("")
	first, firstCodes, firstFaults := c.branch(s, 0)
	second, secondCodes, secondFaults := c.branch(s, 1)
	if c.faults.reset(); c.condition != nil {
		var faults []source.Fault
		c.picks, faults = c.condition.truths(s)
		c.faults.add(faults, nil)
	} else {
		c.picks = sized(c.picks, s.count)
		for row, code := range first {
			c.picks[row] = truthOf(firstCodes[code] != empty)
		}
	}
	c.faults.add(firstFaults, func(row int) bool { return c.condition == nil || c.picks[row] == yes })
	c.faults.add(secondFaults, func(row int) bool { return c.picks[row] == no })
	c.codes = sized(c.codes, s.count)
	for row, pick := range c.picks {
		c.codes[row] = [...]uint32{no: secondCodes[second[row]], unknown: empty, yes: firstCodes[first[row]]}[pick]
	}
	return c.result(), c.faults.list
}

// branch returns a branch's codes, and a table from those to the choice's own.
func (c *textChoice) branch(s *scope, i int) (codes, table []uint32, faults []source.Fault) {
	in, faults := c.branches[i].texts(s)
	return in.Codes, c.copied[i].Table(in.Dict, func(code uint32) uint32 { return c.addIn(in.Dict.Text(code), in.Dict.Notation(code)) }), faults
}
