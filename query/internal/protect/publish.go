package protect

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// Publication returns the stage that makes a table's result safe, or nil if the
// table is not published. Such a table must give no result but its review.
func (r *Run) Publication(i int) result.Stage {
	if !r.tables[i].Publish {
		return nil
	}
	return hideStage{r.statusesOf(i), r.Tables[i].Pivot != ""}
}

// statuses are those of one table's rows in a pattern.
type statuses struct {
	pattern *disclosure.Pattern
	index   int
	table   *table.Table
}

func (r *Run) statusesOf(i int) statuses { return statuses{r.pattern, i, r.Tables[i]} }

// reader returns one worker's look-up, for a result whose keys may be in a pivot's order.
func (s statuses) reader(keys []result.Key) func(*result.Block) []uint8 {
	members := make([]uint32, len(keys))
	var axes []int
	for _, key := range keys {
		axes = append(axes, s.table.AxisNamed(key.Name))
	}
	var found []uint8
	return func(block *result.Block) []uint8 {
		found = mem.Zeroed(found, block.Len)
		for row := 0; s.pattern != nil && row < block.Len; row++ {
			for key, axis := range axes {
				members[axis] = block.Members[key][row]
			}
			found[row] = uint8(s.pattern.Status(s.index, members))
		}
		return found
	}
}

// A hideStage empties every measure of a hidden row, and gives no reason. It marks
// such rows with x in each measure of a pivot, and else in a last column.
type hideStage struct {
	statuses
	pivoted bool
}

func (hideStage) String() string { return "hide the sensitive cells, and those that protect them" }

func (s hideStage) Apply(_ context.Context, in *result.Result) (*result.Result, error) {
	columns := slices.Clone(in.Columns)
	if s.pivoted {
		for i := range columns {
			columns[i].Words = []string{"x"}
		}
	} else {
		columns = append(columns, result.Column{Name: statusColumn, Words: []string{safeWord, "hidden"}, OnlyWords: true})
	}
	return result.Map(in, columns, func() func(*result.Block) {
		statusesIn, shown := s.reader(in.Keys), make([]decimal.Vector, len(in.Columns))
		return func(block *result.Block) { s.hide(block, statusesIn(block), shown) }
	}), nil
}

// hide works on copies, since a formula may keep its vector.
func (s hideStage) hide(block *result.Block, marks []uint8, shown []decimal.Vector) {
	for i := range block.Values {
		shown[i].Take(block.Values[i].Numbers, cube.Sequence(block.Len))
		for row, status := range marks {
			if disclosure.Status(status) != disclosure.Safe {
				shown[i].SetEmpty(row)
			}
		}
		block.Values[i].Numbers = &shown[i]
		if s.pivoted {
			block.Values[i].Marks = marks
		}
	}
	for row, status := range marks {
		marks[row] = uint8(mem.Bit(disclosure.Status(status) != disclosure.Safe) + mem.Bit(!s.pivoted))
	}
	if !s.pivoted {
		block.Values = append(block.Values, result.Values{Marks: marks})
	}
}
