package job_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
)

func ExampleJob_Run() {
	j := job.Job{
		Facts: job.Files("-"),
		Dimensions: []job.Dimension{{
			Dimension: query.Dimension{Name: "account", Separator: ":"},
		}},
		Measures: []query.Measure{{Name: "spent", Formula: "sum(amount)"}},
		Tables:   []job.Table{{Name: "costs", By: []query.By{{Dimension: "account"}}}},
	}
	ledger := strings.NewReader("account,amount\nTravel:Air,420.00\nTravel:Rail,89.50\nRent,1200.00\n")
	summary, err := j.Run(context.Background(), job.Options{Stdin: ledger})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Facts, "facts")
	// Output:
	// account,spent
	// Total,1709.50
	// Rent,1200.00
	// Travel,509.50
	// Travel:Air,420.00
	// Travel:Rail,89.50
	// 3 facts
}

func ExampleLoad() {
	j, err := job.Load("../examples/sales/job.yaml")
	if err != nil {
		log.Fatal(err)
	}
	// Keep the first table, for one channel and the top of the hierarchy.
	j.Tables = j.Tables[:1]
	j.Tables[0].By[0].Levels = []int{0}
	j.Tables[0].Measures = []string{"orders"}
	j.Tables[0].Where = []query.Filter{{Name: "channel", Values: []string{"web"}}}
	if _, err := j.Run(context.Background(), job.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// region,orders
	// Europe,25
}
