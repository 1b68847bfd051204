//go:build !purego

package fold

// mark is [marked.markPortable] that fetches ahead while it marks, and has no branch that
// depends on whether an id is new.
func (m *marked) mark(ids, homes, spots []uint32) int {
	return markAhead(m.records, m.words, m.homeBits, ids, homes[:len(ids)], spots[:len(ids)])
}

//go:noescape
func markAhead(records []uint64, words int, homeBits uint32, ids, homes, spots []uint32) int
