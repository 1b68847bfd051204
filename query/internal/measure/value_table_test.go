package measure

import (
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
)

func TestAnIDStandsForOneValue(t *testing.T) {
	for _, bytes := range []int64{1 << 12, 1 << 30} {
		random := rand.New(rand.NewPCG(1, 2))
		var table valueTable
		var textOf []string // by id
		for batch := range 200 {
			var values decimal.Vector
			values.Reset(random.IntN(300))
			for row := range values.Len() {
				switch n := random.Int64N(50); {
				case n == 0: // stays empty
				case batch%3 == 0:
					values.Set(row, decimal.New(n, batch%2))
				case batch%3 == 1:
					wide, _ := decimal.FromWords([]int64{1, -1, 1<<20 + 1}[random.IntN(3)], uint64(n), batch%2)
					values.Set(row, wide)
				default:
					values.SetFloat(row, float64(n)/4)
				}
			}
			ids := make([]uint32, values.Len())
			table.lookUp(&values, ids, bytes)
			table.settle(ids, uint32(len(textOf)))
			for _, row := range table.newRows {
				textOf = append(textOf, string(values.Append(nil, int(row), 0)))
			}
			for row, id := range ids {
				if want := string(values.Append(nil, row, 0)); (id == cube.Omitted) != (want == "") || want != "" && textOf[id] != want {
					t.Fatalf("batch %d: %q has the id %d", batch, want, id)
				}
			}
		}
		if forgot := table.forgotten > 0; forgot != (bytes < 1<<20) || table.known > 7*50 {
			t.Errorf("in %d bytes, it knows %d values and forgot %d", bytes, table.known, table.forgotten)
		}
	}
}
