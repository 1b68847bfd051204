//go:build !purego

package dictionary

// findFirst is findFirstPortable in half the instructions, for the compiler runs
// out of registers there. It also looks past a key's first slot. There must be as many ids as spans.
//
//go:noescape
func findFirst(t *Table, data []byte, spans []Span, ids []uint32) (all uint32)
