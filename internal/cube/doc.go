// Package cube is the engine under both the library and the command. It knows
// members only as codes, and aggregates only as a [State].
//
//	facts → fold → base cells → View → roll → cells, in order
//
// Package fold merges facts that have the same key into base cells: a million sales
// become one cell for each shop and day. A [View] turns the fold's provisional ids
// into the codes of finished graphs. Package roll then streams every wanted cell,
// such as a region in a quarter. Package state has the aggregates of numbers.
//
// This package has what they share: the [Chunk] in which facts and [Cells] travel,
// and the [Budget] past which cells go to a [Spill].
package cube
