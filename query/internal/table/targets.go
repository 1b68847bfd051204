package table

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/source"
)

// targets are the cells that a table asks for.
type targets struct {
	// Codes are positions in mentions at first, and the axes' codes once bound.
	roll.Targets
	mentions [][]members.Mention // by axis, in the order of the file

	positions []source.Memo[uint32]
	buffer    []uint32
}

// ReadTargets reads the cells of a table that has [Spec.Targets].
func (t *Table) ReadTargets(ctx context.Context) error {
	request := source.Request{Workers: 1} // one worker keeps the order
	for _, by := range t.By {
		request.Need(by.Dimension, source.Text)
	}
	all := &targets{mentions: make([][]members.Mention, len(t.By)), positions: make([]source.Memo[uint32], len(t.By))}
	all.Codes = make([][]uint32, len(t.By))
	t.targets = all
	return t.Targets.Scan(ctx, request, func(_ int, batch source.Batch) error {
		for axis := range t.By {
			if err := all.add(batch, axis); err != nil {
				return err
			}
		}
		all.Len += batch.Len()
		return nil
	})
}

func (all *targets) add(batch source.Batch, axis int) error {
	texts := batch.Texts(axis, nil)
	if err := sourcekit.FirstFault(batch, texts); err != nil {
		return err
	}
	const unseen = cube.Omitted
	positionOf := all.positions[axis].Table(texts.Dict, func(uint32) uint32 { return unseen })
	var bits uint32
	all.buffer, bits = mem.Translate(all.buffer, positionOf, texts.Codes)
	for row := 0; bits == unseen && row < len(texts.Codes); row++ {
		code := texts.Codes[row]
		if positionOf[code] == unseen {
			positionOf[code] = uint32(len(all.mentions[axis]))
			all.mentions[axis] = append(all.mentions[axis], members.Mention{Name: texts.Dict.Text(code), At: batch.Place(row)})
		}
		all.buffer[row] = positionOf[code]
	}
	all.Codes[axis] = append(mem.Reserve(all.Codes[axis], all.Len+len(all.buffer)), all.buffer...)
	return nil
}

// bindTargets turns the names into codes.
func (t *Table) bindTargets() error {
	all := t.targets
	var problems []*source.Error
	for axis, mentions := range all.mentions {
		codes := make([]uint32, len(mentions))
		for i, m := range mentions {
			code, err := t.Axes[axis].FindTarget(m.Name)
			codes[i] = code
			if err == nil {
				continue
			}
			problems = append(problems, sourcekit.Placed(m.At, err))
			if !t.scan.Problems.WantsAll() {
				break
			}
		}
		mem.Gather(all.Codes[axis], codes, all.Codes[axis])
	}
	all.Targets = *t.targetsOf(all.Len, all.Codes)
	return t.scan.Problems.TolerateAll(problems)
}

// targetsOf adds the axes that the table does not show to some cells.
func (t *Table) targetsOf(cells int, shown [][]uint32) *roll.Targets {
	made := &roll.Targets{Len: cells, Codes: slices.Clone(shown)}
	for _, code := range t.StandsAt() {
		made.Codes = append(made.Codes, slices.Repeat([]uint32{code}, cells))
	}
	return made
}

// groupedBy moves each target up to the first that has the same members on the first axes.
func groupedBy(all *roll.Targets, axes int) *roll.Targets {
	firsts, firstOf := make([]uint64, all.Len), map[string]uint64{}
	key := make([]uint32, axes)
	for row := range firsts {
		for i := range key {
			key[i] = all.Codes[i][row]
		}
		text := string(mem.Bytes(key))
		if _, ok := firstOf[text]; !ok {
			firstOf[text] = uint64(row)
		}
		firsts[row] = firstOf[text]
	}
	order := slices.Clone(cube.Sequence(all.Len))
	radix.Sort(firsts, order)
	grouped := &roll.Targets{Len: all.Len}
	for _, codes := range all.Codes {
		grouped.Codes = append(grouped.Codes, mem.Gather(nil, codes, order))
	}
	return grouped
}

// WriteOnly makes these cells the targets of a table that is bound, each with a member for each of By.
func (t *Table) WriteOnly(cells [][]uint32) {
	shown := make([][]uint32, len(t.By))
	for _, members := range cells {
		for axis, member := range members {
			shown[axis] = append(shown[axis], member)
		}
	}
	t.targets = &targets{Targets: *t.targetsOf(len(cells), shown)}
}
