package query

import (
	"context"
	"fmt"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// targets are the cells that a table asks for.
type targets struct {
	// Codes are positions in names at first, and the axes' codes once bound.
	roll.Targets
	names [][]target // by axis, in the order of the file
}

// A target is a member as a job names it, and where it first does.
type target struct {
	text string
	at   source.Place
}

func (t *table) readTargets(ctx context.Context) error {
	request := source.Request{Workers: 1} // one worker keeps the order
	for _, by := range t.By {
		request.Need(by.Dimension, source.Text)
	}
	all := &targets{names: make([][]target, len(t.By))}
	all.Codes = make([][]uint32, len(t.By))
	positions := make([]source.Memo[uint32], len(t.By))
	var buffer []uint32
	t.targets = all
	return t.Targets.Scan(ctx, request, func(_ int, batch source.Batch) error {
		for i := range t.By {
			texts := batch.Texts(i, nil)
			if faults := textFaults(texts); faults != nil {
				return placed(batch.Place(faults[0].Row), faults[0].Err)
			}
			table := positions[i].Table(texts.Dict, func(uint32) uint32 { return cube.Omitted })
			var bits uint32
			if buffer, bits = translate(buffer, table, texts.Codes); bits == cube.Omitted {
				for row, code := range texts.Codes {
					if table[code] == cube.Omitted {
						table[code] = uint32(len(all.names[i]))
						all.names[i] = append(all.names[i], target{texts.Dict.Text(code), batch.Place(row)})
					}
					buffer[row] = table[code]
				}
			}
			all.Codes[i] = append(mem.Reserve(all.Codes[i], all.Len+len(buffer)), buffer...)
		}
		all.Len += batch.Len()
		return nil
	})
}

// bind turns the names into codes, and adds the axes that the table does not show.
func (all *targets) bind(t *table) error {
	var problems []*source.Error
	for i, a := range t.axes {
		if i >= len(t.By) {
			all.Codes = append(all.Codes, a.constant(all.Len))
			continue
		}
		codes := make([]uint32, len(all.names[i]))
		for n, name := range all.names[i] {
			var err error
			if codes[n], err = a.one(name.text); err != nil {
				if problems = append(problems, placed(name.at, err)); t.scan.options.Problem == nil {
					break
				}
			}
		}
		mem.Gather(all.Codes[i], codes, all.Codes[i])
	}
	return t.scan.tolerateAll(problems)
}

// one returns the member that a name stands for.
func (a *axis) one(name string) (uint32, error) {
	if code, ok := a.shown.Find(name, false); ok {
		return code, nil
	}
	codes, err := a.lookUp(a.shown, a.spelled(name))
	if len(codes) > 1 {
		err = fmt.Errorf("several members of %s have the label %s; name one by its id", a.Name, text.Quote(name))
	}
	if err != nil {
		return 0, err
	}
	return codes[0], nil
}
