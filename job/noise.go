package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// A Perturbation protects counts by the cell key method.
type Perturbation struct {
	// Key is the column of record keys.
	Key string
	// Table has the columns i and v, and last an upper bound, as R's ptable writes them.
	Table Source
}

func (p *Perturbation) form() form.Form {
	return form.Keys{
		{Name: "key", Form: form.Name(&p.Key), Required: true, Help: "The column of record keys, from 0 up to 1."},
		{Name: "table", Form: p.Table.form(p.Table.keys()), Required: true, Help: "The perturbation table, as marrow ptable or R's ptable writes it."},
	}
}

func (p *planner) perturbation(ctx context.Context) *query.Perturbation {
	c := p.job.Confidentiality
	if c.Perturb == nil {
		return nil
	}
	file := c.Perturb.Table
	file.Spelling.Decimal = cmp.Or(file.Spelling.Decimal, ".") // or a bound of 1.000 would be in doubt
	planned := &query.Perturbation{Key: c.Perturb.Key}
	rows, err := p.open(file)
	if err == nil {
		planned.Table, err = readNoiseTable(ctx, rows)
	}
	p.note(placed(c.lines.Of("perturb"), err))
	return planned
}

func readNoiseTable(ctx context.Context, file source.Source) (*confidentiality.NoiseTable, error) {
	columns, err := file.Columns(ctx, []string{"i", "v"})
	if err != nil {
		return nil, err
	}
	if len(columns) < 3 || slices.Contains([]string{"i", "v"}, text.Caseless(columns[len(columns)-1])) {
		return nil, errors.New("a perturbation table needs the columns i and v, and last an upper bound")
	}
	request := source.Request{Workers: 1}
	for _, name := range []string{"i", "v", columns[len(columns)-1]} {
		request.Needs = append(request.Needs, source.Need{Column: name, Kind: source.Number})
	}
	var rows []confidentiality.NoiseRow
	var places []source.Place
	err = file.Scan(ctx, request, func(_ int, batch source.Batch) error {
		for row := range batch.Len() {
			read, err := noiseRow(batch, row)
			if err != nil {
				return placed(batch.Place(row), err)
			}
			rows, places = append(rows, read), append(places, batch.Place(row))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	table, err := confidentiality.NewNoiseTable(rows)
	if blame, ok := errors.AsType[*confidentiality.NoiseRowError](err); ok {
		return nil, placed(places[blame.Row], blame.Err)
	}
	return table, err
}

func noiseRow(batch source.Batch, row int) (read confidentiality.NoiseRow, err error) {
	var values [3]decimal.Decimal
	for need := range values {
		numbers := batch.Numbers(need, source.Rows{uint32(row)})
		if len(numbers.Faults) > 0 {
			return read, numbers.Faults[0].Err
		}
		if values[need], err = decimal.Parse(string(numbers.Append(nil, 0, 0))); err != nil {
			return read, errors.New("a row of a perturbation table needs a count i, a noise v and an upper bound")
		}
	}
	count, countIsWhole := values[0].Trim(0).Scaled(0)
	noise, noiseIsWhole := values[1].Trim(0).Scaled(0)
	if !countIsWhole || !noiseIsWhole {
		return read, errors.New("i and v must be whole numbers, as they are in a perturbation table for counts")
	}
	return confidentiality.NoiseRow{Count: count, Noise: noise, Bound: values[2]}, nil
}
