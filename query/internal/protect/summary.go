package protect

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/disclosure"
)

// summarize lets a review's layer judge cells by their largest contributors and totals alone.
func (p *Plan) summarize(trailing *roll.Trailing, tests []reviewTest) {
	trailing.Largest = disclosure.NewTester(p.Rules).Looks()
	trailing.Summarize = func(into []cube.State, read func(int) (int, []roll.Summary)) error {
		tester := disclosure.NewTester(p.Rules)
		contributors, statuses := vectorOf(into[0]).Ints, vectorOf(into[1]).Ints
		var gathered disclosure.Contributions
		for cell := range contributors {
			ids, summaries := read(cell)
			status := disclosure.Safe
			for _, test := range tests {
				gather(&gathered, &summaries[test.plain], &summaries[test.grossed])
				status = status.Or(tester.Judge(&gathered, test.count))
			}
			contributors[cell] = int64(ids)
			statuses[cell] = int64(status)
		}
		return nil
	}
}

// gather takes the largest contributions as they are, and the total with sampling weights.
func gather(into *disclosure.Contributions, plain, grossed *roll.Summary) {
	into.Contributors = plain.IDs
	into.NonZero = plain.NonZero
	into.Total = decimal.New(grossed.Total, grossed.Scale)
	into.Largest = into.Largest[:0]
	for _, size := range plain.Largest {
		into.Largest = append(into.Largest, decimal.New(size, plain.Scale))
	}
}
