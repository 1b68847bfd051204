package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

// Links are the links of a hierarchy as columns, in which a number stands for each
// id. So a million of them hold no pointer. The zero value is empty.
type Links struct {
	names   dictionary.Shared
	columns Columns
}

// Columns are consecutive links.
type Columns struct {
	// IDs and Parents are from [Links.Number].
	IDs, Parents []uint32
	// Labels are clean, and Weights trimmed. Each of the three is nil, or has an element for each link.
	Labels  []string
	Weights []decimal.Decimal
	Days    []calendar.Period
}

// Len is the number of links.
func (l *Links) Len() int { return len(l.columns.IDs) }

// Number returns the numbers of clean ids. Several goroutines may call it at once.
func (l *Links) Number(ids dictionary.Keys) []uint32 {
	isEmpty := func(span dictionary.Span) bool { return span.Start == span.End }
	filled, numbers := ids, make([]uint32, len(ids.Spans))
	if slices.ContainsFunc(ids.Spans, isEmpty) {
		filled.Spans = slices.DeleteFunc(slices.Clone(ids.Spans), isEmpty)
	}
	next := len(filled.Spans)
	l.names.AddAll(filled, numbers[:next])
	for i := len(numbers) - 1; i >= next; i-- {
		if isEmpty(ids.Spans[i]) {
			numbers[i] = none
		} else {
			next--
			numbers[i] = numbers[next]
		}
	}
	return numbers
}

// Append adds links.
func (l *Links) Append(more Columns) {
	c, had := &l.columns, l.Len()
	c.IDs = append(mem.Reserve(c.IDs, had+len(more.IDs)), more.IDs...)
	c.Parents = append(mem.Reserve(c.Parents, l.Len()), more.Parents...)
	c.Labels = appendOptional(c.Labels, more.Labels, had, l.Len(), "")
	c.Weights = appendOptional(c.Weights, more.Weights, had, l.Len(), one)
	c.Days = appendOptional(c.Days, more.Days, had, l.Len(), calendar.Always)
}

// appendOptional brings a column from one length to another. One that is nil holds only the usual value.
func appendOptional[T any](column, more []T, had, length int, usual T) []T {
	if column == nil && more == nil {
		return nil
	}
	column = mem.Reserve(column, length)
	for len(column) < had {
		column = append(column, usual)
	}
	for column = append(column, more...); len(column) < length; {
		column = append(column, usual)
	}
	return column
}

// add adds one link, and trims and normalises its texts.
func (l *Links) add(link Link) {
	more := Columns{IDs: []uint32{l.number(link.ID)}, Parents: []uint32{l.number(link.Parent)}}
	if label := text.Clean(link.Label); label != "" {
		more.Labels = []string{label}
	}
	if link.Weight != nil {
		more.Weights = []decimal.Decimal{link.Weight.Trim(0)}
	}
	if link.Days != nil {
		more.Days = []calendar.Period{*link.Days}
	}
	l.Append(more)
}

func (l *Links) number(id string) uint32 {
	if id = text.Clean(id); id == "" {
		return none
	}
	number, _ := l.names.Alone().Add([]byte(id))
	return number
}

func (l *Links) name(number uint32) string {
	if number == none {
		return ""
	}
	return string(l.names.AppendKey(nil, number))
}

// spell returns the ids that have these numbers, as parts of one string.
func (l *Links) spell(numbers []uint32) []string {
	names, ends := l.names.Alone(), make([]int, len(numbers))
	var bytes []byte
	for i, number := range numbers {
		bytes = names.AppendKey(mem.Reserve(bytes, len(bytes)+64), number)
		ends[i] = len(bytes)
	}
	ids, all, start := make([]string, len(numbers)), string(bytes), 0
	for i, end := range ends {
		ids[i], start = all[start:end], end
	}
	return ids
}

func (c *Columns) weight(link int) decimal.Decimal {
	if c.Weights == nil {
		return one
	}
	return c.Weights[link]
}

// keep leaves only some links, which are in ascending order.
func (c *Columns) keep(links []uint32) {
	c.IDs, c.Parents = mem.Gather(c.IDs, c.IDs, links), mem.Gather(c.Parents, c.Parents, links)
	if c.Labels != nil {
		c.Labels = mem.Gather(c.Labels, c.Labels, links)
	}
	if c.Days != nil {
		c.Days = mem.Gather(c.Days, c.Days, links)
	}
	if c.Weights != nil {
		c.Weights = mem.Gather(c.Weights, c.Weights, links)
	}
}
