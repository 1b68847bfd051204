package result

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
)

// Pivot is the stage that makes columns of the members of a result's last key that
// have any row.
type Pivot struct {
	Dimension string
	// MaxCells counts the empty cells too, since a pivot writes them.
	MaxCells int64
}

// Pivoted says which measure of which member a pivot's column holds.
type Pivoted struct {
	Measure string
	Key     *Key
	Member  uint32
}

func (p Pivot) String() string { return "pivot " + p.Dimension }

// Apply implements [Stage]. It reads the result once, to learn the columns.
func (p Pivot) Apply(ctx context.Context, long *Result) (*Result, error) {
	members, err := p.members(ctx, long)
	if err != nil {
		return nil, err
	}
	last := len(long.Keys) - 1
	across := (*graph.Graph)(long.Keys[last].Frame)
	wide := &Result{Name: long.Name, Keys: long.Keys[:last]}
	for _, measure := range long.Columns {
		for _, member := range members {
			column := measure
			column.Name = across.ID(member)
			column.Pivot = &Pivoted{measure.Name, &long.Keys[last], member}
			if len(long.Columns) > 1 {
				column.Name = measure.Name + " " + column.Name
			}
			wide.Columns = append(wide.Columns, column)
		}
	}
	positions := make([]int, across.Len())
	for position, member := range members {
		positions[member] = position
	}
	wide.Stream = func(ctx context.Context, newPart func() Part) error {
		rows := newPivoter(newPart(), wide, positions, len(members))
		if err := long.Each(ctx, rows.add); err != nil {
			return err
		}
		return rows.flush()
	}
	return wide, nil
}

// members lists those of the last key that have any row, in order.
func (p Pivot) members(ctx context.Context, long *Result) (members []uint32, err error) {
	last := len(long.Keys) - 1
	used, row := make([]bool, long.Keys[last].Frame.Len()), make([]uint32, last)
	rows := int64(0)
	err = long.Each(ctx, func(block *Block) error {
		for cell, member := range block.Members[last] {
			if !used[member] {
				used[member] = true
				members = append(members, member)
			}
			begins := rows == 0
			for key, codes := range block.Members[:last] {
				begins = begins || row[key] != codes[cell]
				row[key] = codes[cell]
			}
			if begins {
				rows++
			}
		}
		if rows*int64(len(members)) > p.MaxCells {
			return fmt.Errorf("the pivot has more than the limit of %d cells; pivot a smaller dimension, or raise --max-cells", p.MaxCells)
		}
		return nil
	})
	if last == 0 && members == nil {
		members = []uint32{0} // a result has some column
	}
	slices.Sort(members)
	return members, err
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
		p.rows.Values[i].Numbers = new(decimal.Vector)
		if column.Words != nil {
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
		values.Numbers.Resize(p.rows.Len)
		if values.Marks != nil {
			values.Marks = values.Marks[:p.rows.Len]
		}
	}
	return deliver(p.part, &p.rows)
}
