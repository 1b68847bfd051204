//go:build !amd64 || purego

package dictionary

func findFirst(t *Table, data []byte, spans []Span, ids []uint32) (all uint32) {
	return findFirstPortable(t, data, spans, ids)
}
