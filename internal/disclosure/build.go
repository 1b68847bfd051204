package disclosure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A builder states a study as a problem.
type builder struct {
	*layout
	judge
	problem model.Problem
	rows    []row
	origins []origin // by cell
	// quantities are the measures, and then those that are derived from them.
	quantities []*atoms

	rowNumbers []map[string]int32       // by table and members; with targets, those alone
	secrets    map[string]int32         // the sensitive cells without weights, by their atoms
	floored    map[int32]bool           // the atoms of counts that are known to be at least 1
	owners     map[int]map[uint32]int32 // by family and contributor
	parts      float64
	forced     bool // some table has a row that must be published
}

// noTable is the table of a row that stands for common knowledge.
const noTable = -1

// A row is one that a table writes.
type row struct {
	table   int
	members []uint32
	status  Status
	worth   float64 // its share of the value of each measure, added up
}

// An origin says which cell of which view a cell of the problem is.
type origin struct {
	*view
	of      *atoms
	members []uint32
	less    string // for a remainder, along what it was taken
	outside string // for the other leaves of a secret dimension, the one that has all the facts
	// rest is set if the cell is sensitive for one of its rests, which has this value.
	rest  string
	value exact.Number
}

// withRest notes the rest that a verdict is on, if any.
func (o origin) withRest(found verdict) (origin, error) {
	if found.rest == nil {
		return o, nil
	}
	sums := found.rest.sums.Grossed
	var total decimal.Vector
	err := makeExact(&total, addUp(&state.Numbers{}, 1, make([]uint32, sums.Len()), sums, cube.Sequence(sums.Len()), nil), 0, 1)
	if err == nil {
		o.rest, o.value = found.rest.name, exact.Decimal(total.Decimal(0))
	}
	return o, err
}

func (b *builder) finding(cell int32, problem string) Finding {
	o := b.origins[cell]
	f := Finding{
		TableName: b.Tables[o.table].Name, Table: o.table, Subject: cmp.Or(o.rest, o.Name),
		Partial: o.cut == leftOut || o.cut == crossing, Less: o.less, Problem: problem,
	}
	if o.outside != "" {
		f.Subject += " outside " + o.outside
	}
	f.Elsewhere = isElsewhere(o.axes, o.members)
	for i, member := range o.members {
		g := o.axes[i].Graph
		size := uint32(g.Len())
		f.Members = append(f.Members, g.Node(member%size))
		f.Own = append(f.Own, member >= size)
	}
	return f
}

func (s *Study) build(ctx context.Context) (*builder, error) {
	l, err := s.layOut()
	if err != nil {
		return nil, err
	}
	b := &builder{
		layout: l, judge: newJudge(l.Rules, l.Contributors, l.facts),
		secrets: map[string]int32{}, floored: map[int32]bool{}, owners: map[int]map[uint32]int32{},
	}
	b.problem.Decided = map[int32]model.Decision{}
	for _, t := range l.tables {
		b.rowNumbers = append(b.rowNumbers, t.targetRows())
	}
	identities := l.identities()
	family := families(len(s.Measures), identities)
	l.stateCounts(family)
	if err := b.addMeasures(ctx, family); err != nil {
		return nil, err
	}
	for _, terms := range identities {
		b.addIdentity(terms)
	}
	for _, c := range l.combinations {
		if err := b.addDerived(ctx, l.combined(c)); err != nil {
			return nil, err
		}
	}
	return b, b.addRests(ctx)
}

// addRests gives each pair and each common rest a quantity, and then tests what other rests the cells have.
func (b *builder) addRests(ctx context.Context) error {
	tested := map[string]bool{}
	for _, c := range append(b.pairs(), b.commonRests()...) {
		tested[c.key()] = true
		if len(c.Terms) < fewestForRest { // either may be the part
			tested[c.turned().key()] = true
		}
		d, ok := b.differenceOf(c)
		if !ok {
			continue
		}
		if err := b.addDerived(ctx, d); err != nil {
			return err
		}
	}
	return b.addRestTesters(ctx, tested)
}

