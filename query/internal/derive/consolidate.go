package derive

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

var one = decimal.New(1, 0)

// addConsolidated has a path leave out the facts within whichever member it leads to.
func (p *Plan) addConsolidated(route *path, d *members.Dimension) error {
	if d.Partners == nil {
		return fmt.Errorf("dimension %s needs a hierarchy, and partner: the column with the other party to each fact", d.Name)
	}
	if slices.ContainsFunc(p.facts.Declared, func(other *members.Dimension) bool { return other.Inner == members.Rest }) {
		return errors.New("it does not go with inner: rest, since what a total leaves unexplained has no partner")
	}
	route.consolidated = scan.Union(route.consolidated, d)
	return nil
}

// A consolidation says in which members of an axis a fact counts, given its partner.
// A sale from France to Germany counts in France, but in neither Europe nor World.
type consolidation struct {
	*axis
	// withoutTops says that the root stands for (other), so a top member is an outsider.
	withoutTops bool
}

func (t *Table) consolidationOn(v view, d *members.Dimension) consolidation {
	at := t.axisOf(d)
	return consolidation{t.axes[at], v.others>>at&1 == 1}
}

// holders lists the members under which a partner lies, in order.
func (c consolidation) holders(partner uint32) []uint32 {
	if partner == members.Outsider {
		return nil
	}
	code := c.Code(members.Member{Code: partner - 1})
	if c.withoutTops && c.tops[code] {
		return nil
	}
	return c.Graph.Ancestors(code)
}

// keeps reports whether a fact counts at a place. Where that is the whole dimension, each fact stands at its roots.
func (c consolidation) keeps(place, member, partner uint32) bool {
	holders := c.holders(partner)
	if place != c.whole() {
		return !slices.Contains(holders, place)
	}
	return !slices.ContainsFunc(c.Graph.Ancestors(member), func(code uint32) bool {
		return c.Graph.Level(code) == 0 && slices.Contains(holders, code)
	})
}

// consolidate returns base cells by some keys, which start with the axes of a sheet.
// They are rolled up already along each axis that its view consolidates.
func (w *work) consolidate(s *sheet, keys []pass.Key, show func(...pass.Key) *cube.View) cube.Cells {
	for _, d := range s.consolidated {
		keys = append(slices.Clip(keys), d, d.Partners)
	}
	var cells cube.Cells = show(keys...)
	for _, d := range slices.Backward(s.consolidated) {
		c := consolidatedCells{Cells: cells, consolidation: w.consolidationOn(s.view, d), key: slices.Index(s.axes, w.axisOf(d)), fan: 1}
		if c.key >= 0 {
			c.wanted = s.wanted[c.key]
			c.fan = c.mostAncestors()
		}
		cells = c
	}
	return cells
}

func (c consolidation) mostAncestors() (most int) {
	for _, code := range c.Codes() {
		if code != cube.Omitted {
			most = max(most, len(c.Graph.Ancestors(code)))
		}
	}
	return most
}

// consolidatedCells have a copy of each base cell for every member in which it counts.
// The last two keys of those cells, a member and a partner, are taken off.
type consolidatedCells struct {
	cube.Cells
	consolidation
	// key is that of the axis, or -1 for the whole dimension.
	key    int
	wanted []bool // nil for all
	fan    int
}

func (c consolidatedCells) Len() int { return c.Cells.Len() * c.fan }

// reached lists the wanted members in which a fact counts, with its weights.
func (c consolidatedCells) reached(member, partner uint32) ([]graph.Edge, error) {
	if c.key < 0 {
		return []graph.Edge{{Weight: one}}[:mem.Bit(c.keeps(c.whole(), member, partner))], nil
	}
	over, err := c.Graph.Over(member, nil)
	holders := c.holders(partner)
	return slices.DeleteFunc(over, func(e graph.Edge) bool {
		return c.wanted != nil && !c.wanted[e.Member] || slices.Contains(holders, e.Member)
	}), err
}

func (c consolidatedCells) Each(visit func(*cube.Chunk) error) error {
	known := map[[2]uint32][]graph.Edge{}
	out := copies{key: c.key, visit: visit}
	return c.Cells.Each(func(chunk *cube.Chunk) (err error) {
		last := len(chunk.Codes) - 1
		for entry := range chunk.Rows {
			pair := [2]uint32{chunk.Codes[last-1][entry], chunk.Codes[last][entry]}
			edges, isKnown := known[pair]
			if !isKnown {
				if edges, err = c.reached(pair[0], pair[1]); err != nil {
					return err
				}
				known[pair] = edges
			}
			for _, edge := range edges {
				if err := out.add(chunk, entry, edge); err != nil {
					return err
				}
			}
		}
		return out.flush(chunk)
	})
}

// copies are entries of a chunk on their way to other members.
type copies struct {
	key   int
	visit func(*cube.Chunk) error

	entries, members []uint32
	weights          []decimal.Decimal
	chunk            cube.Chunk
}

func (c *copies) add(from *cube.Chunk, entry int, to graph.Edge) error {
	c.entries = append(c.entries, uint32(entry))
	c.members = append(c.members, to.Member)
	c.weights = append(c.weights, to.Weight)
	if len(c.entries) < cube.ChunkSize {
		return nil
	}
	return c.flush(from)
}

func (c *copies) flush(from *cube.Chunk) error {
	count := len(c.entries)
	if count == 0 {
		return nil
	}
	c.chunk.Pick(from, c.entries)
	made := cube.Chunk{Codes: c.chunk.Codes[:len(from.Codes)-2], Rows: c.chunk.Rows, States: from.States}
	if c.key >= 0 {
		copy(made.Codes[c.key], c.members)
	}
	if slices.ContainsFunc(c.weights, func(weight decimal.Decimal) bool { return weight != one }) {
		weighed := cube.States(from.States).Blank()
		weighed.Resize(count)
		weighed.Merge(cube.Sequence(count), from.States, made.Rows, c.weights)
		made.Rows, made.States = cube.Sequence(count), weighed
	}
	c.entries = c.entries[:0]
	c.members = c.members[:0]
	c.weights = c.weights[:0]
	return c.visit(&made)
}
