package disclosure

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A remainder is what a published cell leaves once the published cells beneath it
// along one dimension are taken away. With North and South hidden, Total less East
// is the sum of the two, and that may be all one firm's.
type remainder struct {
	// cell is its number in the problem.
	cell int32
	// rows are those that give it away, the total first and the smallest last.
	rows []int32
}

// A division is one way of splitting cells: a dimension, or the conditions of columns.
type division struct {
	name    string
	members int
	over    [][]graph.Edge // by atom, the members that hold it
}

// divisions returns those of the columns that show some atoms.
func (l *layout) divisions(a *atoms) ([]division, error) {
	var all []division
	var seen []axis
	for _, c := range a.columns {
		for _, along := range c.axes {
			if slices.ContainsFunc(seen, func(other axis) bool { return other.key == along.key && other.Graph == along.Graph }) {
				continue
			}
			seen = append(seen, along)
			w := &walk{view: view{shown: shown{axes: []axis{along}}, atoms: a.all()}, keys: l.keys, source: a}
			if _, err := w.prepare(); err != nil {
				return nil, err
			}
			d := division{name: along.Graph.Name(), members: 2 * along.Graph.Len()}
			for _, atom := range w.atoms {
				d.over = append(d.over, w.over[0][w.code(0, atom)])
			}
			all = append(all, d)
		}
	}
	if d, divides := l.byConditions(a); divides {
		all = append(all, d)
	}
	return all, nil
}

// byConditions has a member for each column. So tables of one quarter each lie beneath that of the year.
func (l *layout) byConditions(a *atoms) (d division, divides bool) {
	classes, classOf := l.classes(a, a.columns)
	takers := make([][]graph.Edge, len(classes))
	for i, class := range classes {
		for column, takes := range class {
			if takes == 1 {
				takers[i] = append(takers[i], graph.Edge{Member: uint32(column)})
			}
		}
	}
	d = division{name: "the filters", members: len(a.columns)}
	for _, class := range classOf {
		d.over = append(d.over, takers[class])
	}
	return d, len(classes) > 1
}

// addRemainders adds the sensitive remainders of a pattern to the problem. It knows
// cells by their atoms, so it does not matter which table publishes one.
func (b *builder) addRemainders(ctx context.Context, hidden []bool) (found []remainder, err error) {
	for _, a := range b.quantities {
		divisions, err := b.divisions(a)
		if err != nil {
			return nil, err
		}
		s := newSubtractor(b.problem.Cells, a, hidden)
		for _, total := range s.totals {
			for i := range divisions {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				parts, rows := s.subtract(total, &divisions[i])
				if len(parts) == 0 {
					continue
				}
				from := b.origins[total]
				from.less = divisions[i].name
				id, err := b.addRemainder(a, from, parts)
				if err != nil {
					return nil, err
				}
				if id >= 0 {
					found = append(found, remainder{id, rows})
				}
			}
		}
	}
	return found, nil
}

// addRemainder returns the number of a remainder in the problem, or -1 if it passes the rules.
func (b *builder) addRemainder(a *atoms, from origin, parts []part) (int32, error) {
	found, err := b.test(a, parts)
	if err != nil || found.status == Safe {
		return -1, err
	}
	// The rules only ask that more be hidden with it, so it gets no margin.
	cell := model.Cell{Row: model.Unwritten, Sensitive: true, Incidental: true, Level: found.bare.Mul(a.unit)}
	cell.Atoms, cell.Weights = a.terms(parts)
	from, err = from.withRest(found)
	return b.add(cell, from), err
}

// A subtractor takes the published cells of one quantity from each other.
type subtractor struct {
	cells  []model.Cell
	first  int32
	totals []int32            // the published cells, each sum once
	known  map[uint64][]int32 // the same, by the fingerprint of their atoms

	prints  []uint64       // by member of a division
	touched []uint32       // the members that have one
	left    []exact.Number // by atom, its weight in the remainder
	beneath []int32
	parts   []part
}

