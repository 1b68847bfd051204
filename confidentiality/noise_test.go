package confidentiality_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
)

// chancesOf returns, by count, the chance of each noise.
func chancesOf(table *confidentiality.NoiseTable) map[int64]map[int64]float64 {
	chances, bounds := map[int64]map[int64]float64{}, map[int64]float64{}
	for _, row := range table.Rows() {
		if chances[row.Count] == nil {
			chances[row.Count] = map[int64]float64{}
		}
		chances[row.Count][row.Noise] = row.Bound.Float64() - bounds[row.Count]
		bounds[row.Count] = row.Bound.Float64()
	}
	return chances
}

func TestADesignedTableHasItsMeanAndVariance(t *testing.T) {
	for _, design := range []confidentiality.NoiseDesign{
		{Greatest: 1, Variance: 1}, {Greatest: 2, Variance: 0.01}, {Greatest: 3, Variance: 2, Never: []int{1, 2}},
		{Greatest: 3, Variance: 2.5, Never: []int{1, 2}}, {Greatest: 5, Variance: 3, Never: []int{2}}, {Greatest: 30, Variance: 9},
	} {
		table, err := design.Table()
		if err != nil {
			t.Fatal(design, err)
		}
		for count, chances := range chancesOf(table) {
			var mean, variance float64
			for noise, chance := range chances {
				mean += chance * float64(noise)
				variance += chance * float64(noise*noise)
				if slices.Contains(design.Never, int(count+noise)) || math.Abs(float64(noise)) > float64(design.Greatest) {
					t.Errorf("%v moves %d by %d", design, count, noise)
				}
			}
			if count > 0 && (math.Abs(mean) > 1e-7 || math.Abs(variance-design.Variance) > 1e-6) {
				t.Errorf("%v gives %d noise of mean %g and variance %g", design, count, mean, variance)
			}
		}
	}
}

// Adding chances in the pattern 1, -3, 3, -1 to four noises in a row keeps the mean and the variance.
func TestNoSuchChangeRaisesTheEntropy(t *testing.T) {
	table, err := confidentiality.NoiseDesign{Greatest: 4, Variance: 2}.Table()
	if err != nil {
		t.Fatal(err)
	}
	for count, p := range chancesOf(table) {
		for v := -count; v+3 <= 4 && count > 0; v++ {
			if slope := math.Log(p[v]) - 3*math.Log(p[v+1]) + 3*math.Log(p[v+2]) - math.Log(p[v+3]); math.Abs(slope) > 1e-5 {
				t.Errorf("count %d, from noise %d: the entropy has the slope %g", count, v, slope)
			}
		}
	}
}

func TestImpossibleDesigns(t *testing.T) {
	for want, design := range map[string]confidentiality.NoiseDesign{
		"from 1 to 100":    {Variance: 1},
		"at most 2":        {Greatest: 2, Variance: math.NaN()},
		"from 2 to 3":      {Greatest: 3, Variance: 1, Never: []int{1, 2}},
		"both down and up": {Greatest: 1, Variance: 1, Never: []int{1, 2}},
	} {
		if _, err := design.Table(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", design, err, want)
		}
	}
}

func TestBadNoiseTables(t *testing.T) {
	one, half := decimal.New(1, 0), decimal.New(5, 1)
	for want, rows := range map[string][]confidentiality.NoiseRow{
		"no rows":                     nil,
		"row 1: it moves the count 0": {{Count: 0, Noise: 1, Bound: one}},
		"negative":                    {{Count: 1, Noise: -2, Bound: one}},
		"must be 1":                   {{Count: 1, Bound: half}, {Count: 2, Bound: one}},
		"row 2: count 3":              {{Count: 1, Bound: one}, {Count: 3, Bound: one}},
		"the true counts":             {{Bound: one}},
		"count -1":                    {{Count: -1, Bound: one}},
		"below the one before":        {{Count: 1, Bound: one}, {Count: 1, Bound: half}},
	} {
		if _, err := confidentiality.NewNoiseTable(rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", rows, err, want)
		}
	}
}
