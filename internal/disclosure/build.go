package disclosure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A builder states a study as a problem.
type builder struct {
	*layout
	tester     *Tester
	problem    model.Problem
	rows       []row
	origins    []origin // by cell
	quantities []*atoms

	contributors []uint32           // by fact, numbered from 0
	rowNumbers   []map[string]int32 // by table and members; with targets, those alone
	secrets      map[string]int32   // the sensitive cells without weights, by their atoms
	floored      map[int32]bool     // the atoms of counts that are known to be at least 1
	parts        float64

	// For adding a cell up by contributor.
	places     []uint32 // by contributor, the row in the sums plus 1
	into, from []uint32
	weights    []decimal.Decimal
}

// A row is one that a table writes.
type row struct {
	table   int
	members []uint32
	status  Status
}

// An origin says which cell of which view a cell of the problem is.
type origin struct {
	*view
	members []uint32
	less    string // for a remainder, along what it was taken
}

func (o origin) finding(problem string) Finding {
	f := Finding{Table: o.table, Column: o.index, Partial: o.cut == leftOut || o.cut == crossing, Less: o.less, Problem: problem}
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
	b := &builder{layout: l, tester: NewTester(s.Rules), secrets: map[string]int32{}, floored: map[int32]bool{}}
	b.problem.Decided = map[int32]model.Decision{}
	var count int
	b.contributors, count = denseIDs(s.Contributors)
	b.places = make([]uint32, count)
	columns := make([][]shown, len(s.Measures))
	for number, t := range l.tables {
		b.rowNumbers = append(b.rowNumbers, t.targetRows())
		for i, c := range t.columns {
			columns[c.Measure] = append(columns[c.Measure], l.shown(number, i))
		}
	}
	for measure, columns := range columns {
		a := l.group(measure, columns)
		b.quantities = append(b.quantities, a)
		if err := b.addAtoms(measure, a); err != nil {
			return nil, err
		}
		for _, v := range l.views(a, columns) {
			if err := b.addView(ctx, a, &v); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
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

func (b *builder) addView(ctx context.Context, a *atoms, v *view) error {
	w := &walk{view: *v, keys: b.keys, source: a}
	parts, err := w.prepare()
	if err != nil {
		return err
	}
	limit := float64(math.MaxInt32)
	if b.Memory > 0 {
		limit = min(limit, max(1<<20, float64(b.Memory/bytesPerPart)))
	}
	if b.parts += parts; b.parts > limit {
		return fmt.Errorf("the tables are too large to protect: their base cells count in over %.0f cells in all, written or not; use fewer dimensions or levels, or raise --memory", limit)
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
	b.problem.Lines = append(b.problem.Lines, lines.whole()...)
	return nil
}

// addCell returns the cell's number in the problem, or -1 if it is neither written nor sensitive.
func (b *builder) addCell(a *atoms, v *view, members []uint32, parts []part) (int32, error) {
	if a.Count && v.finest(members) {
		b.floor(a, parts)
	}
	status, err := b.test(a, parts)
	cell := model.Cell{Row: b.rowOf(v, members), Sensitive: status != Safe, Incidental: v.incidental(members)}
	if err != nil || cell.Row == model.Unwritten && !cell.Sensitive {
		return -1, err
	}
	cell.Atoms, cell.Weights = a.terms(parts)
	if cell.Sensitive {
		cell.Level = b.tester.level().Mul(a.unit)
	}
	next := int32(len(b.problem.Cells))
	id := b.add(cell, origin{view: v, members: slices.Clone(members)})
	if id != next {
		return -1, nil
	}
	if cell.Row != model.Unwritten {
		a.written = append(a.written, id)
		b.rows[cell.Row].status = b.rows[cell.Row].status.Or(status)
		// Measures have units of their own, so a row is worth its share of each.
		if a.total > 0 && (!a.Count || !b.hasSums(v.table)) {
			b.problem.Costs[cell.Row] += b.tester.cell.Total.Float64() / a.total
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
	largest.Room, b.floored[picked] = largest.Room.Sub(exact.Int(1)), true
}

// test adds a cell's facts up by contributor, and applies the rules.
func (b *builder) test(a *atoms, parts []part) (Status, error) {
	b.into, b.from, b.weights = b.into[:0], b.from[:0], b.weights[:0]
	weighted := slices.ContainsFunc(parts, func(p part) bool { return p.weight != one })
	var contributors uint32
	for _, p := range parts {
		for _, fact := range a.of(p.atom) {
			place := &b.places[b.contributors[fact]]
			if *place == 0 {
				contributors++
				*place = contributors
			}
			if b.into, b.from = append(b.into, *place-1), append(b.from, fact); weighted {
				b.weights = append(b.weights, p.weight)
			}
		}
	}
	for _, fact := range b.from {
		b.places[b.contributors[fact]] = 0
	}
	var weights []decimal.Decimal
	if weighted {
		weights = b.weights
	}
	sums := Amounts{Count: a.Count, Plain: addUp(&a.plainSums, int(contributors), b.into, a.Plain, b.from, weights)}
	if sums.Grossed = sums.Plain; a.Grossed != a.Plain {
		sums.Grossed = addUp(&a.grossedSums, int(contributors), b.into, a.Grossed, b.from, weights)
	}
	return b.tester.Test(sums, 0, int(contributors))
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
	b.rows, b.problem.Costs = append(b.rows, row{table: v.table, members: slices.Clone(members)}), append(b.problem.Costs, 0)
	return number
}
