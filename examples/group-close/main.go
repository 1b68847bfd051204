// Group-close writes the invented books that job.yaml closes into a folder: a workbook
// for each month, a budget and exchange rates.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/xuri/excelize/v2"
)

// Months count from January 2025.
const (
	months     = 18
	farmBought = 13
)

type line struct {
	entity, money, account, partner, customer string
	amount                                    int
}

func monthName(month int) string { return fmt.Sprintf("%d-%02d", 2025+month/12, 1+month%12) }

// rate is what a hundred units are worth in euros at the end of a month.
func rate(money string, month int) int {
	return map[string]int{"EUR": 100, "GBP": 115 + month, "USD": 95 - month}[money]
}

func trialBalance(month int) (lines []line) {
	entities := [][2]string{{"Works", "EUR"}, {"Mill", "GBP"}, {"Farm", "USD"}}
	if month < farmBought {
		entities = entities[:2]
	}
	for i, e := range entities {
		for c, customer := range []string{"Bakeries", "Breweries", "Grocers"} {
			lines = append(lines, line{e[0], e[1], "Sales", "", customer, 1000*(c+1) + 100*i + 10*month})
		}
		lines = append(lines, line{e[0], e[1], "Costs", "", "", -4000 - 15*month}, line{e[0], e[1], "Cash", "", "", 9000 + 200*month - 500*i})
	}
	return append(lines, line{"Mill", "GBP", "Sales", "Works", "Works", 500})
}

func writeWorkbook(path string, lines []line) error {
	book := excelize.NewFile()
	err := book.SetSheetRow("Sheet1", "A1", &[]any{"entity", "money", "account", "partner", "customer", "amount"})
	for i, l := range lines {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{l.entity, l.money, l.account, l.partner, l.customer, l.amount}))
	}
	return errors.Join(err, book.SaveAs(path), book.Close())
}

func write(folder string) error {
	err := os.MkdirAll(filepath.Join(folder, "trial-balances"), 0o777)
	rates, budget := []byte("money,day,rate\n"), []byte("entity,money,account,partner,customer,month,amount\n")
	for month := range months {
		name := monthName(month)
		err = errors.Join(err, writeWorkbook(filepath.Join(folder, "trial-balances", name+".xlsx"), trialBalance(month)))
		budget = fmt.Appendf(budget, "Works,EUR,Sales,,Grocers,%[1]s,6500\nWorks,EUR,Costs,,,%[1]s,-4100\n", name)
		for _, money := range []string{"EUR", "GBP", "USD"} {
			rates = fmt.Appendf(rates, "%s,%s-26,%d.%02d\n", money, name, rate(money, month)/100, rate(money, month)%100)
		}
	}
	return errors.Join(err, os.WriteFile(filepath.Join(folder, "rates.csv"), rates, 0o666), os.WriteFile(filepath.Join(folder, "budget.csv"), budget, 0o666))
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: group-close FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
