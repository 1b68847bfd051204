package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// readRelation reads little-endian words: the numbers of rows and of columns, and
// then the values, column by column. It names the columns c0, c1 and so on.
func readRelation(path string) (source.Source, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	words := make([]uint64, len(data)/8)
	if _, err := binary.Decode(data, binary.LittleEndian, words); err != nil {
		return nil, err
	}
	const mostColumns = 1 << 16
	if len(words) < 2 || words[0] > math.MaxUint32 || words[1] > mostColumns || words[0]*words[1] != uint64(len(words)-2) {
		return nil, fmt.Errorf("%s is no relation: its size does not fit its numbers of rows and columns", path)
	}
	if slices.Max(words) > math.MaxInt64 {
		return nil, fmt.Errorf("%s has a value of more than 63 bits", path)
	}
	rows, values := int(words[0]), words[2:]
	fields := make([]memory.Field[int], words[1])
	for column := range fields {
		fields[column] = memory.Int(fmt.Sprint("c", column), func(row int) int64 { return int64(values[column*rows+row]) })
	}
	return memory.New(func(yield func(int) bool) {
		for row := range rows {
			if !yield(row) {
				return
			}
		}
	}, fields...), nil
}
