// Package query runs a [Plan]: it reads each source of facts once, and gives
// every table over it as a [Result] that streams.
//
// A batch of facts goes one way:
//
//   - Tables with the same filters share a feed, which picks their rows.
//   - Each dimension turns the rows' values into ids of members, and drops or
//     refuses the facts that name none.
//   - Each aggregate's input is worked out, and folded by those ids.
//
// When all is read, the dimensions whose members come from the facts are sealed,
// and each table is a view of some folds, rolled up when its result is read.
//
// The package knows no file format. Package job makes a plan from a YAML file,
// and writes the results.
package query
