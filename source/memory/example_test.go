package memory_test

import (
	"context"
	"log"
	"os"
	"slices"

	"github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source/memory"
)

func ExampleNew() {
	type account struct {
		town   string
		active bool
		cents  int64
	}
	accounts := []account{{"Lyon", true, 1250}, {"Nice", true, 300}, {"Lyon", false, 99}}
	table := memory.New(slices.Values(accounts),
		memory.Text("town", func(a account) string { return a.town }),
		memory.Bool("active", func(a account) bool { return a.active }),
		memory.Decimal("balance", 2, func(a account) int64 { return a.cents }))

	ctx := context.Background()
	outcome, err := query.Run(ctx, &query.Plan{
		Facts:    table,
		Measures: []query.Measure{{Name: "balance", Formula: "sum(balance)"}},
		Tables: []query.Table{{
			Name:  "active",
			By:    []query.By{{Dimension: "town"}},
			Where: []query.Filter{{Name: "active", Values: []string{"true"}}},
		}},
	}, query.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer outcome.Close()
	if err := csv.Write(ctx, os.Stdout, outcome.Tables[0].Result, csv.Options{}); err != nil {
		log.Print(err)
	}
	// Output:
	// town,balance
	// Total,15.50
	// Lyon,12.50
	// Nice,3.00
}
