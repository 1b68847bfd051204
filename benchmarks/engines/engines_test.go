// Package engines measures jobs on the servers that .ci/engines starts:
//
//	eval "$(.ci/engines start)"
//	go test ./benchmarks/engines -bench . -benchtime 1x -timeout 1h
package engines

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
)

var share = flag.Float64("share", 0.1, "of the workloads' full size")

const executors = 2

func run(b *testing.B, w enginetest.Workload, job string) string {
	out, err := enginetest.Run(b.Context(), b, w.Folder, job)
	enginetest.Must(b, err)
	return out
}

// subtotal matches the rows of the cube that are not base cells.
var subtotal = regexp.MustCompile(`(?m)^.*(All|group-|Total|,\d{4}(-Q\d)?,\D).*\n`)

// BenchmarkSpark times whole jobs on a cluster that has run them once.
func BenchmarkSpark(b *testing.B) {
	cluster := enginetest.Spark(b)
	b.Run("cube", func(b *testing.B) {
		w, relay := enginetest.Cube(b, *share), enginetest.NewRelay(b, cluster, math.MaxInt64)
		baseCells := strings.Count(subtotal.ReplaceAllString(run(b, w, w.Job(relay.URL)), ""), "\n") - 1
		onCluster(b, w, w.Job(cluster))
		b.ReportMetric(float64(relay.Returned.Load())/float64(baseCells), "B/cell")
	})
	b.Run("hypercube", func(b *testing.B) {
		w := enginetest.Hypercube(b, *share)
		run(b, w, w.Job(cluster))
		onCluster(b, w, w.Job(cluster))
	})
	// With few cells, nearly all the time goes to the scan.
	b.Run("scan", func(b *testing.B) {
		w := enginetest.Hypercube(b, *share)
		job := fmt.Sprintf("facts: {url: %q, path: invoices.parquet}\nmeasures: {amount: sum(amount), n: count()}\ntables: {t: {by: [time]}}", cluster)
		run(b, w, job)
		onCluster(b, w, job)
	})
}

func onCluster(b *testing.B, w enginetest.Workload, job string) {
	for b.Loop() {
		run(b, w, job)
	}
	b.ReportMetric(float64(w.Facts*b.N)/b.Elapsed().Seconds()/executors, "rows/s/executor")
}

const plainSQL = `
SELECT geo, type, misc, nature, time,
       sum(consumption), sum(amount), count(DISTINCT clients.id), count(DISTINCT contracts.id), count(*)
FROM invoices JOIN contracts ON contract = contracts.id JOIN clients ON client = clients.id
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5`

// BenchmarkHypercube sets the job from files beside the same question in plain
// SQL, on tables that PostgreSQL has loaded, indexed and analysed beforehand.
func BenchmarkHypercube(b *testing.B) {
	database, w := enginetest.Postgres(b), enginetest.Hypercube(b, *share)
	for table, columns := range map[string]string{
		"clients":   "id int PRIMARY KEY, type int, geo int, misc int",
		"contracts": "id int PRIMARY KEY, client int, nature int",
		"invoices":  "id int, contract int, time smallint, amount numeric(10, 2), consumption smallint",
	} {
		file, err := os.Open(filepath.Join(w.Folder, table+".csv"))
		enginetest.Must(b, err)
		database.Load(b, table, columns, file)
		enginetest.Must(b, file.Close())
		database.Exec(b, "VACUUM ANALYZE "+table)
	}
	want := run(b, w, w.Job(""))
	onServer := regexp.MustCompile(`path: (\w+)\.\w+`).ReplaceAllString(w.Job(database.URL), "table: $1")
	for _, way := range [][2]string{{"files", w.Job("")}, {"job-on-postgres", onServer}} {
		b.Run(way[0], func(b *testing.B) {
			for b.Loop() {
				if run(b, w, way[1]) != want {
					b.Fatal("the result differs")
				}
			}
		})
	}
	b.Run("plain-sql", func(b *testing.B) {
		for b.Loop() {
			if rows := len(database.Exec(b, plainSQL)); rows != strings.Count(want, "\n")-1 {
				b.Fatalf("the result differs: it has %d rows", rows)
			}
		}
	})
}
