package totals

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/source"
)

// With no more facts or possible cells than this, every member is compared with its
// siblings. In a larger fold, only one that has about half of its family's sum is. Someone
// has gone through a declared hierarchy, so that is looked at only where it costs nothing.
const (
	fewDeclaredFacts = 2_000
	fewFacts         = 50_000
	fewCells         = 10_000
)

// A memberSearch looks for totals among the members of one dimension, in one state of one fold.
type memberSearch struct {
	*Run
	*baseCells
	feed    *scan.Feed
	partial measure.Partial
	written *writtenCells
	encoder *members.Encoder
	key     int
	graph   *graph.Graph
	// thorough says that every member is compared.
	thorough bool
	// sizes has the size of each member's sum over all facts, once it is needed.
	sizes []float64
}

// searchMembers goes through all folds. Words come first, since they make the plainest error.
func (r *Run) searchMembers(ctx context.Context) (*source.Error, error) {
	var searches []*memberSearch
	for _, f := range r.folds() {
		for state := range f.fold.Partials {
			searches = append(searches, r.searchesOf(f.feed, f.fold, state)...)
		}
	}
	for _, search := range []func(*memberSearch, context.Context) (*source.Error, error){(*memberSearch).byWord, (*memberSearch).bySums} {
		for _, s := range searches {
			if found, err := search(s, ctx); found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

type fedFold struct {
	feed *scan.Feed
	fold *scan.Fold
}

func (r *Run) folds() (folds []fedFold) {
	for _, t := range r.tables {
		folds = scan.Union(folds, fedFold{t.Feed, t.Fold()})
	}
	return scan.Union(folds, r.unshown...)
}

// searchesOf returns one for each key of a fold whose members some table adds up.
func (r *Run) searchesOf(feed *scan.Feed, fold *scan.Fold, state int) (searches []*memberSearch) {
	cells, partial := newBaseCells(r.scan, fold, state), fold.Partials[state]
	written := r.cellsWith(feed, partial.Input, cells.encoders)
	for key, e := range cells.encoders {
		thorough := r.scan.Count() <= fewDeclaredFacts || !e.IsDeclared() && r.scan.Count() <= fewFacts || cells.possible() <= fewCells
		// A pass over many cells is cheap only beside their rollup, so such a fold does not speak for other tables.
		adds := func(s scope) bool {
			return (thorough || s.table.Fold() == fold || slices.Contains(r.unshown, fedFold{feed, fold})) && s.addsSiblings(e.Dimension)
		}
		if !e.IsCalendar() && (thorough || !e.IsDeclared()) && slices.ContainsFunc(written.scopes, adds) {
			searches = append(searches, &memberSearch{
				Run: r, baseCells: cells, feed: feed, partial: partial, written: written,
				encoder: e, key: key, graph: e.Axis().Graph, thorough: thorough,
			})
		}
	}
	return searches
}

// byWord finds a member that is a word for total.
func (s *memberSearch) byWord(ctx context.Context) (*source.Error, error) {
	for _, member := range s.tellingNames(s.encoder) {
		if !text.IsWordForTotal(s.step(member)) {
			continue
		}
		if found, err := s.accuse(ctx, member, "is a word for total, and a cell would add it to its siblings"); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func isWorld(name string) bool { return name == "World" || name == "All" }

// tellingNames lists the implied members that are called as a total may be. There may be
// millions to go through, so all workers do, and once for all sums.
func (r *Run) tellingNames(e *members.Encoder) []uint32 {
	const pieceSize = 1 << 15
	if named, known := r.named[e]; known || e.IsDeclared() {
		return named
	}
	g := e.Axis().Graph
	pieces := make([][]uint32, g.Len()/pieceSize+1)
	_ = parallel.Each(context.Background(), r.scan.Workers, len(pieces), func(_, i int) error {
		for member := uint32(max(1, i*pieceSize)); int(member) < min((i+1)*pieceSize, g.Len()); member++ {
			if name := e.Shape.Step(g, member); text.IsWordForTotal(name) || isWorld(name) {
				pieces[i] = append(pieces[i], member)
			}
		}
		return nil
	})
	r.named[e] = slices.Concat(pieces...)
	return r.named[e]
}

// step is what the facts call an implied member within its parent: Travel, for Costs:Travel.
func (s *memberSearch) step(member uint32) string { return s.encoder.Shape.Step(s.graph, member) }

func (s *memberSearch) parent(member uint32) uint32 { return s.graph.Upward().Of(member)[0] }

// bySums finds a member that equals the sum of its siblings, or a World that is larger than each.
func (s *memberSearch) bySums(ctx context.Context) (*source.Error, error) {
	if !addsValues(s.partial) || s.graph.Len() < 4 {
		return nil, nil
	}
	families, err := s.suspectFamilies(ctx)
	if err != nil {
		return nil, err
	}
	suspects, err := s.compare(families)
	if err != nil {
		return nil, err
	}
	for _, suspect := range suspects {
		if !s.isBeyondChance(suspect) || s.isSettled(ctx, suspect.member) {
			continue
		}
		evidence := fmt.Sprintf("equals the sum of its siblings in %s nearly wherever it occurs, and a cell would add it to them", nameOf(s.partial.Input))
		if found, err := s.accuse(ctx, suspect.member, evidence); found != nil || err != nil {
			return found, err
		}
	}
	return s.byWorld(ctx)
}

func (s *memberSearch) byWorld(ctx context.Context) (*source.Error, error) {
	for _, member := range s.tellingNames(s.encoder) {
		if !isWorld(s.step(member)) || !s.graph.IsLeaf(member) && s.encoder.Shape.Levels == 0 {
			continue
		}
		if err := s.measureMembers(ctx); err != nil {
			return nil, err
		}
		largest, others := s.largestChild(s.parent(member))
		if largest != member || others < 2 {
			continue
		}
		evidence := fmt.Sprintf("is larger in %s than each of its %d siblings, and a cell would add it to them", nameOf(s.partial.Input), others)
		if found, err := s.accuse(ctx, member, evidence); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// measureMembers works out the sizes in a graph of implied members, where parents come before their children.
func (s *memberSearch) measureMembers(ctx context.Context) error {
	if s.sizes != nil {
		return nil
	}
	sums, err := s.sumsByCode(ctx, s.key)
	if err != nil {
		return err
	}
	s.sizes = firstValues(sums, s.graph.Len())
	for member := uint32(s.graph.Len()); member > 0; {
		member--
		if s.graph.IsLeaf(member) {
			continue
		}
		for child := range s.children(member) {
			s.sizes[member] += s.sizes[child]
			s.sizes[child] = math.Abs(s.sizes[child])
		}
	}
	return nil
}

// children takes no list of links in a tree, where each child's codes end at the next.
func (s *memberSearch) children(parent uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if !s.graph.IsTree() {
			slices.Values(s.graph.Downward().Of(parent))(yield)
			return
		}
		for child := parent + 1; child < s.graph.End(parent) && yield(child); {
			child = s.graph.End(child)
		}
	}
}

func (s *memberSearch) hasThreeChildren(parent uint32) bool {
	count := 0
	for range s.children(parent) {
		count++
		if count == 3 {
			return true
		}
	}
	return false
}

// largestChild returns the one that is larger than all the others, or else the parent. It counts the others that have a sum.
func (s *memberSearch) largestChild(parent uint32) (largest uint32, others int) {
	size := 0.0
	largest = parent
	for child := range s.children(parent) {
		own := s.sizes[child]
		others += mem.Bit(own != 0)
		if own > size {
			largest, size = child, own
		} else if own == size {
			largest = parent
		}
	}
	return largest, others - 1
}

// suspectFamilies marks the parents among whose children to look.
func (s *memberSearch) suspectFamilies(ctx context.Context) ([]bool, error) {
	families := make([]bool, s.graph.Len())
	for parent := range uint32(len(families)) {
		families[parent] = (!s.graph.IsLeaf(parent) || s.thorough) && s.hasThreeChildren(parent)
		if !families[parent] || s.thorough {
			continue
		}
		if err := s.measureMembers(ctx); err != nil {
			return nil, err
		}
		largest, _ := s.largestChild(parent)
		share := s.sizes[largest] / math.Abs(s.sizes[parent])
		families[parent] = 0.35 < share && share < 0.65
	}
	return families, nil
}

// A suspect is a member with its record in the cells where it occurs.
type suspect struct {
	member uint32
	// occurs counts those cells, and alone those in which it has no sibling.
	occurs, alone int
	// matches are those in which it is its siblings' sum, and telling those that habit does not explain.
	matches int
	telling []sum
}

// compare returns the members that are their siblings' sum in some cell.
func (s *memberSearch) compare(families []bool) (suspects []*suspect, err error) {
	entries, err := s.entries(s.key, s.graph, families)
	unit := scaleOf(len(entries), func(i int) float64 { return entries[i].value })
	repeats := map[int64]int{}
	for _, e := range entries {
		repeats[abs(unit.units(e.value))] += mem.Bit(s.graph.IsLeaf(e.member))
	}
	byMember := map[uint32]*suspect{}
	for cell := range familyCells(entries) {
		for _, total := range totalsAmong(cell, unit) {
			member := cell[total.entry].member
			if byMember[member] == nil {
				byMember[member] = &suspect{member: member}
				suspects = append(suspects, byMember[member])
			}
			byMember[member].matches++
			if repeats[abs(total.total)] <= 1 && repeats[total.largest] <= 1 && !total.isRoundShare() {
				byMember[member].telling = append(byMember[member].telling, total.sum)
			}
		}
	}
	for cell := range familyCells(entries) {
		for _, e := range cell {
			if found := byMember[e.member]; found != nil {
				found.occurs++
				found.alone += mem.Bit(len(cell) == 1)
			}
		}
	}
	slices.SortFunc(suspects, func(a, b *suspect) int { return cmp.Compare(a.member, b.member) })
	return suspects, err
}

type siblingSum struct {
	sum
	entry int
}

// totalsAmong returns the members of one family in one cell that equal the others
// together, within rounding or 0.1%. There are at most two that are worth telling.
func totalsAmong(cell []entry, unit scale) (totals []siblingSum) {
	all := int64(0)
	for _, e := range cell {
		all += unit.units(e.value)
	}
	for i := 0; i < len(cell) && len(cell) > 1 && len(totals) < 2; i++ {
		own := unit.units(cell[i].value)
		gap, rounding := abs(all-2*own), int64(len(cell)/2)
		if own == 0 || gap > max(rounding, abs(own)/1000) {
			continue
		}
		found := siblingSum{sum{total: own, loose: gap > rounding}, i}
		for other, e := range cell {
			if other != i {
				found.add(unit.units(e.value))
			}
		}
		if found.parts == 1 { // with one sibling it matches, but proves nothing
			found.largest = abs(own)
		}
		totals = append(totals, found)
	}
	return totals
}

func (s *memberSearch) isBeyondChance(c *suspect) bool {
	return 10*c.matches >= 9*(c.occurs-c.alone) && chanceOfCells(c.telling, s.graph.Len()-1) < unlikely
}

// isSettled reports whether a member's rows mostly have their amount in the next row too.
// Where all bills are paid, the creditors' debits equal those of all other accounts.
func (s *memberSearch) isSettled(ctx context.Context, member uint32) bool {
	s.sheet.load(ctx, false)
	rows, repeated := 0, 0
	for _, sample := range s.samples {
		e := slices.Index(sample.encoders(), s.encoder)
		if sample.feed != s.feed || sample.input != s.partial.Input || e < 0 {
			continue
		}
		for _, f := range sample.inWindow(s.window) {
			at, ok := s.sheet.find(f.spot)
			if ok && s.known[s.key].Code(f.ids[e]) == member {
				rows++
				repeated += mem.Bit(at+1 < len(s.sheet.rows) && slices.Contains(s.sheet.amounts(s.sheet.rows[at+1]), math.Abs(f.value)))
			}
		}
	}
	return 2*repeated > rows
}

// accuse returns the error for a member that is a total, if a written cell adds it to a sibling.
func (s *memberSearch) accuse(ctx context.Context, member uint32, evidence string) (*source.Error, error) {
	families := make([]bool, s.graph.Len())
	families[s.parent(member)] = true
	added, err := s.isAdded(member)
	place := s.placeOf(member)
	if !added || err != nil || s.isExempt(place) {
		return nil, err
	}
	suspects, err := s.compare(families)
	matches := slices.ContainsFunc(suspects, func(c *suspect) bool { return c.member == member && c.matches == c.occurs })
	name := s.step(member)
	if s.encoder.IsDeclared() {
		name = s.graph.ID(member)
	}
	found := &Error{
		Evidence: fmt.Sprintf("column %s: %s %s", text.Quote(s.encoder.ColumnNames()), text.Quote(name), evidence),
		Fix:      s.fixFor(s.encoder, member, matches),
	}
	return &source.Error{Place: place, Err: found}, cmp.Or(err, ctx.Err())
}

// isAdded reports whether a written cell adds a member to one of its siblings. Base cells that
// agree in all other keys settle it at once; of the rest, it tries the first few against each other.
func (s *memberSearch) isAdded(member uint32) (bool, error) {
	const mostTried = 128
	var own, others [][]uint32
	under, siblings := s.graph.Descendants([]uint32{member}), s.graph.Descendants([]uint32{s.parent(member)})
	err := s.each(func(ids []uint32, _ float64) {
		if code := s.known[s.key].Code(ids[s.key]); under[code] {
			own = s.keepFirst(own, ids, mostTried)
		} else if siblings[code] {
			others = s.keepFirst(others, ids, mostTried)
		}
	})
	for _, a := range own {
		if slices.ContainsFunc(others, func(b []uint32) bool { return s.written.adds(a, b) }) {
			return true, err
		}
	}
	// The first cells of a total that occurs in few need not meet the first of its siblings.
	added := false
	err = cmp.Or(err, s.each(func(ids []uint32, _ float64) {
		if code := s.known[s.key].Code(ids[s.key]); !added && siblings[code] && !under[code] {
			added = slices.ContainsFunc(own, func(a []uint32) bool { return s.agreeElsewhere(a, ids) && s.written.adds(a, ids) })
		}
	}))
	return added, err
}

func (s *memberSearch) agreeElsewhere(a, b []uint32) bool {
	return slices.Equal(a[:s.key], b[:s.key]) && slices.Equal(a[s.key+1:], b[s.key+1:])
}

// keepFirst adds a cell to a list that keeps the first in the order of their codes.
func (s *memberSearch) keepFirst(cells [][]uint32, ids []uint32, most int) [][]uint32 {
	at, found := slices.BinarySearchFunc(cells, ids, func(a, b []uint32) int {
		for key := range a {
			if order := cmp.Compare(s.known[key].Code(a[key]), s.known[key].Code(b[key])); order != 0 {
				return order
			}
		}
		return 0
	})
	if found || at >= most {
		return cells
	}
	cells = slices.Insert(cells, at, slices.Clone(ids))
	return cells[:min(len(cells), most)]
}

// placeOf returns where a fact first names a member, or one under it.
func (s *memberSearch) placeOf(member uint32) source.Place {
	if !s.encoder.IsDeclared() {
		return s.encoder.FirstPlace(s.graph.Descendants([]uint32{member}))
	}
	for _, sample := range s.samples {
		e := slices.Index(sample.encoders(), s.encoder)
		for _, f := range sample.inWindow(s.window) {
			if s.known[s.key].Code(f.ids[e]) == member {
				return s.window.place(f.spot)
			}
		}
	}
	return s.encoder.At
}
