package source

import (
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
)

// outcome is the value, or ! and the error.
func outcome(value string, err error) string {
	if err != nil {
		return "!" + err.Error()
	}
	return value
}

func expect(t *testing.T, text, got, want string) {
	t.Helper()
	if message, fails := strings.CutPrefix(want, "!"); got != want && (!fails || !strings.HasPrefix(got, "!") || !strings.Contains(got, message)) {
		t.Errorf("%q gives %s, want %s", text, got, want)
	}
}

func number(n *Notation, text string) string {
	figure, err := n.ParseNumber("v", text)
	var v decimal.Vector
	v.Reset(1)
	figure.Store(&v, 0)
	return outcome(string(v.Append(nil, 0, v.Scale)), err)
}

func TestNumbers(t *testing.T) {
	const no, wrong, open = "!is not a number", "!`decimal`", "!may have a decimal mark"
	for text, want := range map[string][3]string{ // with a point, a comma, and neither
		" 12 ":       {"12", "12", "12"},
		"":           {"", "", ""},
		"n/a":        {"", "", ""},
		"1.50":       {"1.50", wrong, "1.50"},
		"1,5":        {wrong, "1.5", "1.5"},
		"0,125":      {wrong, "0.125", "0.125"},
		"1,234":      {"1234", "1.234", open},
		"1.000":      {"1.000", "1000", open},
		"1234.567":   {"1234.567", wrong, "1234.567"},
		"1.234,56":   {wrong, "1234.56", "1234.56"},
		"1.234.567":  {wrong, "1234567", "1234567"},
		"12,34,567":  {"1234567", wrong, "1234567"},
		"1 234,567":  {wrong, "1234.567", "1234.567"},
		"1'234.5":    {"1234.5", wrong, "1234.5"},
		"1\u202f234": {"1234", "1234", "1234"},
		"1.234e3":    {"1234", wrong, "1234"},
		"−.5":        {"-0.5", wrong, "-0.5"},
		"($1,200.5)": {"-1200.5", wrong, "-1200.5"},
		"$(2)":       {"-2", "-2", "-2"},
		"-2 €":       {"-2", "-2", "-2"},
		"80.25-":     {"-80.25", wrong, "-80.25"},
		"1.234,5- €": {wrong, "-1234.5", "-1234.5"},
		"+2":         {"2", "2", "2"},
		"1e40":       {"1" + strings.Repeat("0", 40), "1" + strings.Repeat("0", 40), "1" + strings.Repeat("0", 40)},
	} {
		for mark, want := range want {
			expect(t, text, number(&Notation{Mark: Mark(mark), Missing: []string{"n/a"}}, text), want)
		}
	}
	for _, text := range []string{"-", ".", "$", "()", "--1", "(-1)", "-1-", "(1)-", "1--", "1+", "1e-", "5%", "1 2", "1,2,3", "12x", "$1€", "1e", "1e999",
		"NaN", "Inf", "0x10", "1_000", "1,234,56", "1,234 567", "1,,234", "01,234,567", "1,234,567e3", "2024-01-01"} {
		expect(t, text, number(nil, text), no)
	}
}

func TestDates(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-03-31": {"2024-03-31", "2024/3/31", "20240331", "2024-03-31T23:30:00-05:00", "2024-03-31 23:30:00.123 UTC", "31.03.2024",
			"3/31/24 1:05 PM", "31-Mar-24", "31MAR2024", "March 31, 2024", "Sunday, 31st of March 2024", "31. 3. 2024", "Mar 31, 2024, 9:00"},
		"2024-03-03":       {"03/03/2024"},
		"1999-12-31":       {"31/12/99"},
		"2024-03":          {"2024-03", "03/2024", "Mar 2024", "Mar-24", "2024M03", "202403", "2024-3"},
		"2024":             {"2024"},
		"2024-Q1":          {"2024-Q1", "2024Q1", "2024 q1", "Q1 2024", "Q1/2024"},
		"2024-W05":         {"2024-W05", "2024W05", "2024-w5", "W05 2024"},
		"":                 {" "},
		"!`date`":          {"03/04/2024", "3.4.24"},
		"!in the calendar": {"2024-02-30", "2023-02-29", "2024-13", "2024-03-00", "31/31/2024"},
		"!count of days":   {"45382"},
		"!is not a date":   {"4711", "202413", "240331", "2024-Q5", "2024-W53", "2024-", "March 24", "24-03-31", "1.2.3", "2024-03-31 x", "2024-03-31 10:", "Total", "2024-03-31-01"},
	} {
		for _, text := range texts {
			expect(t, text, outcome((*Notation)(nil).ParseDate("d", text)), want)
		}
	}
	expect(t, "day first", outcome((&Notation{Order: DayFirst}).ParseDate("d", "03/04/2024")), "2024-04-03")
	expect(t, "month first", outcome((&Notation{Order: MonthFirst}).ParseDate("d", "03/04/2024")), "2024-03-04")
	expect(t, "against the order", outcome((&Notation{Order: MonthFirst}).ParseDate("d", "25/04/2024")), "!month first")
}

// Whatever is read must read the same again from its plain form, and a text that
// proves a mark must be a number under that mark alone.
func FuzzNotation(f *testing.F) {
	for _, seed := range []string{"($1,234.50)", "1.234,5e3", "31-Mar-24 10:00", "2024-03", "00220220"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if plain := number(nil, text); !strings.HasPrefix(plain, "!") && number(nil, plain) != plain {
			t.Errorf("%q reads as %s, and that as %s", text, plain, number(nil, plain))
		}
		if mark, _ := MarkOf(text); mark != UnknownMark {
			with, against := number(&Notation{Mark: mark}, text), number(&Notation{Mark: Comma - mark}, text)
			if strings.HasPrefix(with, "!") || !strings.HasPrefix(against, "!") {
				t.Errorf("%q proves mark %d, but reads as %s and %s", text, mark, with, against)
			}
		}
		if date, err := (*Notation)(nil).ParseDate("d", text); err == nil {
			expect(t, date, outcome((*Notation)(nil).ParseDate("d", date)), date)
		}
	})
}
