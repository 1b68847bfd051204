package members

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Verdict is what becomes of a fact. Where dimensions differ, the greatest holds.
type Verdict uint8

// The verdicts.
const (
	Counted  Verdict = iota
	Reported         // a total under inner: rest, which must be as sound as a fact that counts
	SetAside         // a reported total, which is folded only so that it can be compared
	Dropped
)

// A Judgement is what the dimensions make of the picked rows of one batch.
type Judgement struct {
	// SetsAside keeps the reported totals that would be dropped. Uncounted leaves
	// the counting of dropped facts to other judgements.
	SetsAside, Uncounted bool
	// Verdicts has an entry for each picked row.
	Verdicts []Verdict
	// Doubts count among all the batch's rows. They are errors if those rows stay: a
	// fact with a mistyped region is no error if another dimension drops it.
	Doubts []source.Fault

	footers []footer
}

// A footer is a row such as "Total,,140", as a dimension sees it that the row leaves empty.
type footer struct {
	picked int
	source.Fault
	// unknown is set if the empty value is no member, and so wrong even in a known total.
	unknown error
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
		// A footer leaves this dimension empty, yet is no (blank) fact.
		isEmpty := id < None && members.entries[id].blank || id == None && w.valueAt(i) == ""
		isFooter := isEmpty && e.isFooter(c.Batch.Lead(row))
		if isFooter && id < None {
			w.pending = append(w.pending, match{Member: Member{inner: true}})
			id = e.number(w, nil)[0] &^ doubtful
			members = e.Known()
		}
		ids[i] = id
		switch {
		case id == None && isFooter:
			_, err := e.matchRow(w, i)
			j.footers = append(j.footers, footer{i, e.footerFault(c, row), err})
		case id == None:
			m, err := e.matchRow(w, i)
			if err == nil && e.dater != nil {
				err = e.dateFault(c.Worker, i, m.Member)
			}
			j.Doubts = append(j.Doubts, source.Fault{Row: row, Err: err})
		case id == droppedID && e.IsDeclared():
			j.Verdicts[i] = Dropped
			w.droppedUnknown.add(w.valueAt(i), j.tally(c, row))
		case id == droppedID && e.IsCalendar():
			j.Verdicts[i] = Dropped
			w.droppedLate += j.tally(c, row)
		case id == droppedID:
			j.Verdicts[i] = Dropped
			w.droppedInner.add(w.valueAt(i), j.tally(c, row))
		case !members.IsInner(id) || e.Inner == Add:
		case e.Inner == Rest:
			j.Verdicts[i] = max(j.Verdicts[i], Reported)
		case e.Inner == Drop:
			j.Verdicts[i] = max(j.Verdicts[i], j.onTotals())
			w.droppedInner.add(cmp.Or(strings.Trim(w.valueAt(i), " >"), e.NameOf(members.At(id))), j.tally(c, row))
		case isFooter:
			j.footers = append(j.footers, footer{i, e.footerFault(c, row), nil})
		default:
			j.Doubts = append(j.Doubts, source.Fault{Row: row, Err: e.innerFault(members.At(id))})
		}
	}
}

// Close follows the last [Encoder.Judge] of a batch. A footer is a doubt only if no
// dimension has more to say of its row, so that an empty column never takes the blame.
func (j *Judgement) Close() {
	doubted := map[int]bool{}
	for i := 0; i < len(j.Doubts) && len(j.footers) > 0; i++ {
		doubted[j.Doubts[i].Row] = true
	}
	for _, f := range j.footers {
		switch {
		case j.Verdicts[f.picked] == Counted && !doubted[f.Row]:
			j.Doubts = append(j.Doubts, f.Fault)
			doubted[f.Row] = true
		case j.Verdicts[f.picked] != Counted && f.unknown != nil:
			j.Doubts = append(j.Doubts, source.Fault{Row: f.Row, Err: f.unknown})
		}
	}
	j.footers = j.footers[:0]
}

func (j *Judgement) onTotals() Verdict {
	if j.SetsAside {
		return SetAside
	}
	return Dropped
}

func (j *Judgement) tally(c *pass.Cursor, row int) int64 {
	if j.Uncounted {
		return 0
	}
	return c.Tally(row)
}

// Drops reports whether a member's facts are reported totals that count in no cell. Under
// inner: rest, their remainders take their place.
func (d *Dimension) Drops(m Member) bool { return m.inner && d.HoldsTotals() }

// MayDrop reports whether the dimension may leave a fact out.
func (d *Dimension) MayDrop() bool { return d.Unknown == Drop || d.HoldsTotals() || d.Until != "" }

// HoldsTotals reports whether facts that name a member with children are reported totals.
func (d *Dimension) HoldsTotals() bool { return d.Inner == Drop || d.Inner == Rest }

func (d *Dimension) isFooter(lead []byte) bool {
	const longest = 64
	return len(lead) <= longest && d.Shape.IsTotal(strings.TrimSpace(string(lead)))
}

// An InnerError is a total, or a member with children, in a dimension that does not say what to do with one.
type InnerError struct {
	Dimension *Dimension
	// Evidence is the message without its advice.
	Evidence string
	// Lead is the word for total of a footer that leaves the dimension empty.
	Lead string

	err error
}

func (e *InnerError) Error() string { return e.err.Error() }
func (e *InnerError) Unwrap() error { return e.err }

// innerFault is the error for a fact that names a member with children.
func (d *Dimension) innerFault(m Member) error {
	const advice = "; say inner: drop if the fact is a total of others that are all there, inner: rest if some may be missing, or inner: add if it is that member's own"
	problem := "has members under it"
	if !d.IsDeclared() && len(m.Path) == 0 {
		problem = "stands for all members of " + d.Name
	}
	return &InnerError{Dimension: d, Evidence: d.fault(d.NameOf(m), problem, "").Error(), err: d.fault(d.NameOf(m), problem, advice)}
}

func (d *Dimension) footerFault(c *pass.Cursor, row int) source.Fault {
	lead := strings.TrimSpace(string(c.Batch.Lead(row)))
	evidence := fmt.Sprintf("the row begins with %s, so it is a total and no fact", text.Quote(lead))
	err := &InnerError{Dimension: d, Evidence: evidence, Lead: lead, err: errors.New(evidence + "; leave it out with the source's where, or with inner: drop")}
	return source.Fault{Row: row, Err: err}
}
