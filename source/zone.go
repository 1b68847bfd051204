package source

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/marrow-olap/marrow/internal/calendar"
)

// Location returns the notation's zone, or nil if it has none that is known.
func (n *Notation) Location() *time.Location {
	name := n.orDefault().Zone
	if name == "" || name == "Local" { // a result must not depend on the machine
		return nil
	}
	zone, isKnown := locations.Load(name)
	if !isKnown {
		loaded, _ := time.LoadLocation(name)
		zone, _ = locations.LoadOrStore(name, loaded)
	}
	return zone.(*time.Location)
}

var locations sync.Map

// inZone returns the day that a timestamp has in the notation's zone, given the day that it shows.
func (n *Notation) inZone(column, text, day string) (string, error) {
	clock := strings.TrimLeft(text[len(calendar.CutTime(text)):], ", T")
	zone := n.Location()
	if zone == nil || clock == "" {
		return day, nil
	}
	moment, err := time.Parse(time.RFC3339, day+"T"+clock) // by far the commonest form
	if err == nil {
		return calendar.DayOf(moment.In(zone)).String(), nil
	}
	parts := clockShape().FindStringSubmatch(strings.ToUpper(clock))
	if parts != nil && parts[4] == "" && parts[5] == "" {
		return day, nil
	}
	days, unit, _ := calendar.Parse(day)
	minutes, ok := minutesInUTC(parts)
	if !ok || unit != calendar.Days {
		return "", badValue(column, text, "has a time or a zone that cannot be read", "write it as 2024-03-31T22:30:00+02:00", false)
	}
	year, month, number := days.First.Date()
	return calendar.DayOf(time.Date(year, month, number, 0, minutes, 0, 0, time.UTC).In(zone)).String(), nil
}

// clockShape has the hour, the minute, AM or PM, a zone's name, and an offset's sign, hours and minutes.
var clockShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?):(\d\d)(?::\d\d(?:[.,]\d+)?)? *([AP]M)? *([A-Z]*) *(?:([-+])(\d\d?):?(\d\d)?(?: +[A-Z]+)?)?$`)
})

// zoneHours has the names of zones that mean one offset. CST and IST, for example, do not.
var zoneHours = map[string]int{
	"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// minutesInUTC takes the parts of a [clockShape], and counts from the midnight of its date in UTC.
func minutesInUTC(parts []string) (minutes int, ok bool) {
	if parts == nil {
		return 0, false
	}
	number := func(part int) int { return int(integerOf(parts[part])) }
	hour := number(1)
	switch parts[3] {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	named, ok := zoneHours[parts[4]]
	offset := 60*number(6) + number(7)
	if parts[5] == "-" {
		offset = -offset
	}
	if parts[5] == "" {
		offset = 60 * named
	}
	return 60*hour + number(2) - offset, ok && hour <= 24 && number(2) < 60 && number(6) <= 18
}
