package confidentiality_test

import (
	"math/big"
	"slices"
)

// A reader works out what published sums give away, by a textbook simplex.
type reader struct {
	values []*big.Rat   // of the unknowns
	known  [][]*big.Rat // sums of them that it has been told
}

// reach returns how far a sum could be from the truth one way, or nil for any distance.
// The variables are how far each unknown rises, and then how far each falls.
func (r reader) reach(sum []*big.Rat, sign int64) *big.Rat {
	signed := func(form []*big.Rat, sign int64, limit *big.Rat) (line []*big.Rat) {
		for _, side := range []int64{sign, -sign} {
			for _, weight := range form {
				line = append(line, new(big.Rat).Mul(weight, big.NewRat(side, 1)))
			}
		}
		return append(line, new(big.Rat).Set(limit))
	}
	var lines [][]*big.Rat
	for _, form := range r.known {
		lines = append(lines, signed(form, 1, new(big.Rat)), signed(form, -1, new(big.Rat)))
	}
	if !slices.ContainsFunc(r.values, func(value *big.Rat) bool { return value.Sign() < 0 }) {
		for i, value := range r.values {
			unit := slices.Repeat([]*big.Rat{new(big.Rat)}, len(r.values))
			unit[i] = big.NewRat(1, 1)
			lines = append(lines, signed(unit, -1, value))
		}
	}
	return maximize(append(lines, signed(sum, -sign, new(big.Rat))))
}

// maximize solves a dictionary whose last line is the negated goal, by Bland's rule.
func maximize(lines [][]*big.Rat) *big.Rat {
	goal, last := lines[len(lines)-1], len(lines[0])-1
	names := make([]int, last+len(lines)) // of the columns, and then of the lines
	for i := range names {
		names[i] = i
	}
	for {
		column, row := -1, -1
		for j := range last {
			if goal[j].Sign() < 0 && (column < 0 || names[j] < names[column]) {
				column = j
			}
		}
		if column < 0 {
			return goal[last]
		}
		var least *big.Rat
		for i, line := range lines[:len(lines)-1] {
			if line[column].Sign() <= 0 {
				continue
			}
			if ratio := new(big.Rat).Quo(line[last], line[column]); row < 0 || ratio.Cmp(least) < 0 || ratio.Cmp(least) == 0 && names[last+i] < names[last+row] {
				row, least = i, ratio
			}
		}
		if row < 0 {
			return nil
		}
		exchange(lines, row, column)
		names[column], names[last+row] = names[last+row], names[column]
	}
}

func exchange(lines [][]*big.Rat, row, column int) {
	pivot := lines[row][column]
	lines[row][column] = big.NewRat(1, 1)
	for _, entry := range lines[row] {
		entry.Quo(entry, pivot)
	}
	for i, line := range lines {
		if times := line[column]; i != row && times.Sign() != 0 {
			line[column] = new(big.Rat)
			for j, entry := range lines[row] {
				if entry.Sign() != 0 {
					line[j].Sub(line[j], new(big.Rat).Mul(times, entry))
				}
			}
		}
	}
}

func (r reader) computes(sum []*big.Rat) bool {
	up, down := r.reach(sum, 1), r.reach(sum, -1)
	return up != nil && down != nil && up.Sign() == 0 && down.Sign() == 0
}

// bounds reports whether the reader gets closer to a sum than its level, where
// one who had been told nothing would not.
func (r reader) bounds(sum []*big.Rat, level *big.Rat) bool {
	for _, sign := range []int64{1, -1} {
		got, free := r.reach(sum, sign), reader{values: r.values}.reach(sum, sign)
		if got != nil && got.Cmp(level) < 0 && (free == nil || got.Cmp(free) < 0) {
			return true
		}
	}
	return false
}
