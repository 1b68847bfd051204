package enginetest

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/job"
)

// A Workload is a job over files that have been generated.
type Workload struct {
	Folder string
	Facts  int
	// job has SERVER where a source's url would stand.
	job string
}

// Job returns the job, with its facts and joined tables on the cluster at a URL, if one is given.
func (w Workload) Job(url string) string {
	if url != "" {
		url = fmt.Sprintf("url: %q, ", url)
	}
	return strings.ReplaceAll(w.job, "SERVER ", url)
}

func (w Workload) write(t testing.TB, name, header string, rows int, row func(i int) string) {
	t.Helper()
	file, err := os.Create(filepath.Join(w.Folder, name))
	Must(t, err)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, header)
	for i := range rows {
		fmt.Fprintln(out, row(i))
	}
	Must(t, out.Flush())
	Must(t, file.Close())
}

// tree writes a hierarchy of three levels.
func (w Workload) tree(t testing.TB, name, leaf string, groups, leaves int) {
	w.write(t, name, "id,parent\nAll,", groups+leaves, func(i int) string {
		if i < groups {
			return fmt.Sprintf("group-%d,All", i)
		}
		return fmt.Sprintf("%s%d,group-%d", leaf, i-groups, i%groups)
	})
}

func cents(random *rand.Rand) string {
	return fmt.Sprintf("%d.%02d", random.IntN(1000), random.IntN(100))
}

// Cube is a share of 10M sales over 240 towns, 64 products, 24 months and 4 channels.
func Cube(t testing.TB, share float64) Workload {
	w := Workload{t.TempDir(), int(10e6 * share), `
facts: {SERVER path: sales.csv}
dimensions:
  region: {column: town, hierarchy: regions.csv}
  product: {column: sku, hierarchy: products.csv}
  period: {column: sold_on, calendar: [year, quarter, month]}
measures: {revenue: sum(amount), sales: count()}
tables:
  cube: {by: [region, product, period, channel], output: cube.csv}
`}
	random, channels := rand.New(rand.NewPCG(1, 1)), []string{"web", "store", "phone", "partner"}
	w.tree(t, "regions.csv", "T", 10, 240)
	w.tree(t, "products.csv", "sku-", 8, 64)
	w.write(t, "sales.csv", "sale,town,sku,sold_on,channel,amount", w.Facts, func(i int) string {
		day := time.Date(2024, 1, 1+random.IntN(731), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		return fmt.Sprintf("%d,T%d,sku-%d,%s,%s,%s", i, random.IntN(240), random.IntN(64), day, channels[random.IntN(4)], cents(random))
	})
	return w
}

// Hypercube is a share of 1M clients, 1.6M contracts and 57.6M invoices. The
// invoices are there as CSV too.
func Hypercube(t testing.TB, share float64) Workload {
	w := Workload{t.TempDir(), int(57.6e6 * share), `
facts: {SERVER path: invoices.parquet}
joins:
  contracts: {SERVER path: contracts.csv, on: facts.contract = contracts.id}
  clients: {SERVER path: clients.csv, on: contracts.client = clients.id}
measures:
  consumption: sum(consumption)
  amount: sum(amount)
  nclients: distinct(clients.id)
  ncontracts: distinct(contracts.id)
  ninvoices: count()
tables:
  hypercube:
    by: {geo: leaves, type: leaves, misc: leaves, nature: leaves, time: leaves}
    output: hypercube.csv
`}
	random, clients, contracts := rand.New(rand.NewPCG(2, 2)), int(1e6*share), int(1.6e6*share)
	pick := func(most int) int { return 1 + random.IntN(most) }
	w.write(t, "clients.csv", "id,type,geo,misc", clients, func(i int) string { return fmt.Sprintf("%d,%d,%d,%d", i+1, pick(5), pick(578), pick(6)) })
	w.write(t, "contracts.csv", "id,client,nature", contracts, func(i int) string { return fmt.Sprintf("%d,%d,%d", i+1, pick(clients), pick(5)) })
	w.write(t, "invoices.csv", "id,contract,time,amount,consumption", w.Facts, func(i int) string {
		return fmt.Sprintf("%d,%d,%d,%s,%d", i+1, pick(contracts), pick(36), cents(random), random.IntN(2000))
	})
	invoices := job.Job{Folder: w.Folder, Facts: job.Files("invoices.csv")}
	Must(t, invoices.Convert(t.Context(), filepath.Join(w.Folder, "invoices.parquet"), job.Options{}))
	return w
}
