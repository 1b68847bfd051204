package calendar

import "testing"

func TestWeeksAndTheirYearsHoldTheirDays(t *testing.T) {
	c := Calendar{Weekly: true}
	for day := Date(1968, 1, 1); day < Date(2030, 1, 1); day++ {
		for _, unit := range []Unit{Years, Weeks} {
			period, name := c.Period(unit, day), c.Name(unit, day)
			parsed, parsedUnit, ok := c.Parse(name)
			if !ok || parsed != period || parsedUnit != unit || !period.Contains(Period{day, day}) || period.First.midnight().Weekday() != 1 {
				t.Fatalf("%v is in %s, which is %v and parses as %v", day, name, period, parsed)
			}
		}
	}
	for _, name := range []string{"2024-W00", "2024-W53", "2020-W54", "2024-W5", "2024-W05-1"} {
		if _, _, ok := Parse(name); ok {
			t.Errorf("%s is taken for a week", name)
		}
	}
}
