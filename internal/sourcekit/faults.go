package sourcekit

import "github.com/marrow-olap/marrow/source"

// A FaultGuard keeps the promise of [source.RowFaults] for a batch in which such
// faults arise: if no reader asks for them, they fail the scan.
type FaultGuard struct{ asked bool }

// Asked is for the batch's method Faults to call.
func (g *FaultGuard) Asked() { g.asked = true }

// Visit delivers the batch, and then reports the faults that nobody asked for: each
// to skip, or if that is nil the first as its error.
func (g *FaultGuard) Visit(visit source.Visit, worker int, batch source.Batch, skip func(*source.Error)) error {
	g.asked = false
	if err := visit(worker, batch); err != nil || g.asked {
		return err
	}
	for _, fault := range source.RowFaults(batch, nil) {
		problem := Placed(batch.Place(fault.Row), fault.Err)
		if skip == nil {
			return problem
		}
		skip(problem)
	}
	return nil
}
