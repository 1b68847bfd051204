package calendar

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	april := Calendar{YearStarts: time.April}
	for _, c := range []struct {
		calendar   Calendar
		name, want string
	}{
		{ISO, "2024", "year 2024-01-01 2024-12-31"},
		{ISO, "2024-Q1", "quarter 2024-01-01 2024-03-31"},
		{ISO, "2024-02", "month 2024-02-01 2024-02-29"},
		{ISO, "1969-12-31", "day 1969-12-31 1969-12-31"},
		{ISO, "2023-02-29", ""},
		{ISO, "2024-01-00", ""},
		{ISO, "2012-13", ""},
		{ISO, "2024-Q5", ""},
		{ISO, "2024/25", ""},
		{ISO, "+024", ""},
		{april, "1999/00", "year 1999-04-01 2000-03-31"},
		{april, "2025/26-Q4", "quarter 2026-01-01 2026-03-31"},
		{april, "2026-03", "month 2026-03-01 2026-03-31"},
		{april, "2025/27", ""},
		{april, "2026-Q1", ""},
	} {
		got := ""
		if p, unit, ok := c.calendar.Parse(c.name); ok {
			got = unit.String() + " " + p.First.String() + " " + p.Last.String()
		}
		if got != c.want {
			t.Errorf("%s in %v is %q, want %q", c.name, c.calendar, got, c.want)
		}
	}
	if got := Always.First.String() + " " + Always.Last.String(); got != "0000-01-01 9999-12-31" {
		t.Errorf("all days are %s", got)
	}
}

// A period is the longest run of days that share a name, and the name reads back as it.
func TestPeriodsAreTheDaysOfOneName(t *testing.T) {
	for month := range time.December + 1 {
		c := Calendar{YearStarts: month}
		for unit := range Days + 1 {
			for d := Date(1968, 1, 1); d < Date(1972, 1, 1); d++ {
				p, name := c.Period(unit, d), c.Name(unit, d)
				inside := p.Contains(Period{d, d}) && c.Name(unit, p.First) == name && c.Name(unit, p.Last) == name
				if !inside || c.Name(unit, p.First-1) == name || c.Name(unit, p.Last+1) == name {
					t.Fatalf("%v: %s of %s is %v", c, name, d, p)
				}
				if parsed, its, ok := c.Parse(name); !ok || parsed != p || its != unit {
					t.Fatalf("%v: %s reads as the %s %v, want %v", c, name, its, parsed, p)
				}
			}
		}
	}
}

func TestPeriodsCompareByTheirDays(t *testing.T) {
	quarter, _, _ := Parse("2026-Q1")
	for name, want := range map[string]int{"2025-12-31": -1, "2026-03-31": 0, "2026": 0, "2026-04": 1} {
		p, unit, _ := Parse(name)
		if p.Compare(quarter) != want || p.Overlaps(quarter) != (want == 0) || p.CutsMonth() != (unit == Days) {
			t.Errorf("%s beside 2026-Q1: order %d, overlaps %t, cuts a month %t", name, p.Compare(quarter), p.Overlaps(quarter), p.CutsMonth())
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2024-02-29", uint8(0))
	f.Add("2025/26-Q4", uint8(4))
	f.Fuzz(func(t *testing.T, name string, month uint8) {
		c := Calendar{YearStarts: time.Month(month % 13)}
		if p, unit, ok := c.Parse(name); ok && c.Name(unit, p.First) != name {
			t.Errorf("%q reads as %s", name, c.Name(unit, p.First))
		}
	})
}
