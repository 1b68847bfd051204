package csv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

func BenchmarkScan(b *testing.B) {
	for _, shape := range []struct{ name, header, row string }{
		{"plain", "id,town,sku,day,amount", "%d,T%d,sku-%d,2024-03-%02d,%d.%02d\n"},
		{"quoted", "id,town,sku,day,amount", `"%d","T%d","sku-%d","2024-03-%02d","%d.%02d"` + "\r\n"},
		{"long", "id,town,sku,day,amount", `%d,"The town, number %d",Stock keeping unit %d,2024-03-%02dT10:30:00Z,%d.%02d` + "\n"},
		{"ledger", "id;town;sku;day;amount", "%d;T%d;sku-%d;%02d.03.2024;1.%03d,%02d €\n"},
		{"wide", strings.Repeat("x,", 195) + "id,town,sku,day,amount", strings.Repeat("123,", 195) + "%d,T%d,sku-%d,2024-03-%02d,%d.%02d\n"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			content, rows := []byte(shape.header+"\n"), 0
			for ; len(content) < 32<<20; rows++ {
				content = fmt.Appendf(content, shape.row, rows, rand.IntN(300), rand.IntN(80), 1+rand.IntN(31), rand.IntN(1000), rand.IntN(100))
			}
			src := csv.New(sourcetest.File(b, "f.csv", string(content)), csv.Options{})
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				err := src.Scan(b.Context(), sourcetest.Request(1, "town", "sku", "@day", "#amount"), func(_ int, batch source.Batch) error {
					for need := range 3 {
						batch.Texts(need, nil)
					}
					batch.Numbers(3, nil)
					return nil
				})
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
