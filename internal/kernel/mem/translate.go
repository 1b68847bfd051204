package mem

// Translate is [Gather] for a table of ids. It also returns all the results' bits
// together, so that one test tells whether any of them carries a flag.
func Translate(buffer, table, codes []uint32) (results []uint32, bits uint32) {
	results = Sized(buffer, len(codes))
	for i, code := range codes {
		result := table[code]
		results[i] = result
		bits |= result
	}
	return results, bits
}

// Bit is 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Zeroed is [Sized] for a slice that must hold only zeros.
func Zeroed[T any](buffer []T, length int) []T {
	buffer = Sized(buffer, length)
	clear(buffer)
	return buffer
}
