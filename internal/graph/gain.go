package graph

import "math"

// A Gain bounds a member's weight in each member above it: its size, which is at
// least 1, and its places after the point.
type Gain struct {
	Factor float64
	Places int
}

// MostGain bounds the gains of all members.
func (g *Graph) MostGain() Gain { return g.mostGain() }

func (g *Graph) findMostGain() (most Gain) {
	f := gainFinder{up: g.up(), known: make([]Gain, g.Len())}
	for _, weight := range f.up.Weights.Values {
		f.ofValue = append(f.ofValue, Gain{weight.Abs().Float64(), weight.Scale()})
	}
	for c := range uint32(g.Len()) {
		gain := f.workOut(c)
		most = Gain{max(most.Factor, gain.Factor), max(most.Places, gain.Places)}
	}
	return most
}

type gainFinder struct {
	up      *Adjacency
	ofValue []Gain
	known   []Gain // for parents
}

func (f *gainFinder) workOut(c uint32) (all Gain) {
	for link := f.up.Start[c]; link < f.up.Start[c+1]; link++ {
		above, weight := &f.known[f.up.Ends[link]], Gain{Factor: 1}
		if above.Factor == 0 {
			*above = f.workOut(f.up.Ends[link])
		}
		if f.up.Weights.Of != nil {
			weight = f.ofValue[f.up.Weights.Of[link]]
		}
		all.Factor += min(above.Factor, math.MaxFloat64) * weight.Factor
		all.Places = max(all.Places, above.Places+weight.Places)
	}
	return Gain{max(1, all.Factor), all.Places}
}