func (b *builder) addMeasures(ctx context.Context, families []int) error {
	for measure, amounts := range b.Measures {
		family := slices.DeleteFunc(b.columns(), func(c shown) bool { return families[c.Measure] != families[measure] })
		own := slices.DeleteFunc(slices.Clone(family), func(c shown) bool { return c.Measure != measure })
		a := b.group(amounts, own, family)
		a.borrowed = b.borrow(own, family)
		if err := b.addQuantity(ctx, families[measure], a); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addDerived(ctx context.Context, d derived) error {
	a := b.group(d.Amounts, d.columns, d.columns)
	a.derived, a.difference = true, d.difference
	return b.addQuantity(ctx, len(b.quantities), a)
}

func (b *builder) addQuantity(ctx context.Context, family int, a *atoms) error {
	b.quantities = append(b.quantities, a)
	if err := b.addAtoms(family, a); err != nil {
		return err
	}
	for _, v := range b.views(a) {
		if err := b.addView(ctx, a, &v); err != nil {
			return err
		}
		if err := b.addSecrets(ctx, a, &v); err != nil {
			return err
		}
	}
	return b.addCrossings(ctx, a)
}

func (t *table) targetRows() map[string]int32 {
	rows := map[string]int32{}
	if t.Targets != nil {
		members := make([]uint32, len(t.By))
		for target := range t.Targets.Len {
			for i, codes := range t.Targets.Codes[:len(t.By)] {
				members[i] = codes[target]
			}
			rows[string(mem.Bytes(members))] = model.Unwritten
		}
	}
	return rows
}

// bytesPerPart is about what the problem and its search take for each atom in each cell.
const bytesPerPart = 32

func (s *Study) mostParts() float64 {
	if s.Memory > 0 {
		return min(math.MaxInt32, max(1<<20, float64(s.Memory/bytesPerPart)))
	}
	return math.MaxInt32
}

func (b *builder) addView(ctx context.Context, a *atoms, v *view) error {
	w := &walk{view: *v, keys: b.keys, source: a}
	parts, err := w.prepare()
	if err != nil {
		return err
	}
	limit := b.mostParts()
	if b.parts += parts; b.parts > limit {
		return fmt.Errorf("the tables are too large to protect: their base cells count in over %.0f cells in all, written or not; use fewer dimensions, levels or measures, or raise --memory", limit)
	}
	lines := newLineFinder(v)
	w.visit = func(members []uint32, parts []part) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		id, err := b.addCell(a, v, members, parts)
		lines.note(members, id)
		return err
	}
	if err := w.run(); err != nil {
		return err
	}
	if !a.derived { // its lines would repeat those of its terms
		b.problem.Lines = append(b.problem.Lines, lines.whole()...)
	}
	return nil
}

// addCell returns the cell's number in the problem, or -1 if it is neither written nor sensitive.
func (b *builder) addCell(a *atoms, v *view, members []uint32, parts []part) (int32, error) {
	if a.Count && !a.derived && b.isKnownToCount(v, members) && v.cut != bridge {
		b.floor(a, parts)
	}
	found, err := b.test(a, parts)
	cell := model.Cell{Row: b.rowOf(v, members), Sensitive: found.status != Safe, Incidental: v.incidental(members)}
	if err != nil || cell.Row == model.Unwritten && !cell.Sensitive {
		return -1, err
	}
	cell.Atoms, cell.Weights = a.terms(parts)
	size := found.size
	if cell.Row != model.Unwritten {
		b.decide(a, &cell, &found)
	}
	cell.Level = found.level.Mul(a.unit)
	from, err := origin{view: v, of: a, members: slices.Clone(members)}.withRest(found)
	next := int32(len(b.problem.Cells))
	id := b.add(cell, from)
	if id != next || err != nil {
		return -1, err
	}
	if cell.Row != model.Unwritten {
		a.written = append(a.written, id)
		b.rows[cell.Row].status = b.rows[cell.Row].status.Or(found.status)
		// Measures have units of their own, so a row is worth its share of each.
		if a.total > 0 && !a.derived && (!a.Count || !b.hasSums(v.table)) {
			b.problem.Costs[cell.Row] += found.size / a.total
			b.rows[cell.Row].worth += size / a.total
		}
	}
	return id, nil
}

// add returns a cell's number in the problem. One that no row holds may be there already.
func (b *builder) add(cell model.Cell, from origin) int32 {
	id := int32(len(b.problem.Cells))
	if cell.Sensitive && cell.Weights == nil {
		name := mem.Bytes(cell.Atoms)
		earlier, known := b.secrets[string(name)]
		if known && cell.Row == model.Unwritten {
			return earlier
		}
		b.secrets[string(name)] = id
	}
	b.problem.Cells = append(b.problem.Cells, cell)
	b.origins = append(b.origins, from)
	return id
}

func (b *builder) hasSums(table int) bool {
	return slices.ContainsFunc(b.Tables[table].Columns, func(c Column) bool { return !b.Measures[c.Measure].Count })
}

// terms returns the parts as the problem has them.
func (a *atoms) terms(parts []part) (ids []int32, weights []exact.Number) {
	weighted := slices.ContainsFunc(parts, func(p part) bool { return p.weight != one })
	ids = make([]int32, 0, len(parts))
	for _, p := range parts {
		if p.weight.Sign() == 0 {
			continue
		}
		if ids = append(ids, a.first+p.atom); weighted {
			weights = append(weights, exact.Decimal(p.weight))
		}
	}
	return ids, weights
}

// floor keeps a count at 1 or more, as a reader knows it to be, by keeping its largest atom so.
func (b *builder) floor(a *atoms, parts []part) {
	var largest *model.Atom
	var picked int32
	for _, p := range parts {
		id := a.first + p.atom
		if b.floored[id] {
			return
		}
		if atom := &b.problem.Atoms[id]; largest == nil || atom.Room.Cmp(largest.Room) > 0 {
			largest, picked = atom, id
		}
	}
	if largest.Room.Sign() > 0 { // else the cell has only blanks
		largest.Room, b.floored[picked] = largest.Room.Sub(exact.Int(1)), true
	}
}

// rowOf returns the row that writes a cell, which it adds if it is new.
func (b *builder) rowOf(v *view, members []uint32) int32 {
	t := &b.tables[v.table]
	if v.cut != whole || !t.mayWrite(members) {
		return model.Unwritten
	}
	members = members[:len(t.By)]
	switch number, known := b.rowNumbers[v.table][string(mem.Bytes(members))]; {
	case known && number != model.Unwritten:
		return number
	case !known && t.Targets != nil:
		return model.Unwritten
	}
	number := int32(len(b.rows))
	b.rowNumbers[v.table][string(mem.Bytes(members))] = number
	b.addRow(v.table, members)
	return number
}

func (b *builder) addRow(table int, members []uint32) {
	b.rows = append(b.rows, row{table: table, members: slices.Clone(members)})
	b.problem.Costs = append(b.problem.Costs, 0)
}
