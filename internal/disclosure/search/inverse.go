package search

import (
	"math"
	"slices"
)

// An inverse says, by bound change and pin, how the one follows as the other rises.
// Its updates take the shares by which a new pin follows the old ones, and return their work.
type inverse [][]float64

// replace puts a new pin in the place of one that has this share in it.
func (v inverse) replace(place int32, share float64, shares []entry) (work int) {
	for _, follows := range v {
		times := follows[place] / share
		work += subtract(follows, times, shares)
		follows[place] = times
	}
	return work
}

// grow adds a new pin, and a change that moves it at some rate and the old pins by these moves.
func (v *inverse) grow(moves []entry, rate float64, shares []entry) (work int) {
	count := len(*v)
	*v = slices.Grow(*v, 1)[:count+1]
	rows := *v
	rows[count] = extend(rows[count][:0], count)
	for i, follows := range rows {
		times := 1 / rate
		if i < count {
			times *= -dot(follows, moves)
		}
		work += subtract(follows, times, shares) + len(moves)
		rows[i] = append(follows, times)
	}
	return work
}

// shrink removes a change, and a pin that holds just that change. The last of each takes its place.
func (v *inverse) shrink(change, pin int32) {
	rows, last := *v, len(*v)-1
	rows[change], rows[last] = rows[last], rows[change]
	for i, follows := range rows[:last] {
		follows[pin] = follows[last]
		rows[i] = follows[:last]
	}
	*v = rows[:last]
}

func subtract(dense []float64, times float64, sparse []entry) (work int) {
	if math.Abs(times) < noise {
		return 1
	}
	for _, e := range sparse {
		dense[e.place] -= times * e.value
	}
	return len(sparse)
}

func dot(dense []float64, sparse []entry) (sum float64) {
	for _, e := range sparse {
		sum += dense[e.place] * e.value
	}
	if math.Abs(sum) < noise {
		return 0
	}
	return sum
}
