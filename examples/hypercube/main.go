// Hypercube makes up the clients, contracts and invoices for the job beside it.
//
//	go run ./examples/hypercube -dir examples/hypercube
//	go run ./cmd/marrow run examples/hypercube/job.yaml
//
// With -clients 1000000 there are 1.6 million contracts and 57.6 million
// invoices, which take 922 MB.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	months      = 36
	mostClients = 30_000_000 // so that the ids of invoices fit an int32
)

func main() {
	dir := flag.String("dir", ".", "the folder to write to")
	clients := flag.Int("clients", 10_000, "how many clients to make up")
	flag.Parse()
	if *clients < 1 || *clients > mostClients {
		log.Fatalf("-clients must be from 1 to %d", mostClients)
	}
	if err := generate(*dir, *clients); err != nil {
		log.Fatal(err)
	}
}

func generate(dir string, clients int) error {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(n int) int { return 1 + random.IntN(n) }
	contracts := clients * 8 / 5
	return errors.Join(
		write(dir, "clients.csv", "id,type,geo,misc\n", clients, func(row []byte, id int) []byte {
			return fmt.Appendf(row, "%d,%d,%d,%d\n", id, upTo(5), upTo(578), upTo(6))
		}),
		write(dir, "contracts.csv", "id,client,nature\n", contracts, func(row []byte, id int) []byte {
			return fmt.Appendf(row, "%d,%d,%d\n", id, upTo(clients), upTo(5))
		}),
		write(dir, "invoices.bin", "", contracts*months, func(row []byte, id int) []byte {
			amount, consumption := float32(upTo(100_000))/100, upTo(2000)
			row = binary.BigEndian.AppendUint32(row, uint32(id))
			row = binary.BigEndian.AppendUint32(row, uint32(upTo(contracts)))
			row = append(row, byte(upTo(months)))
			row = binary.BigEndian.AppendUint32(row, math.Float32bits(amount))
			row = binary.BigEndian.AppendUint16(row, uint16(consumption))
			return append(row, 0)
		}),
	)
}

// write makes a file of a header and rows, whose ids count from 1.
func write(dir, name, header string, rows int, appendRow func(row []byte, id int) []byte) error {
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	_, err = out.WriteString(header)
	for id := 1; id <= rows && err == nil; id++ {
		_, err = out.Write(appendRow(out.AvailableBuffer(), id))
	}
	return errors.Join(err, out.Flush(), file.Close())
}
