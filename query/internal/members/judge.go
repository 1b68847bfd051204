package members

import (
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Verdict is what becomes of a fact. Where dimensions differ, the greatest holds.
type Verdict uint8

// The verdicts.
const (
	Counted  Verdict = iota
	SetAside         // a reported total, which is folded only so that a check can compare it
	Dropped
)

// A Judgement is what the dimensions make of the picked rows of one batch.
type Judgement struct {
	// SetsAside keeps the reported totals that would be dropped.
	SetsAside bool
	// Verdicts has an entry for each picked row.
	Verdicts []Verdict
	// Doubts count among all the batch's rows. They are errors if those rows stay: a
	// fact with a mistyped region is no error if another dimension drops it.
	Doubts []source.Fault
}

// Judge applies the policies to the ids that [Encoder.Read] left in doubt, and clears their flag.
func (e *Encoder) Judge(c *pass.Cursor, rows source.Rows, ids []uint32, j *Judgement) {
	w, members := &e.workers[c.Worker], e.Known()
	for i, id := range ids {
		if id&doubtful == 0 {
			continue
		}
		id &^= doubtful
		row := sourcekit.RowAt(rows, i)
		// The footer "Total,,140" leaves this dimension empty, yet is no (blank) fact.
		if id < None && members[id].blank && e.isFooter(c.Batch.Lead(row)) {
			w.pending = append(w.pending, match{Member: Member{inner: true}})
			id = e.number(w, nil)[0] &^ doubtful
			members = e.Known()
		}
		ids[i] = id
		switch {
		case id == None:
			_, err := e.matchRow(w, i)
			j.Doubts = append(j.Doubts, source.Fault{Row: row, Err: err})
		case id == droppedID && e.IsDeclared():
			j.Verdicts[i] = Dropped
			w.droppedUnknown += c.Tally(row)
		case id == droppedID:
			j.Verdicts[i] = Dropped
			w.droppedInner += c.Tally(row)
		case e.Drops(members[id]):
			j.Verdicts[i] = max(j.Verdicts[i], j.onTotals())
			w.droppedInner += c.Tally(row)
		case members[id].inner && e.Inner != Add:
			j.Doubts = append(j.Doubts, source.Fault{Row: row, Err: e.innerFault(members[id])})
		}
	}
}

func (j *Judgement) onTotals() Verdict {
	if j.SetsAside {
		return SetAside
	}
	return Dropped
}

// Drops reports whether a member's facts are reported totals that count in no cell.
func (d *Dimension) Drops(m Member) bool { return m.inner && d.Inner == Drop }

func (d *Dimension) isFooter(lead []byte) bool {
	const longest = 64
	return len(lead) <= longest && d.Shape.IsTotal(strings.TrimSpace(string(lead)))
}

// innerFault is the error for a fact that names a member with children.
func (d *Dimension) innerFault(m Member) error {
	const advice = "; say inner: drop if the fact is a total that was worked out already, or inner: add if it is that member's own"
	switch {
	case d.IsDeclared() && d.MatchLabel:
		return d.fault(d.declared.Label(m.Code), "has members under it", advice)
	case d.IsDeclared():
		return d.fault(d.declared.ID(m.Code), "has members under it", advice)
	case len(m.Path) == 0:
		return d.fault(d.Shape.Root(), "stands for all members of "+d.Name, advice)
	}
	return d.fault(m.Path[len(m.Path)-1], "has members under it", advice)
}

// DroppedFacts counts those that named no member, and those that named a total.
func (e *Encoder) DroppedFacts() (unknown, inner int64) {
	for i := range e.workers {
		unknown += e.workers[i].droppedUnknown
		inner += e.workers[i].droppedInner
	}
	return unknown, inner
}

// IsInner reports whether the member has children, or is a word for a total.
func (m Member) IsInner() bool { return m.inner }

// IsBlank reports whether the member is that of empty values.
func (m Member) IsBlank() bool { return m.blank }
