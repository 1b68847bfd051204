package benchmarks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/job"
)

// BenchmarkGrowth runs jobs at two sizes. The second of a pair should take ten times as long as the first.
func BenchmarkGrowth(b *testing.B) {
	shapes := []struct {
		name string
		size int
		make func(size int) (job, facts string)
	}{
		{"measures", 400, manyMeasures("sum(c0 + %d)")},
		{"derived", 400, manyMeasures("sum(c0) * %d")},
		{"conditions", 200, manyMeasures("sum(c0 where id = 'r%d')")},
		{"columns", 400, func(size int) (string, string) { return measures("sum(c%d)", size), wideFile(size, 20) }},
		{"unpivot", 1000, func(size int) (string, string) {
			return "facts: {path: facts.csv, unpivot: {from: c0}}\nmeasures: {total: sum(value)}\ntables: {t: {by: [name], output: out.csv}}", wideFile(size, 20)
		}},
		{"convert", 1000, func(size int) (string, string) { return measures("sum(c%d)", 1), wideFile(size, 20) }},
	}
	for _, shape := range shapes {
		for _, size := range []int{shape.size, 10 * shape.size} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				text, facts := shape.make(size)
				runJob(b, text, facts, shape.name == "convert")
			})
		}
	}
}

func manyMeasures(formula string) func(size int) (job, facts string) {
	return func(size int) (string, string) { return measures(formula, size), wideFile(1, 100) }
}

// measures writes a job whose measures are a formula with each number in turn.
func measures(formula string, count int) string {
	var text strings.Builder
	text.WriteString("facts: facts.csv\ntables: {t: {by: [kind], output: out.csv}}\nmeasures:\n")
	for i := range count {
		fmt.Fprintf(&text, "  m%d: "+formula+"\n", i, i)
	}
	return text.String()
}

// wideFile has an id, a kind, and numbers under c0, c1 and so on.
func wideFile(columns, rows int) string {
	var text strings.Builder
	text.WriteString("id,kind")
	for column := range columns {
		fmt.Fprintf(&text, ",c%d", column)
	}
	for row := range rows {
		fmt.Fprintf(&text, "\nr%d,k%d", row, row%3)
		for column := range columns {
			fmt.Fprintf(&text, ",%d", 1+(row*7919+column*104729)%9973)
		}
	}
	return text.String() + "\n"
}

// BenchmarkAllDifferent takes a median and a distinct count of values that never repeat.
func BenchmarkAllDifferent(b *testing.B) {
	for _, formula := range []string{"median(c0)", "distinct(c0)", "distinct(id)"} {
		for _, rows := range []int{300_000, 3_000_000} {
			b.Run(fmt.Sprintf("%s/%d", formula, rows), func(b *testing.B) {
				facts := []byte("id,kind,c0\n")
				for row := range int64(rows) {
					facts = fmt.Appendf(facts, "r%d,k%d,%d\n", row, row%10, row*2654435761%(1<<40))
				}
				runJob(b, "facts: facts.csv\ntables: {t: {by: [kind], output: out.csv}}\nmeasures:\n  m: "+formula, string(facts), false)
			})
		}
	}
}

// runJob times a job, or else the conversion of its facts.
func runJob(b *testing.B, text, facts string, convert bool) {
	folder := b.TempDir()
	for name, content := range map[string]string{"job.yaml": text, "facts.csv": facts} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		j, err := job.Load(filepath.Join(folder, "job.yaml"))
		if err == nil && convert {
			err = j.Convert(b.Context(), filepath.Join(folder, "out.parquet"), job.Options{})
		} else if err == nil {
			_, err = j.Run(b.Context(), job.Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
