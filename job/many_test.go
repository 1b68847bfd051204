package job

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
)

// A register has more keys than a source keeps in its dictionary. Key i is in group i%7.
type register struct {
	groups, facts strings.Builder
	// These are by group. The last is that of the keys which the groups lack.
	sums [8]int
	keys [8]map[int]bool
}

func registerKey(i int) string {
	switch i % 4 {
	case 0:
		return fmt.Sprint(i * 7919)
	case 1:
		return fmt.Sprintf("Müller %d", i)
	}
	return fmt.Sprintf("%s/%d", strings.Repeat("path", i%15), i)
}

func newRegister() *register {
	const keys, unlisted = 2 * ability.ManyTexts, 100
	r, random := &register{}, rand.New(rand.NewPCG(1, 2))
	r.groups.WriteString("id,parent\n")
	for i := range keys {
		fmt.Fprintf(&r.groups, "%s,g%d\n", registerKey(i), i%7)
	}
	r.facts.WriteString("k,v\n")
	for row := range 3 * keys {
		i := random.IntN(keys + unlisted)
		spelled, group := registerKey(i), i%7
		switch random.IntN(3000) {
		case 0:
			spelled = " " + spelled + " "
		case 1:
			spelled = `"` + spelled + `"`
		case 2:
			spelled = strings.ReplaceAll(spelled, "ü", "u\u0308")
		}
		fmt.Fprintf(&r.facts, "%s,%d\n", spelled, row%10)
		if i >= keys {
			group = 7
		}
		if r.keys[group] == nil {
			r.keys[group] = map[int]bool{}
		}
		r.sums[group] += row % 10
		r.keys[group][i] = true
	}
	return r
}

func TestManyKeys(t *testing.T) {
	r := newRegister()
	var byGroup strings.Builder
	all := 0
	for group, keys := range r.keys {
		all += len(keys)
		if group < 7 {
			fmt.Fprintf(&byGroup, "g%d,%d,%d\n", group, r.sums[group], len(keys))
		}
	}
	run := func(t *testing.T, job string) (rows string, err error) {
		const start = "facts: f.csv\nmeasures: {v: sum(v), n: distinct(k)}\n"
		inFolder(t, "job.yaml", start+job, "f.csv", r.facts.String(), "g.csv", r.groups.String())
		printed, _, err := runJob(t, "")
		_, rows, _ = strings.Cut(printed, "\n")
		return rows, err
	}
	for name, job := range map[string]string{
		"joined":   "joins: {g: {path: g.csv, on: facts.k = g.id, unmatched: drop}}\ntables: {t: {by: {parent: leaves}, output: '-'}}",
		"declared": "dimensions: {k: {hierarchy: g.csv, roots: many, unknown: drop}}\ntables: {t: {by: {k: {levels: [0]}}, output: '-'}}",
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := run(t, job)
			must(t, err)
			if rows != byGroup.String() {
				t.Errorf("got\n%swant\n%s", rows, &byGroup)
			}
		})
	}
	t.Run("joined, and kept without a match", func(t *testing.T) {
		rows, err := run(t, "joins: {g: {path: g.csv, on: facts.k = g.id, unmatched: keep}}\ntables: {t: {by: {parent: leaves}, output: '-'}}")
		must(t, err)
		if want := fmt.Sprintf("%s(blank),%d,%d\n", &byGroup, r.sums[7], len(r.keys[7])); rows != want {
			t.Errorf("got\n%swant\n%s", rows, want)
		}
	})
	t.Run("implied", func(t *testing.T) {
		rows, err := run(t, "tables: {t: {by: {k: leaves}, measures: [n], output: '-'}}")
		must(t, err)
		if got := strings.Count(rows, ",1\n"); got != all || strings.Count(rows, "\n") != all {
			t.Errorf("%d members have one key each, want all of %d", got, all)
		}
	})
}
