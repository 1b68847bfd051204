package calendar

import "testing"

func named(t *testing.T, c Calendar, first, last string) Period {
	from, _, fromOK := c.Parse(first)
	to, _, toOK := c.Parse(last)
	if !fromOK || !toOK {
		t.Fatalf("%s or %s is no period", first, last)
	}
	return from.Span(to)
}

func TestDaysMoveBack(t *testing.T) {
	weekly := Calendar{Weekly: true}
	for _, c := range []struct {
		Calendar
		first, last string
		unit        Unit
		from, to    string
	}{
		{ISO, "2025-02", "2025-02", Years, "2024-02-01", "2024-02-29"},
		{ISO, "2025-02-28", "2025-02-28", Years, "2024-02-28", "2024-02-28"},
		{ISO, "2025-03-30", "2025-03-31", Months, "2025-02-28", "2025-02-28"},
		{ISO, "2025-04", "2025-05-15", Months, "2025-03", "2025-04-15"},
		{ISO, "2025-Q1", "2025-Q1", Quarters, "2024-Q4", "2024-Q4"},
		{weekly, "2020-W53", "2020-W53", Years, "2019-W52", "2019-W52"},
		{weekly, "2021", "2021", Years, "2020-W01", "2020-W52"},
		{weekly, "2021-W01", "2021-W01", Weeks, "2020-W53", "2020-W53"},
	} {
		got := c.Back(Set{named(t, c.Calendar, c.first, c.last)}, 1, c.unit)
		if want := named(t, c.Calendar, c.from, c.to); len(got) != 1 || got[0] != want {
			t.Errorf("a %s before %s to %s is %s, not %s", c.unit, c.first, c.last, Set{want}, got)
		}
	}
}

func TestPeriodsThatEndWithADay(t *testing.T) {
	weekly := Calendar{Weekly: true}
	for _, c := range []struct {
		Calendar
		last  string
		count int
		unit  Unit
		first string
	}{
		{ISO, "2025-02-28", 12, Months, "2024-03-01"},
		{ISO, "2025-04-30", 1, Months, "2025-04-01"},
		{ISO, "2025-03-15", 1, Quarters, "2024-12-16"},
		{ISO, "2025-12-31", 2, Weeks, "2025-12-18"},
		{ISO, "2025-03-01", 2, Days, "2025-02-28"},
		{weekly, "2021", 1, Years, "2021-W01"},
		{weekly, "2021-W10", 1, Years, "2020-W11"},
	} {
		want := named(t, c.Calendar, c.first, c.last)
		if got := c.Ending(want.Last, c.count, c.unit); got != want {
			t.Errorf("%d of %s up to %s are %s, not %s", c.count, c.unit, c.last, Set{want}, Set{got})
		}
	}
}
