package confidentiality

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// A NoiseRow says that a true Count gets this Noise if its key is below Bound, and
// not below that of the row before.
type NoiseRow struct {
	Count, Noise int64
	Bound        decimal.Decimal
}

// A NoiseTable is the perturbation table of the cell key method. Each fact has a
// record key from 0 up to 1, and a count's key is the fractional part of the sum of
// its facts' keys. So the same facts get the same noise in every table.
type NoiseTable struct {
	// byCount has the rows of each count. Those of the greatest serve all counts above it.
	byCount [][]NoiseRow
}

// A NoiseRowError blames one of the rows given to [NewNoiseTable].
type NoiseRowError struct {
	Row int // from 0
	Err error
}

func (e *NoiseRowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row+1, e.Err) }

func (e *NoiseRowError) Unwrap() error { return e.Err }

// NewNoiseTable takes rows in the order of their counts, and then of their bounds.
// Those of count 0 may be left out.
func NewNoiseTable(rows []NoiseRow) (*NoiseTable, error) {
	if len(rows) == 0 {
		return nil, errors.New("the perturbation table has no rows")
	}
	one := decimal.New(1, 0)
	t := &NoiseTable{}
	if rows[0].Count != 0 {
		t.byCount = [][]NoiseRow{{{Bound: one}}}
	}
	for i, row := range rows {
		err := t.add(row)
		isLast := i == len(rows)-1 || rows[i+1].Count != row.Count
		if err == nil && isLast && row.Bound.Cmp(one) != 0 {
			err = fmt.Errorf("the last bound of count %d is %s, but must be 1", row.Count, row.Bound)
		}
		if err != nil {
			return nil, &NoiseRowError{i, err}
		}
	}
	if len(t.byCount) == 1 {
		return nil, errors.New("the perturbation table has no rows for a count above 0, so it would publish the true counts")
	}
	return t, nil
}

func (t *NoiseTable) add(row NoiseRow) error {
	next := int64(len(t.byCount))
	switch {
	case row.Count == next:
		t.byCount = append(t.byCount, nil)
	case row.Count != next-1:
		return fmt.Errorf("count %d stands where %d is due; the counts must follow each other without a gap", row.Count, next)
	}
	rows := t.byCount[row.Count]
	switch {
	case row.Count == 0 && row.Noise != 0:
		return errors.New("it moves the count 0, but a cell without facts has no key to choose its noise")
	case row.Noise < -row.Count:
		return fmt.Errorf("the noise %d would make the count %d negative", row.Noise, row.Count)
	case row.Noise > maxNoise:
		return fmt.Errorf("the noise %d is more than the limit of %d", row.Noise, maxNoise)
	case row.Bound.Sign() < 0 || len(rows) > 0 && row.Bound.Cmp(rows[len(rows)-1].Bound) < 0:
		return fmt.Errorf("the bound %s is below the one before it", row.Bound)
	}
	t.byCount[row.Count] = append(rows, row)
	return nil
}

const maxNoise = 1_000_000

// Rows lists the table.
func (t *NoiseTable) Rows() []NoiseRow {
	if t == nil {
		return nil
	}
	return slices.Concat(t.byCount...)
}

// Perturb returns what to publish for a true count, given the sum of its facts' record keys.
func (t *NoiseTable) Perturb(count int64, sumOfKeys decimal.Decimal) int64 {
	if t == nil || len(t.byCount) == 0 || count <= 0 {
		return 0
	}
	nearest, _ := sumOfKeys.Round(0)
	key, _ := sumOfKeys.Sub(nearest)
	if key.Sign() < 0 {
		key, _ = key.Add(decimal.New(1, 0))
	}
	rows := t.byCount[min(count, int64(len(t.byCount)-1))]
	return count + rows[slices.IndexFunc(rows, func(row NoiseRow) bool { return row.Bound.Cmp(key) > 0 })].Noise
}
