package draft_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/job/draft"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// printed runs the text of a draft, and returns the lines of its table.
func printed(t *testing.T, folder string, d *draft.Draft) []string {
	t.Helper()
	path := filepath.Join(folder, "job.yaml")
	must(t, os.WriteFile(path, d.Text, 0o666))
	j, err := job.Load(path)
	must(t, err)
	var out strings.Builder
	if _, err := j.Run(t.Context(), job.Options{Stdout: &out}); err != nil {
		t.Fatalf("%v\n%s", err, d.Text)
	}
	return strings.Split(out.String(), "\n")
}

func drafted(t *testing.T, content string) (folder string, _ *draft.Draft) {
	t.Helper()
	folder = t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "f.csv"), []byte(content), 0o666))
	d, err := draft.New(t.Context(), folder, job.Source{Paths: []string{"f.csv"}})
	must(t, err)
	return folder, d
}

func TestDraftsGiveTheRightTotals(t *testing.T) {
	for name, c := range map[string]struct{ content, header, first string }{
		"years and codes":         {"gl,name,year,accountNo,amount\n4000,x,2024,12,5\n5000,y,2024,13,7\n", "name,year,amount,rows", "Total,2024,12,2"},
		"an amount like a year":   {"k,amount\na,2000\nb,1950\n", "k,amount,rows", "Total,3950,2"},
		"prices and shares":       {"k,qty,unit price,share %\na,2,1.5,40\nb,3,2.5,60\n", "k,qty,rows", "Total,5,2"},
		"units in labels":         {"what,value\nGas (Mt),10\nGas (Mt),3\nWarming (°C),1\n", "what,value,rows", "Gas (Mt),13,2"},
		"a column of units":       {"k,ccy,amount\na,EUR,1\nb,EUR,2\na,JPY,400\n", "k,ccy,amount,rows", "Total,EUR,3,2"},
		"units that follow codes": {"year,account,ccy,amount\n2023,4000,EUR,10\n2023,4100,USD,20\n2024,4000,EUR,7\n", "account,ccy,year,amount,rows", "Total,EUR,2023,10,1"},
		"a row of units":          {"k,gas,warming\n,Mt,°C\na,5,1.1\nb,7,1.2\n", "k,gas Mt,rows", "Total,12,2"},
		"months with subtotals": {"Konto,Name,Jan,Feb,Mar,Q1,Apr,Total\n4000,Sales,10,20,30,60,5,65\n5000,Fees,1,2,3,6,1,7\n,Total,11,22,33,66,6,72\n",
			"Name,month,value,rows", "Total,Total,72,8"},
		"months beside their year": {"k,2023-01,2023-02,2023\na,1,2,3\nb,5,6,11\n", "k,month,value,rows", "Total,Total,14,4"},
		"two header rows":          {"Report\n\n,Jan,,Feb,\naccount,in,out,in,out\nBank,10,1,20,2\nCash,300,40,500,60\n", "account,heading,month,value,rows", "Total,in,Total,830,4"},
		"a heading over the days": {"Areas\n;Day;Day\n;31.12.1995;31.12.1996\nNord;1,5;2\nSüd;2;3\nInsgesamt;3,5;5\n____\nStand: heute\n",
			"column_1,day,value,rows", "Total,31.12.1995,3.5,2"},
		"gaps":                       {"area,shop,v\nEast,a,1\n,b,2\n,c,4\nWest,d,8\n", "area,shop,v,rows", "Total,Total,15,4"},
		"gaps that are totals":       {"k,v,w\na,204171,7\nb,713461,1\n,917632,8\nc,390513,2\nd,83551,3\n,474064,5\n", "k,v,w,rows", "Total,1391696,13,4"},
		"years with footnotes":       {"k,2021 1),2022p,2023 [note 1]\na,1,2,3\nb,10,[x],30\n", "k,year,value,rows", "Total,2021 1),11,2"},
		"a year beside its quarters": {"freq,period,value\nA,2023,100\nQ,2023-Q1,20\nQ,2023-Q2,25\nQ,2023-Q3,25\nQ,2023-Q4,30\n", "period,value,rows", "Total,100,4"},
		"marks and flags":            {"geo,v\nAT,123 p\nBE,: c\nCY,7\n", "geo,v,rows", "Total,130,3"},
		"indents":                    {"item,v\n\"Total, all items\",49\nCosts,19\n  Travel,12\n  Water,7\nFees,30\n", "item,v,rows", `"Total, all items",49,3`},
		"a running balance":          {"k,amount,balance\na,10,110\nb,-4,106\na,7,113\nb,20,133\n", "k,amount,rows", "Total,33,4"},
		"balances of their own":      {"k,amount,balance\na,10,110\nb,-4,50\na,7,13\nb,20,1\n", "k,amount,balance,rows", "Total,33,174,4"},
		"a code beside a total":      {"code,name,v\nZ,Total,12\nA,Farms,5\nB,Mines,7\n", "name,v,rows", "Total,12,2"},
		"a name beside a total":      {"code,name,v\nTOTAL,All industries,12\nA,Farms,5\nB,Mines,7\n", "code,v,rows", "Total,12,2"},
		"totals in a column of codes": {"level,state,name,v\n40,Ash,Ash,91763\n50,Ash,Elm,20417\n50,Ash,Fir,58232\n50,Ash,Oak,13114\n40,Bay,Bay,47406\n" +
			"50,Bay,Elm,39051\n50,Bay,Yew,8355\n40,Cod,Cod,126980\n50,Cod,Box,77245\n50,Cod,Gum,31208\n50,Cod,Ivy,18527\n", "state,name,v,rows", "Total,Total,266149,8"},
	} {
		t.Run(name, func(t *testing.T) {
			folder, d := drafted(t, c.content)
			if lines := printed(t, folder, d); lines[0] != c.header || lines[1] != c.first || d.Doubts != nil {
				t.Errorf("got %q from\n%s", lines[:2], d.Text)
			}
		})
	}
}

