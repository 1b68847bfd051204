package totals

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// searchFiles finds a sheet or a file that is named as a total, and comes to as much as all the others.
func (r *Run) searchFiles(of *sample) *source.Error {
	files := of.fileSums()
	if len(files) < 3 {
		return nil
	}
	all := 0.0
	for _, f := range files {
		all += f.sum
	}
	for _, f := range files {
		if f.sum == 0 || math.Abs(all-2*f.sum) > 1e-9*math.Abs(all) {
			continue
		}
		at := r.window.place(f.first.spot)
		call, name := totalsName(at)
		if name == "" || r.Exempt != nil && r.Exempt(at) {
			continue
		}
		cells := r.cellsWith(of.feed, of.input, of.encoders())
		isPart := func(other fileSum) bool {
			return other.first.part != f.first.part && !cells.isInner(f.first.ids) && cells.adds(f.first.ids, other.first.ids)
		}
		if slices.ContainsFunc(files, isPart) {
			evidence := fmt.Sprintf("the %s %s looks like a total: its %s equals that of the %d others together, and a cell would add it to them",
				call, text.Quote(name), nameOf(of.input), len(files)-1)
			return &source.Error{Place: at, Err: &Error{Evidence: evidence, Fix: Fix{Where: fmt.Sprintf("%s() <> %s", call, literal(name))}}}
		}
	}
	return nil
}

// totalsName returns the name of a place's sheet or file if it reads as a total's, and the function that gives it.
func totalsName(at source.Place) (call, name string) {
	readsAsTotal := func(name string) bool { return text.WordForTotalIn(name) != "" || strings.EqualFold(name, "summary") }
	if sheet := text.Clean(at.Sheet); readsAsTotal(sheet) {
		return "sheet", sheet
	}
	if file := formula.FileName(at.Path()); readsAsTotal(file) {
		return "file", file
	}
	return "", ""
}
