package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// pivotLast returns the table with its pivot as the last dimension shown, so that
// the cells of one pivoted row come together.
func (t *table) pivotLast() *table {
	at := t.axisNamed(t.Pivot)
	if t.Pivot == "" || at < 0 {
		return t
	}
	moved, given, last := *t, *t.Table, len(t.By)-1
	moved.Table, given.By, moved.axes = &given, move(t.By, at, last), move(t.axes, at, last)
	if t.targets != nil {
		moved.targets = &targets{Targets: roll.Targets{Len: t.targets.Len, Codes: move(t.targets.Codes, at, last)}}
		moved.targets.bringTogether(last)
	}
	return &moved
}

func move[T any](list []T, from, to int) []T {
	return slices.Insert(slices.Delete(slices.Clone(list), from, from+1), to, list[from])
}

// bringTogether moves each target up to the first that has the same members on the first axes.
func (all *targets) bringTogether(axes int) {
	firsts, order, key := make([]uint64, all.Len), slices.Clone(cube.Sequence(all.Len)), make([]uint32, axes)
	first := map[string]uint64{}
	for row := range firsts {
		for i := range key {
			key[i] = all.Codes[i][row]
		}
		text := string(mem.Bytes(key))
		if _, known := first[text]; !known {
			first[text] = uint64(row)
		}
		firsts[row] = first[text]
	}
	radix.Sort(firsts, order)
	for i, codes := range all.Codes {
		all.Codes[i] = mem.Gather(nil, codes, order)
	}
}

// pivotMembers marks the members of a result's last key that have any row. A pivot
// writes its empty cells too, so they count against the limit.
func (t *table) pivotMembers(ctx context.Context, long *Result) (used []bool, err error) {
	last, limit := len(long.Keys)-1, t.scan.options.MaxCells
	used = make([]bool, long.Keys[last].Frame.Len())
	var rows, columns int64
	row := make([]uint32, last)
	return used, long.Each(ctx, func(block *Block) error {
		for cell, member := range block.Members[last] {
			if !used[member] {
				used[member] = true
				columns++
			}
			begins := rows == 0
			for key, members := range block.Members[:last] {
				begins, row[key] = begins || row[key] != members[cell], members[cell]
			}
			if begins {
				rows++
			}
		}
		if rows*columns > limit {
			return t.fail(fmt.Errorf("the pivot has more than the limit of %d cells; pivot a smaller dimension, or raise --max-cells", limit))
		}
		return nil
	})
}

// pivot makes columns of the members of a result's last key that have any row.
func (t *table) pivot(ctx context.Context, long *Result) (*Result, error) {
	last := len(long.Keys) - 1
	across := (*graph.Graph)(long.Keys[last].Frame)
	used, err := t.pivotMembers(ctx, long)
	if err != nil {
		return nil, err
	}
	if last == 0 && !slices.Contains(used, true) {
		used[0] = true // a result has some column
	}
	wide := &Result{Name: long.Name, Keys: long.Keys[:last]}
	positions, members := make([]int, len(used)), 0
	for measure, column := range long.Columns {
		for member := range uint32(len(used)) {
			if !used[member] {
				continue
			}
			if column.Name = across.ID(member); len(long.Columns) > 1 {
				column.Name = long.Columns[measure].Name + " " + column.Name
			}
			if measure == 0 {
				positions[member] = members
				members++
			}
			wide.Columns = append(wide.Columns, column)
		}
	}
	wide.Stream = func(ctx context.Context, newPart func() Part) error {
		p := newPivoter(newPart(), wide, positions, members)
		if err := long.Each(ctx, p.add); err != nil {
			return err
		}
		return p.flush()
	}
	return wide, nil
}

// A pivoter gathers cells into wide rows.
type pivoter struct {
	part      Part
	columns   []Column
	positions []int // by member, its place among a measure's columns
	members   int
	rows      Block
	capacity  int
}

func newPivoter(part Part, wide *Result, positions []int, members int) *pivoter {
	const cellsPerBlock, fewestRows = 1 << 16, 4
	p := &pivoter{part: part, columns: wide.Columns, positions: positions, members: members}
	p.capacity = max(fewestRows, cellsPerBlock/max(1, len(p.columns)))
	p.rows = Block{Members: make([][]uint32, len(wide.Keys)), Values: make([]Values, len(p.columns))}
	for i, column := range p.columns {
		if p.rows.Values[i].Numbers = new(decimal.Vector); column.Words != nil {
			p.rows.Values[i].Marks = make([]uint8, p.capacity)
		}
	}
	p.begin()
	return p
}

// begin empties the block, and makes room for all its rows.
func (p *pivoter) begin() {
	p.rows.Len = 0
	for key := range p.rows.Members {
		p.rows.Members[key] = p.rows.Members[key][:0]
	}
	for i, column := range p.columns {
		values, form := &p.rows.Values[i], decimal.Narrow
		if column.Float {
			form = decimal.Float
		}
		values.Numbers.Shape(form, column.Scale, 0)
		values.Numbers.Resize(p.capacity)
		clear(values.Marks)
	}
}

func (p *pivoter) add(cells *Block) error {
	for cell := range cells.Len {
		if !p.continues(cells, cell) {
			if p.rows.Len == p.capacity {
				if err := p.flush(); err != nil {
					return err
				}
				p.begin()
			}
			for key := range p.rows.Members {
				p.rows.Members[key] = append(p.rows.Members[key], cells.Members[key][cell])
			}
			p.rows.Len++
		}
		position := p.positions[cells.Members[len(p.rows.Members)][cell]]
		for measure, from := range cells.Values {
			into := &p.rows.Values[measure*p.members+position]
			if from.Numbers != nil {
				into.Numbers.SetFrom(p.rows.Len-1, from.Numbers, cell)
			}
			if from.Marks != nil {
				into.Marks[p.rows.Len-1] = from.Marks[cell]
			}
		}
	}
	return nil
}

// continues reports whether a cell belongs in the last row.
func (p *pivoter) continues(cells *Block, cell int) bool {
	for key, members := range p.rows.Members {
		if p.rows.Len == 0 || members[p.rows.Len-1] != cells.Members[key][cell] {
			return false
		}
	}
	return p.rows.Len > 0
}

func (p *pivoter) flush() error {
	for i := range p.rows.Values {
		values := &p.rows.Values[i]
		if values.Numbers.Resize(p.rows.Len); values.Marks != nil {
			values.Marks = values.Marks[:p.rows.Len]
		}
	}
	return deliver(p.part, &p.rows)
}
