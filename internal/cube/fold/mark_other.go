//go:build !amd64 || purego

package fold

func (m *marked) mark(ids, homes, spots []uint32) int { return m.markPortable(ids, homes, spots) }
