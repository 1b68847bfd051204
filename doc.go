// Package marrow turns facts and hierarchies into every subtotal, exactly and, if
// asked, safely for publication. It has no code of its own. Start at:
//
//   - [github.com/marrow-olap/marrow/rollup], to roll up Go values;
//   - [github.com/marrow-olap/marrow/job], to run a job as the command does;
//   - [github.com/marrow-olap/marrow/query], to run tables over any source of rows;
//   - [github.com/marrow-olap/marrow/confidentiality], to protect a table.
package marrow
