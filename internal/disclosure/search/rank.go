package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

const (
	rounds = 20
	trust  = 0.45 // the share of belief in a row's rank
)

// A ranker puts the undecided rows in the order in which to publish them.
//
// By cost alone, it would miss that one row can cover for several sensitive
// cells at once, or that a row needs cover of its own. So the lines bargain over
// each row's worth, by min-sum belief propagation. Lines are not the whole
// story, and the order follows a mix of cost and belief.
type ranker struct {
	*model.Problem
	primary []bool    // by row, whether it holds a sensitive cell
	rooms   []float64 // by cell
	dearest float64
}

func newRanker(p *model.Problem, primary []bool) *ranker {
	r := &ranker{Problem: p, primary: slices.Clone(primary), rooms: make([]float64, len(p.Cells))}
	for id := range p.Cells {
		for _, atom := range p.Cells[id].Atoms {
			if r.rooms[id] += p.Atoms[atom].Room.Float64(); p.Atoms[atom].Unbounded {
				r.rooms[id] = math.MaxFloat32
			}
		}
	}
	for _, cost := range p.Costs {
		r.dearest = max(r.dearest, cost)
	}
	return r
}

// sort orders some rows, given that all others are hidden or published for good.
func (r *ranker) sort(rows []int32, hidden []bool) {
	open := make([]bool, len(hidden))
	for _, row := range rows {
		open[row] = true
	}
	var lines []line
	for _, cells := range r.Lines {
		if l, content := r.line(cells, open, hidden); !content {
			lines = append(lines, l)
		}
	}
	beliefs := slices.Clone(r.Costs)
	for range rounds {
		for i := range lines {
			lines[i].bargain(beliefs, r.dearest)
		}
	}
	for _, row := range rows {
		beliefs[row] = trust*beliefs[row] + (1-trust)*r.Costs[row]
	}
	slices.SortFunc(rows, func(a, b int32) int {
		return cmp.Or(cmp.Compare(beliefs[b], beliefs[a]), cmp.Compare(r.Costs[b], r.Costs[a]), cmp.Compare(a, b))
	})
}

// A line is a total and its parts. It gives a hidden cell away unless it has another.
type line struct {
	needy bool      // it needs one more hidden cell; otherwise it has none yet
	rows  []int32   // that could be hidden for it
	bids  []float64 // what it adds to the cost of each
}

// line returns what a line of these cells wants, unless it is content as it is.
func (r *ranker) line(cells []int32, open, hidden []bool) (l line, content bool) {
	var buffer [16]int32
	dark, atStake := buffer[:0], false
	for _, id := range cells {
		if c := &r.Cells[id]; c.Row == model.Unwritten || hidden[c.Row] {
			dark, atStake = append(dark, id), atStake || c.Sensitive || !r.primary[c.Row]
		}
	}
	if l.needy = len(dark) == 1; len(dark) > 0 && dark[0] != cells[0] {
		l.needy = l.needy || r.cramped(dark) || len(dark) == 2 && (r.owned(dark[0]) || r.owned(dark[1]))
	}
	if len(dark) > 0 && (!l.needy || !atStake) {
		return l, true
	}
	for _, id := range cells {
		if row := r.Cells[id].Row; row != model.Unwritten && open[row] {
			l.rows = append(l.rows, row)
		}
	}
	l.bids = make([]float64, len(l.rows))
	return l, len(l.rows) == 0
}

// cramped reports whether the hidden parts of a total lack the room for each to rise by its level.
func (r *ranker) cramped(parts []int32) bool {
	var room, wanted float64
	for _, id := range parts {
		room += r.rooms[id]
		wanted = max(wanted, r.rooms[id]+r.Cells[id].Level.Float64())
	}
	return wanted > room
}

func (r *ranker) owned(cell int32) bool {
	atoms := r.Cells[cell].Atoms
	return len(atoms) == 1 && r.Atoms[atoms[0]].Owner != model.Nobody
}

// bargain revises the line's bids, half way, from what its rows are worth to everyone else.
func (l *line) bargain(beliefs []float64, dearest float64) {
	lowest := [3]float64{dearest, dearest, dearest}
	for i, row := range l.rows {
		beliefs[row] -= l.bids[i]
		for place, worth := 0, beliefs[row]; place < len(lowest); place++ {
			if worth < lowest[place] {
				worth, lowest[place] = lowest[place], worth
			}
		}
	}
	for i, row := range l.rows {
		first, second := lowest[0], lowest[1] // among the other rows
		if beliefs[row] <= first {
			first, second = second, lowest[2]
		} else if beliefs[row] <= second {
			second = lowest[2]
		}
		bid := -max(0, first) // hiding this row spares the cheapest other
		if !l.needy {
			bid = first + min(0, second) - min(0, first+second) // it brings a partner along
		}
		l.bids[i] = (l.bids[i] + bid) / 2
		beliefs[row] += l.bids[i]
	}
}
