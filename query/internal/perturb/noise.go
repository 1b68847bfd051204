package perturb

import (
	"errors"
	"math/big"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A perturber is one worker's [confidentiality.NoiseTable], for a column at a time.
type perturber struct {
	table *confidentiality.NoiseTable
	// steps has the table's rows by count, with their bounds in units of which so many make 1.
	steps [][]step
	units int64
}

type step struct{ bound, noise int64 }

var errInexactKeys = errors.New("the record keys have too many digits to be added exactly; give them at most 24 places")

// perturb returns what to publish for each count, in the memory of buffer.
func (p *perturber) perturb(buffer, counts []int64, keys *decimal.Vector) ([]int64, error) {
	published := mem.Zeroed(buffer, len(counts))
	units, fits := decimal.New(1, 0).Scaled(keys.Scale)
	if keys.Form == decimal.Narrow && fits {
		p.rescale(units)
		for row, count := range counts {
			if count > 0 {
				published[row] = count + p.noiseOf(count, keys.Ints[row]%units)
			}
		}
		return published, nil
	}
	for row, count := range counts {
		sum, exact := keys.Exact(row)
		if count > 0 && !exact {
			return nil, errInexactKeys
		}
		published[row] = p.table.Perturb(count, sum)
	}
	return published, nil
}

// noiseOf counts the bounds that the key has reached, without a branch to mispredict.
func (p *perturber) noiseOf(count, key int64) int64 {
	steps := p.steps[min(count, int64(len(p.steps)-1))]
	reached := 0
	for _, s := range steps {
		reached += mem.Bit(s.bound <= key)
	}
	return steps[reached].noise
}

// rescale rounds the bounds up: among keys of two places, 0.33 is below 0.333 as it is below 0.34.
func (p *perturber) rescale(units int64) {
	if p.units == units {
		return
	}
	p.steps, p.units = nil, units
	for _, row := range p.table.Rows() {
		if int(row.Count) == len(p.steps) {
			p.steps = append(p.steps, nil)
		}
		scaled := row.Bound.Rat()
		scaled.Mul(scaled, big.NewRat(units, 1))
		bound := new(big.Int).Quo(scaled.Num(), scaled.Denom()).Int64() + int64(mem.Bit(!scaled.IsInt()))
		p.steps[row.Count] = append(p.steps[row.Count], step{bound, row.Noise})
	}
}
