// Package routes tests that a result depends on the facts alone.
//
// It makes random facts and random jobs, and sends each job by many routes. A
// route is a layout (the facts as they are, under a wrapper, or split for a join),
// a format and a notation for each table in it, a front end, and the options of the
// run. All routes must print the same bytes, or all must fail.
//
// PostgreSQL is among the formats if MARROW_TEST_POSTGRES is set. To look further:
//
//	go test ./internal/testkit/routes -seed 100 -rounds 200
package routes
