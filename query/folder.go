package query

import "github.com/marrow-olap/marrow/internal/formula"

// A Folder is a source that can add facts up by itself, as a database or a join
// can, and so deliver far fewer rows.
//
// Its method Fold is like Scan, but a row stands for any number of facts, and comes
// with their sums and counts. Its method Explain says how it would go about that.
type Folder = formula.Folder