func newSubtractor(cells []model.Cell, a *atoms, hidden []bool) *subtractor {
	s := &subtractor{cells: cells, first: a.first, known: map[uint64][]int32{}, left: make([]exact.Number, a.count())}
	for _, id := range a.written {
		c := &cells[id]
		if hidden[c.Row] {
			continue
		}
		var sum uint64
		for _, atom := range c.Atoms {
			sum += fingerprint(atom)
		}
		same := func(other int32) bool {
			return c.Weights == nil && cells[other].Weights == nil && slices.Equal(c.Atoms, cells[other].Atoms)
		}
		if !slices.ContainsFunc(s.known[sum], same) {
			s.known[sum] = append(s.known[sum], id)
			s.totals = append(s.totals, id)
		}
	}
	return s
}

// fingerprint scatters an atom's number, so that sums of them tell sets apart. Should
// two sets agree all the same, no harm is done: take checks the atoms themselves.
func fingerprint(atom int32) uint64 {
	x := (uint64(atom) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>31) * 0xd6e8feb86659fd93
	return x ^ x>>29
}

// subtract returns the remainder of a cell, or nothing if no cell is published beneath it.
// The parts are valid until the next call.
func (s *subtractor) subtract(total int32, d *division) (parts []part, rows []int32) {
	c := &s.cells[total]
	if s.findBeneath(c, d); len(s.beneath) == 0 {
		return nil, nil
	}
	for i, atom := range c.Atoms {
		s.left[atom-s.first] = c.Weight(i)
	}
	rows = []int32{c.Row}
	for _, id := range s.beneath {
		if s.take(&s.cells[id]) {
			rows = append(rows, s.cells[id].Row)
		}
	}
	s.parts = s.parts[:0]
	for _, atom := range c.Atoms {
		weight := &s.left[atom-s.first]
		if !weight.IsZero() && len(rows) > 1 {
			s.parts = append(s.parts, part{atom - s.first, asDecimal(*weight)})
		}
		*weight = exact.Number{}
	}
	return s.parts, rows
}

// findBeneath lists the published cells that are one member's share of a cell, the largest first.
func (s *subtractor) findBeneath(c *model.Cell, d *division) {
	if len(s.prints) < d.members {
		s.prints = make([]uint64, d.members)
	}
	s.touched = s.touched[:0]
	for _, atom := range c.Atoms {
		for _, edge := range d.over[atom-s.first] {
			if s.prints[edge.Member] == 0 {
				s.touched = append(s.touched, edge.Member)
			}
			s.prints[edge.Member] += fingerprint(atom)
		}
	}
	s.beneath = s.beneath[:0]
	for _, member := range s.touched {
		for _, id := range s.known[s.prints[member]] {
			if size := len(s.cells[id].Atoms); size > 0 && size < len(c.Atoms) {
				s.beneath = append(s.beneath, id)
			}
		}
		s.prints[member] = 0
	}
	slices.SortFunc(s.beneath, func(a, b int32) int {
		return cmp.Or(len(s.cells[b].Atoms)-len(s.cells[a].Atoms), int(a-b))
	})
}

// take subtracts as much of a cell as the remainder holds, unless some of it is gone already.
func (s *subtractor) take(c *model.Cell) bool {
	var times exact.Number
	for i, atom := range c.Atoms {
		ratio := s.left[atom-s.first]
		if c.Weights != nil {
			ratio = ratio.Div(c.Weights[i])
		}
		if ratio.IsZero() || ratio.Sign() == -times.Sign() {
			return false
		}
		if i == 0 || ratio.Abs().Cmp(times.Abs()) < 0 {
			times = ratio
		}
	}
	for i, atom := range c.Atoms {
		s.left[atom-s.first] = s.left[atom-s.first].Sub(times.Mul(c.Weight(i)))
	}
	return true
}

// asDecimal is exact for the weights of hierarchies, and close for their quotients.
func asDecimal(weight exact.Number) decimal.Decimal {
	if weight.IsUnit() {
		return decimal.New(int64(weight.Sign()), 0)
	}
	const mostPlaces = 38
	return rounded(weight, mostPlaces)
}

// rounded keeps so many places, or as many as fit.
func rounded(n exact.Number, places int) decimal.Decimal {
	for ; ; places-- {
		if d, err := decimal.Parse(n.Rat().FloatString(places)); err == nil || places == 0 {
			return d.Trim(0)
		}
	}
}