func TestNextYearsColumnCounts(t *testing.T) {
	folder, d := drafted(t, "k,2023,2024,change\na,1,2,1\n")
	must(t, os.WriteFile(filepath.Join(folder, "f.csv"), []byte("k,2023,2024,2025,change\na,1,2,7,5\n"), 0o666))
	if lines := printed(t, folder, d); !slices.Contains(lines, "a,2025,7,1") || slices.Contains(lines, "a,change,5,1") {
		t.Errorf("got %q from\n%s", lines, d.Text)
	}
}

func TestWhatIsNotSettledIsSaid(t *testing.T) {
	for want, content := range map[string]string{
		"has indents":           "k,v\na,5\n b,70\nc,1\n",
		"lie within each other": "geo,v\nAT,30\nAT1,10\nAT2,20\nBE,7\nBE1,3\nBE2,4\n",
		"kept as reported":      "k,v\na,5\nb,6\nTotal,20\n",
		"signed amount":         "k,qty,amount\na,1,10.00 dr\nb,1,20.00 cr\nc,2,5\n",
		"only counts rows":      "k,price\na,5\n",
	} {
		folder, d := drafted(t, content)
		if len(d.Doubts) != 1 || !strings.Contains(d.Doubts[0], want) || !strings.Contains(string(d.Text), want) {
			t.Errorf("want a doubt with %q, got\n%s", want, d.Text)
		}
		printed(t, folder, d)
	}
}

func TestSheetsAreKeptApartUnlessTheyArePeriods(t *testing.T) {
	for doubt, c := range map[string]struct{ sheets, lines []string }{
		"kept apart":   {[]string{"Actual", "Budget"}, []string{"Total,Actual,1,1", "Total,Budget,2,1"}},
		"all are read": {[]string{"Jan 2026", "Feb 2026"}, []string{"Total,Total,3,2", "Total,2026,3,2"}},
	} {
		book, folder := excelize.NewFile(), t.TempDir()
		must(t, book.SetCellValue("Sheet1", "A1", "A cover"))
		for i, name := range c.sheets {
			_, err := book.NewSheet(name)
			must(t, err)
			must(t, book.SetSheetRow(name, "A1", &[]any{"k", "v"}))
			must(t, book.SetSheetRow(name, "A2", &[]any{"a", i + 1}))
		}
		must(t, book.SaveAs(filepath.Join(folder, "f.xlsx")))
		d, err := draft.New(t.Context(), folder, job.Source{Paths: []string{"f.xlsx"}})
		must(t, err)
		if lines := printed(t, folder, d); !slices.Equal(lines[1:3], c.lines) || len(d.Doubts) != 1 || !strings.Contains(d.Doubts[0], doubt) {
			t.Errorf("got %q from\n%s", lines, d.Text)
		}
	}
}

func TestAStatementLosesNoLine(t *testing.T) {
	for want, c := range map[string]struct{ content, line string }{
		"worked out from the others": {"k,v\nIncome,\n  Fees,9137\n  Rent,2260\nTotal Income,11397\nCosts,\n  Wages,5021\n  Fuel,733\nTotal Costs,5754\nNet Income,5643\n", "Total,17151,4"},
		"no movements":               {"k,v\nOpening balance,1000\nRent,-300\nSale,1200\nClosing balance,1900\n", "Total,900,2"},
		"part of others":             {"k,v\nGoods,5123\nof which: oil,1200\nServices,3001\n", "Total,8124,2"},
		"as assets do": {"k,2024,2025\nAssets,1391695,1502311\n  Cash,917632,800122\n  Stock,474063,702189\nDebts,582327,310075\n  Loans,500110,200033\n  Bills,82217,110042\n" +
			"Equity,809368,1192236\n  Shares,100001,100003\n  Reserves,709367,1092233\n", "Assets,2024,1391695,2"},
	} {
		folder, d := drafted(t, c.content)
		if lines := printed(t, folder, d); !slices.Contains(lines, c.line) || len(d.Doubts) != 1 || !strings.Contains(d.Doubts[0], want) {
			t.Errorf("got %q from\n%s", lines, d.Text)
		}
	}
}
