package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/job"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func liesUnder(entity, member string, month int) bool {
	division := map[string]string{"Works": "North", "Mill": "North", "Farm": "South"}[entity]
	if entity == "Mill" && monthName(month) >= "2026-04" {
		division = "South"
	}
	return entity != "" && (member == entity || member == division || member == "Group")
}

// euros adds up the lines of some months that count in a member, one by one.
func euros(member string, first, last int, isCash bool) string {
	cents := 0
	for month := first; month <= last; month++ {
		for _, l := range trialBalance(month) {
			if (l.account == "Cash") == isCash && liesUnder(l.entity, member, month) && !liesUnder(l.partner, member, month) {
				cents += l.amount * rate(l.money, month)
			}
		}
	}
	if cents == 0 {
		return ""
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

func TestTheCloseAgreesWithAPlainLoop(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(".")))
	must(t, write(folder))
	for _, month := range []int{14, 17} {
		j, err := job.LoadWith(filepath.Join(folder, "job.yaml"), map[string]string{"month": monthName(month)})
		must(t, err)
		_, err = j.Run(t.Context(), job.Options{})
		must(t, err)
		expect := func(file string, fields ...string) {
			table, err := os.ReadFile(filepath.Join(folder, "out", monthName(month), file))
			must(t, err)
			if row := strings.Join(fields, ","); !strings.Contains(string(table), "\n"+row) {
				t.Errorf("%s lacks %s:\n%s", file, row, table)
			}
		}
		for _, member := range []string{"Group", "North", "South", "Works", "Mill", "Farm"} {
			expect("profit.csv", member, "Profit", euros(member, month, month, false), euros(member, 12, month, false), euros(member, month-12, month-12, false), "")
			expect("cash.csv", member, euros(member, month, month, true)+"\n")
		}
	}
}
