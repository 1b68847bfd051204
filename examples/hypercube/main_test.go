package main

import (
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/job"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readRows returns a table with its header, so that the row of an id has that index.
func readRows(t *testing.T, path ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(string(read(t, path...)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

type cell struct {
	consumption, cents, invoices int64
	clients, contracts           map[string]bool
}

func plainLoop(t *testing.T, dir string) map[string]*cell {
	clients, contracts := readRows(t, dir, "clients.csv"), readRows(t, dir, "contracts.csv")
	cells := map[string]*cell{}
	for invoice := read(t, dir, "invoices.bin"); len(invoice) > 0; invoice = invoice[16:] {
		contract := contracts[binary.BigEndian.Uint32(invoice[4:])]
		id, _ := strconv.Atoi(contract[1])
		client := clients[id]
		key := fmt.Sprint([]string{client[2], client[1], client[3], contract[2], fmt.Sprint(invoice[8])})
		if cells[key] == nil {
			cells[key] = &cell{clients: map[string]bool{}, contracts: map[string]bool{}}
		}
		c := cells[key]
		c.cents += int64(math.Round(100 * float64(math.Float32frombits(binary.BigEndian.Uint32(invoice[9:])))))
		c.consumption += int64(binary.BigEndian.Uint16(invoice[13:]))
		c.invoices++
		c.clients[client[0]], c.contracts[contract[0]] = true, true
	}
	return cells
}

func TestTheJobAgreesWithAPlainLoop(t *testing.T) {
	dir := t.TempDir()
	if err := generate(dir, 1000); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "job.yaml")
	if err := os.WriteFile(path, read(t, "job.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	j, err := job.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := j.Run(t.Context(), job.Options{}); err != nil {
		t.Fatal(err)
	}
	cells, rows := plainLoop(t, dir), readRows(t, dir, "out", "hypercube.csv")[1:]
	if len(rows) != len(cells) {
		t.Fatalf("got %d cells, want %d", len(rows), len(cells))
	}
	for _, row := range rows {
		c := cells[fmt.Sprint(row[:5])]
		if c == nil || strings.Join(row[5:], " ") != fmt.Sprint(c.consumption, decimal.New(c.cents, 2), len(c.clients), len(c.contracts), c.invoices) {
			t.Fatalf("got %v, want %+v", row, c)
		}
	}
}
