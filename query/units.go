package query

import "github.com/marrow-olap/marrow/query/internal/guard"

// A UnitError says that a cell would take values from two members that may not be added,
// such as two currencies.
//
//	Column     string   the column that tells them apart
//	Dimension  string   its dimension, or "" if the plan declares none
//	Settled    bool     whether that says Additive: false
type UnitError = guard.UnitError
