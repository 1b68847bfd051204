// Package join widens facts with the columns of other tables.
//
// A join is itself a [source.Source], so it goes wherever facts go:
//
//	invoices, err := join.New(parquet.New("invoices.parquet"), []join.Join{
//		{Name: "contracts", Source: contracts, On: []join.Equality{{Left: "facts.contract", Right: "contracts.id"}}},
//		{Name: "clients", Source: clients, On: []join.Equality{{Left: "contracts.client", Right: "clients.id"}}},
//	})
//
// Its columns are named clients.geo, or geo where only one table has it.
//
// # How it runs
//
// The joined tables are loaded, needed columns only, and filtered. The facts
// then stream past them in steps, each of which finds the rows that match a key.
// A look-up from a joined table takes no step: it is resolved once for each of
// that table's rows. Inner joins run in the order that keeps the fewest rows in
// flight.
//
// A join is also a Folder of package query. Where a table only contributes to
// counts and sums, its rows are added up by key beforehand, and the rows of the
// join are never built.
package join
