package graph

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

// Links are the links of a hierarchy as columns, in which a number stands for each
// id. So a million of them hold no pointer. The zero value is empty.
type Links struct {
	names   lexicon.Table
	columns Columns
}

// Columns are consecutive links.
type Columns struct {
	// IDs and Parents are from [Links.Number].
	IDs, Parents []uint32
	// Labels are clean. Like Days, they are nil or have an element for each link.
	Labels  []string
	Days    []calendar.Period
	Weights Weights
}

// Len is the number of links.
func (l *Links) Len() int { return len(l.columns.IDs) }

// NoID is the number of an empty id.
const NoID = lexicon.Absent

// Number writes the numbers of clean ids, none of them empty. Several goroutines may call it at once.
func (l *Links) Number(ids dictionary.Keys, numbers []uint32) { l.names.AddAll(ids, numbers) }

// Append adds links.
func (l *Links) Append(parts ...Columns) {
	c, total := &l.columns, l.Len()
	for i := range parts {
		total += len(parts[i].IDs)
	}
	c.IDs = mem.Reserve(c.IDs, total)
	c.Parents = mem.Reserve(c.Parents, total)
	for _, more := range parts {
		had := l.Len()
		c.IDs = append(c.IDs, more.IDs...)
		c.Parents = append(c.Parents, more.Parents...)
		c.Labels = appendOptional(c.Labels, more.Labels, had, l.Len(), "")
		c.Days = appendOptional(c.Days, more.Days, had, l.Len(), calendar.Always)
		c.Weights.append(had, more.Weights, len(more.IDs))
	}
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
	more := Columns{IDs: []uint32{l.NumberOf(link.ID)}, Parents: []uint32{l.NumberOf(link.Parent)}}
	if label := text.Clean(link.Label); label != "" {
		more.Labels = []string{label}
	}
	if link.Weight != nil {
		more.Weights = Weights{[]decimal.Decimal{link.Weight.Trim(0)}, []uint32{0}}
	}
	if link.Days != nil {
		more.Days = []calendar.Period{*link.Days}
	}
	l.Append(more)
}

// Names returns the ids that have some numbers.
func (l *Links) Names(numbers []uint32) []string {
	ids := make([]string, len(numbers))
	for i, number := range numbers {
		ids[i] = l.name(number)
	}
	return ids
}

// NumberOf is [Links.Number] for one id, which may be empty or not clean, and for one goroutine.
func (l *Links) NumberOf(id string) uint32 {
	if id = text.Clean(id); id == "" {
		return NoID
	}
	return l.names.Add(id)
}

func (l *Links) name(number uint32) string {
	if number == NoID {
		return ""
	}
	return l.names.Key(number)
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
	c.Weights = c.Weights.gather(links)
}
