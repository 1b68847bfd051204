//go:build !amd64 || purego

package csv

func classify(blocks []block, text []byte, delimiter byte) (hasReturns bool) {
	return classifyPortable(blocks, text, delimiter)
}

func spread(positions []uint32, blocks []block) { spreadPortable(positions, blocks) }
