package source

import (
	"fmt"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/internal/calendar"
)

// ParseDate reads a day or a longer period as people write it, and returns it in the
// form of kind [Date]. The empty text stays empty. An error is a [*ValueError]
// about that column.
func (n *Notation) ParseDate(column, text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	if _, err := time.Parse(time.DateOnly, text); err == nil && !strings.HasPrefix(text, "00") {
		return text, nil
	}
	if period, ok := readPeriod(text); ok {
		return period, nil
	}
	dayFirst, monthFirst := readDate(calendar.CutTime(text))
	date, order := dayFirst, n.orDefault().Order
	if order == MonthFirst || order == UnknownOrder && !dayFirst.exists() {
		date = monthFirst
	}
	problem, advice := "is not a date", "write it as 2024-03-31"
	switch {
	case order == UnknownOrder && dayFirst != monthFirst && dayFirst.exists() && monthFirst.exists():
		problem, advice = "may have the day or the month first", "set `date` to dmy or mdy"
	case date.exists():
		return n.inZone(column, text, date.String())
	case dayFirst.exists():
		problem, advice = "is not a date with the month first, as this file has them", "correct it, or set `date`"
	case monthFirst.exists():
		problem, advice = "is not a date with the day first, as this file has them", "correct it, or set `date`"
	case date != civil{}:
		problem, advice = "is not a date in the calendar", ""
	case len(text) == len("45382") && strings.Trim(text, "0123456789") == "":
		advice = "if it is a spreadsheet's count of days, give the cells a date format there"
	}
	return "", badValue(column, text, problem, advice, dayFirst.exists() || monthFirst.exists())
}

// OrderOf returns the order of day and month that a text proves, as 25/04/2024
// does. It also reports whether the text is a date in any order.
func OrderOf(text string) (order Order, isDate bool) {
	text = strings.TrimSpace(text)
	if _, ok := readPeriod(text); ok {
		return UnknownOrder, true
	}
	dayFirst, monthFirst := readDate(calendar.CutTime(text))
	switch {
	case dayFirst.exists() == monthFirst.exists():
		return UnknownOrder, dayFirst.exists()
	case dayFirst.exists():
		return DayFirst, true
	}
	return MonthFirst, true
}

// readPeriod reads a year, a quarter, a week, or a month of six digits, and returns
// its ISO name: 2024-Q1 for 2024Q1, 2024 q1 and Q1 2024.
func readPeriod(text string) (name string, ok bool) {
	const yearLength, longest = len("2024"), len("2024-W05")
	if len(text) < yearLength || len(text) > longest {
		return "", false
	}
	text = strings.ToUpper(text)
	year, rest := text[:yearLength], text[yearLength:]
	if !isDigit(text[0]) {
		rest, year = text[:len(text)-yearLength], text[len(text)-yearLength:]
	}
	switch part := strings.Trim(rest, " -/"); {
	case rest == "":
		name = year
	case len(part) == len("W5") && part[0] == 'W':
		name = year + "-W0" + part[1:]
	case len(part) >= len("Q1") && (part[0] == 'Q' || part[0] == 'W'), part == rest && len(rest) == len("03") && isDigit(text[0]):
		name = year + "-" + part
	}
	days, _, ok := calendar.Parse(name)
	return name, ok && calendar.Recent.Overlaps(days)
}

// civil is a date as written, which need not exist.
type civil struct{ year, month, day int }

const wholeMonth = -1

func (c civil) exists() bool {
	if c.year < 100 || c.month < 1 || c.month > 12 {
		return false
	}
	return c.day == wholeMonth || time.Date(c.year, time.Month(c.month), c.day, 0, 0, 0, 0, time.UTC).Day() == c.day
}

func (c civil) String() string {
	if c.day == wholeMonth {
		return fmt.Sprintf("%04d-%02d", c.year, c.month)
	}
	return fmt.Sprintf("%04d-%02d-%02d", c.year, c.month, c.day)
}

// readDate gives both readings of a text. They are the same for most spellings,
// and zero for those that it does not know.
func readDate(text string) (dayFirst, monthFirst civil) {
	shape, part := dateParts(text)
	var date civil
	switch shape {
	case "c":
		date = civil{part[0] / 10000, part[0] / 100 % 100, part[0] % 100}
	case "ynn", "ymn":
		date = civil{part[0], part[1], part[2]}
	case "yn", "ym":
		date = civil{part[0], part[1], wholeMonth}
	case "ny", "my":
		date = civil{part[1], part[0], wholeMonth}
	case "mn":
		if strings.Contains(text, "-") { // a spreadsheet's Mar-24, but not March 24
			date = civil{fullYear(part[1]), part[0], wholeMonth}
		}
	case "nmy", "nmn":
		date = civil{fullYear(part[2]), part[1], part[0]}
	case "mny", "mnn":
		date = civil{fullYear(part[2]), part[0], part[1]}
	case "nny", "nnn":
		// 24-03-31 may well start with its year, and 1.2.3 is a section.
		if shape == "nny" || !strings.Contains(text, "-") && isDigit(text[len(text)-2]) {
			return civil{fullYear(part[2]), part[1], part[0]}, civil{fullYear(part[2]), part[0], part[1]}
		}
	}
	return date, date
}

// fullYear reads two digits as POSIX does: from 1969 to 2068.
func fullYear(year int) int {
	switch {
	case year < 69:
		return 2000 + year
	case year < 100:
		return 1900 + year
	}
	return year
}

// dateParts splits a date into up to three values, with a letter for each: y
// for four digits, c for eight, n for one or two, and m for a month's name.
func dateParts(text string) (shape string, values [3]int) {
	text = strings.ToLower(text)
	for {
		if text = strings.TrimLeft(text, " \u00a0,./-"); text == "" {
			return shape, values
		}
		digits, rest := cutDigits(text)
		text = strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz")
		word := rest[:len(rest)-len(text)]
		letter, value := datePart(digits, word)
		switch {
		case letter != "" && len(shape) < len(values):
			values[len(shape)] = value
			shape += letter
			if digits != "" && monthNamed(word) != 0 { // 31mar2024
				text = rest
			}
		case digits != "" || word != "of" && !isWeekday(word):
			return "", values
		}
	}
}

func datePart(digits, word string) (letter string, value int) {
	isOrdinal := word == "st" || word == "nd" || word == "rd" || word == "th"
	switch month := monthNamed(word); {
	case digits == "" && month != 0:
		return "m", month
	case word != "" && month == 0 && !isOrdinal && (word != "m" || len(digits) != 4): // 2024M03
		return "", 0
	case len(digits) == 1, len(digits) == 2:
		letter = "n"
	case len(digits) == 4 && digits[:2] != "00":
		letter = "y"
	case len(digits) == 8:
		letter = "c"
	}
	return letter, int(integerOf(digits))
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}
