package state

import "github.com/marrow-olap/marrow/decimal"

// mergeIntsPortable merges values[from[i]] into cells[into[i]], for each i in turn. It
// returns how far it got: up to a sum that does not fit 64 bits.
func mergeIntsPortable(op Op, cells []int64, into []uint32, values []int64, from []uint32) int {
	from = from[:len(into)]
	switch op {
	case Count:
		for i, cell := range into {
			cells[cell] += values[from[i]]
		}
	case Min:
		for i, cell := range into {
			cells[cell] = least(cells[cell], values[from[i]])
		}
	case Max:
		for i, cell := range into {
			cells[cell] = max(cells[cell], values[from[i]]) // empty is the least int64
		}
	default:
		for i, cell := range into {
			sum, ok := add(cells[cell], values[from[i]])
			if !ok {
				return i
			}
			cells[cell] = sum
		}
	}
	return len(into)
}

// least is min for numbers that may be empty. Less 1, empty wraps to the greatest int64.
func least(a, b int64) int64 { return min(a-1, b-1) + 1 }

// add adds numbers that may be empty, and says whether the result fits. Its
// conditions compile to moves: half of a sparse array may be empty, at random.
func add(sum, value int64) (int64, bool) {
	a, b := sum, value
	if sum == decimal.EmptyInt {
		a = 0
	}
	if value == decimal.EmptyInt {
		b = 0
	}
	total := a + b
	fits := (a^total)&(b^total) >= 0 && total != decimal.EmptyInt
	if value == decimal.EmptyInt {
		total = sum
	}
	return total, fits
}
