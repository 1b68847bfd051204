package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeRelation(t *testing.T, columns ...[]uint64) string {
	t.Helper()
	words := append([]uint64{uint64(len(columns[0])), uint64(len(columns))}, slices.Concat(columns...)...)
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	path := filepath.Join(t.TempDir(), "relation")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path + "\n"
}

func TestBatchesOfQueries(t *testing.T) {
	relations := writeRelation(t, []uint64{1, 2, 3}, []uint64{10, 20, 30}) +
		writeRelation(t, []uint64{1, 1, 2, 4}, []uint64{5, 6, 2, 8}) + "Done\n"
	var in, want strings.Builder
	for i, c := range [][2]string{
		{"0 1|0.0=1.0|0.1 1.1 0.1", "40 13 40"},
		{"0 1|0.0=1.0&1.1>5|0.1", "10"},
		{"0 1|0.0=1.0&1.0=0.0&0.1<20|1.1", "11"},
		{"1 1 0|0.0=2.0&1.0=2.0|0.1 2.1", "24 60"},
		{"1 0|0.0=0.1&0.0=1.0|1.1", "20"},
		{"0 1|0.0=1.0&0.1=30|0.0 1.0", "NULL NULL"},
		{"0|0.0>1|0.1", "50"},
	} {
		in.WriteString(c[0] + "\n" + strings.Repeat("F\n", i%2))
		want.WriteString(c[1] + "\n")
	}
	var got strings.Builder
	if err := run(t.Context(), strings.NewReader(relations+in.String()), &got); err != nil || got.String() != want.String() {
		t.Errorf("got %v\n%swant\n%s", err, &got, &want)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	relation := writeRelation(t, []uint64{1})
	for in, want := range map[string]string{
		writeRelation(t, []uint64{1, 2}, []uint64{3}): "is no relation",
		relation + "Done\n0 1|0.0=1.0|0.0\n":          "no relation 1",
		relation + "Done\n0 0|0.0=1.7|0.0\n":          `no column "c7"`,
		relation + "Done\n0 0|0.0=1.0\n":              "relations|predicates|sums",
	} {
		if err := run(t.Context(), strings.NewReader(in), &strings.Builder{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
