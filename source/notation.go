package source

// A Notation is how a file writes numbers and dates as text.
type Notation struct{}
