// Package query runs a [Plan]: it reads each source of facts once, and gives
// every table over it as a [Result] that streams.
//
//	outcome, err := query.Run(ctx, plan, query.Options{})
//	defer outcome.Close()
//	sales, _ := outcome.Table("sales")
//	for row, err := range sales.Result.Rows(ctx) {
//		revenue, _ := row.Value("revenue")
//	}
//
// A plan is first prepared, which checks all that can be checked without the facts.
// A run then takes each batch of facts through these stages:
//
//	filter    picks the rows that a table's Where lets through
//	encode    turns their values into members, and drops or refuses doubtful facts
//	fold      merges the facts that have the same members into base cells
//
// and each table, whenever its result is read, through these:
//
//	roll up   adds the base cells into every wanted cell, and works out the measures
//	protect   hides cells, in a confidential plan
//	arrange   pivots
//
// The package knows no file format. Package job makes a plan from a YAML file,
// and writes the results.
package query
