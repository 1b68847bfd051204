package cube

// CountIDs is the trailing key whose ids are counted. They are all below size.
func CountIDs(size int) *Trailing {
	return &Trailing{Size: size, Kinds: []State{&Numbers{Op: Count}}, Reduce: func(into []State, runs *Runs) error {
		counts := into[0].(*Numbers).Values.Ints
		for cell := range counts {
			counts[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
		}
		return nil
	}}
}
