// Package cube is the engine under both the library and the command. It knows
// members only as codes, and aggregates only as a [State].
//
// Facts go into a [Fold], which merges those that have the same key into base
// cells. A [View] turns the fold's provisional ids into the codes of finished
// graphs. [Roll] then streams every wanted cell, in order, by one of these
// strategies:
//
//   - prune goes depth first, an axis at a time, and only where something is
//     wanted. Past the memory budget it takes the base cells a part at a time.
//   - sweep adds child into parent in a dense array.
//   - push adds each base cell to all its ancestors in a concurrent map.
//
// What cannot be merged, such as a distinct count, rides in a [Layer] of its
// own, as a trailing key that is never rolled up.
package cube
