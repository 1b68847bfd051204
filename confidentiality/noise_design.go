package confidentiality

import (
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// A NoiseDesign says what a [NoiseTable] must do.
type NoiseDesign struct {
	// Greatest is how far a count may move, from 1 to 100.
	Greatest int
	Variance float64
	// Never lists small counts that must not be published, such as 1 and 2.
	Never []int
}

// Table returns the table that gives every count above 0 noise of mean 0 and of that
// variance. Of all such tables it has the greatest entropy, and so tells a reader least.
func (d NoiseDesign) Table() (*NoiseTable, error) {
	const limit = 100
	if d.Greatest < 1 || d.Greatest > limit {
		return nil, fmt.Errorf("the greatest noise must be from 1 to %d, not %d", limit, d.Greatest)
	}
	if slices.ContainsFunc(d.Never, func(count int) bool { return count < 1 || count > limit }) {
		return nil, fmt.Errorf("the counts that never appear must be from 1 to %d", limit)
	}
	// From the last count on, no noise leads below 0 or to a count that must not appear.
	last := d.Greatest
	if len(d.Never) > 0 {
		last += slices.Max(d.Never) + 1
	}
	if err := d.checkVariance(last); err != nil {
		return nil, err
	}
	var rows []NoiseRow
	for count := 1; count <= last; count++ {
		noises := d.noisesOf(count)
		rows = appendBounds(rows, count, noises, widestChances(noises, d.Variance))
	}
	return NewNoiseTable(rows)
}

func (d NoiseDesign) noisesOf(count int) (noises []float64) {
	for noise := -min(count, d.Greatest); noise <= d.Greatest; noise++ {
		if !slices.Contains(d.Never, count+noise) {
			noises = append(noises, float64(noise))
		}
	}
	return noises
}

// checkVariance refuses one that some count cannot have. If 1 must become 0 or 3, noise
// of mean 0 has the variance 1 × 2, and no other.
func (d NoiseDesign) checkVariance(last int) error {
	least, most := 0.0, math.Inf(1)
	for count := 1; count <= last; count++ {
		noises := d.noisesOf(count)
		above, hasZero := slices.BinarySearch(noises, 0)
		if above == 0 || noises[len(noises)-1] <= 0 {
			return fmt.Errorf("the count %d cannot move both down and up, so its noise cannot have the mean 0; allow a greater noise", count)
		}
		if !hasZero {
			least = max(least, -noises[above-1]*noises[above])
		}
		most = min(most, -noises[0]*noises[len(noises)-1])
	}
	switch {
	case least > most:
		return fmt.Errorf("no variance suits all the small counts; allow a greater noise than %d", d.Greatest)
	case d.Variance > 0 && d.Variance >= least && d.Variance <= most:
		return nil
	case least == 0:
		return fmt.Errorf("the variance must be above 0 and at most %g, for small counts to have it too", most)
	}
	return fmt.Errorf("the variance must be from %g to %g, for small counts to have it too", least, most)
}

// widestChances returns those of greatest entropy that give the noises the mean 0 and a
// variance. They are in proportion to exp(a·v + b·v²). The mean grows with a, and at
// the a where it is 0 the variance grows with b, so two bisections find both.
func widestChances(noises []float64, variance float64) []float64 {
	chances := make([]float64, len(noises))
	moments := func(a, b float64) (mean, square float64) {
		greatest := math.Inf(-1)
		for i, v := range noises {
			chances[i] = a*v + b*v*v
			greatest = max(greatest, chances[i])
		}
		total := 0.0
		for i := range chances {
			chances[i] = math.Exp(chances[i] - greatest)
			total += chances[i]
		}
		for i, v := range noises {
			chances[i] /= total
			mean += chances[i] * v
			square += chances[i] * v * v
		}
		return mean, square
	}
	const steepest = 40 // past this, chances are too small to be written
	unbiased := func(b float64) float64 {
		return zeroOf(steepest*(1+noises[len(noises)-1]-noises[0]), func(a float64) float64 {
			mean, _ := moments(a, b)
			return mean
		})
	}
	b := zeroOf(steepest, func(b float64) float64 {
		_, square := moments(unbiased(b), b)
		return square - variance
	})
	moments(unbiased(b), b)
	return chances
}

// zeroOf finds where a rising function passes 0, between -limit and limit.
func zeroOf(limit float64, rising func(float64) float64) float64 {
	low, high := -limit, limit
	for range 56 {
		middle := (low + high) / 2
		if rising(middle) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func appendBounds(rows []NoiseRow, count int, noises, chances []float64) []NoiseRow {
	const places, whole = 10, 1e10
	sum, before := 0.0, int64(0)
	for i, noise := range noises {
		sum += chances[i]
		bound := int64(math.Round(sum * whole))
		if bound > before {
			rows = append(rows, NoiseRow{int64(count), int64(noise), decimal.New(bound, places)})
		}
		before = bound
	}
	return rows
}
