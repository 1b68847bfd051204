package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

var Rounds, Mix, Short = 20, 0.5, 1.0

// rank returns the rows that are not hidden yet, in the order in which to publish them.
//
// By cost alone, it would miss that one row can cover for several sensitive
// cells at once, or that a row needs cover of its own. So the lines bargain over
// each row's worth, by min-sum belief propagation. Lines are not the whole
// story, and the order follows the mean of cost and belief.
func rank(p *model.Problem, hidden []bool) (order []int32) {
	lines := bargainers(p, hidden)
	beliefs := slices.Clone(p.Costs)
	for range Rounds {
		for i := range lines {
			lines[i].bargain(beliefs)
		}
	}
	for row, cost := range p.Costs {
		if beliefs[row] = Mix*beliefs[row] + (1-Mix)*cost; !hidden[row] {
			order = append(order, int32(row))
		}
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(beliefs[b], beliefs[a]), cmp.Compare(p.Costs[b], p.Costs[a]), cmp.Compare(a, b))
	})
	return order
}

// A line is a total and its parts. It gives a hidden cell away unless it has another.
type line struct {
	needy bool      // it needs one more hidden cell; otherwise it has none yet
	rows  []int32   // that could be hidden for it
	bids  []float64 // what it adds to the cost of each
}

// bargainers returns the lines that are not content as they are.
func bargainers(p *model.Problem, hidden []bool) (lines []line) {
	rooms := make([]float64, len(p.Cells))
	for id := range p.Cells {
		for _, atom := range p.Cells[id].Atoms {
			if rooms[id] += p.Atoms[atom].Room.Float64(); p.Atoms[atom].Unbounded {
				rooms[id] = math.MaxFloat32
			}
		}
	}
	for _, cells := range p.Lines {
		var dark, open []int32
		for _, id := range cells {
			if row := p.Cells[id].Row; row == model.Unwritten || hidden[row] {
				dark = append(dark, id)
			} else {
				open = append(open, id)
			}
		}
		needy, short := len(dark) == 1, 0.0
		if len(dark) > 0 && dark[0] != cells[0] {
			short = shortfall(p, dark, rooms)
			needy = needy || short > 0 || len(dark) == 2 && (owned(p, dark[0]) || owned(p, dark[1]))
		}
		l := line{needy: needy && slices.ContainsFunc(dark, func(id int32) bool { return p.Cells[id].Sensitive })}
		for _, id := range open {
			if rooms[id] >= short*Short {
				l.rows, l.bids = append(l.rows, p.Cells[id].Row), append(l.bids, 0)
			}
		}
		if l.needy && len(l.rows) > 1 || len(dark) == 0 && len(l.rows) > 2 {
			lines = append(lines, l)
		}
	}
	return lines
}

// shortfall is how much more room the hidden parts of a total need, for each to rise by its level.
func shortfall(p *model.Problem, parts []int32, rooms []float64) float64 {
	var room, wanted float64
	for _, id := range parts {
		room += rooms[id]
		wanted = max(wanted, rooms[id]+p.Cells[id].Level.Float64())
	}
	return max(0, wanted-room)
}

func owned(p *model.Problem, cell int32) bool {
	atoms := p.Cells[cell].Atoms
	return len(atoms) == 1 && p.Atoms[atoms[0]].Owner != model.Nobody
}

// bargain revises the line's bids, half way, from what its rows are worth to everyone else.
func (l *line) bargain(beliefs []float64) {
	lowest := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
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
