package filter

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/source"
)

func TestWhatASourceMustKeep(t *testing.T) {
	for _, c := range []struct {
		source.Condition
		kind          source.Kind
		kept, skipped string
	}{
		{source.Condition{Values: []string{"web", "50"}}, source.Text, "web|WEB|050|50.0", "|shop|500"},
		{source.Condition{Values: []string{"web"}, Not: true}, source.Text, "web|shop|", "-"},
		{source.Condition{Values: []string{"2026"}}, source.Text, "2026|2026-Q1|1/2/2026|31 Mar 26|20260331|2026-03-31 10:00|2026-02-30", "2025-12-31|2026.10|120260|A2026"},
		{source.Condition{Values: []string{"4711"}}, source.Text, "4711", "4711-05"},
		{source.Condition{Min: "2026-03-15", Max: "2026-04"}, source.Date, "2026-03|2026-04-30", "|2026-03-14|2026-05"},
		{source.Condition{Max: "2026-03-15", Not: true}, source.Date, "|2026-03|2026-03-16", "2026-02|2026-03-15"},
	} {
		f := Read(c.Condition, c.kind)
		for value := range strings.SplitSeq(c.kept, "|") {
			if !f.Keeps(value) {
				t.Errorf("%v skips %q", c.Condition, value)
			}
		}
		for value := range strings.SplitSeq(c.skipped, "|") {
			if value != "-" && f.Keeps(value) {
				t.Errorf("%v keeps %q", c.Condition, value)
			}
		}
	}
}

func TestDatesBesideCodes(t *testing.T) {
	quarter, _, _ := calendar.Parse("2026-Q1")
	unread := errors.New("no date")
	for _, c := range []struct {
		value string
		fault error
		codes bool
		want  string
	}{
		{"2026-03", nil, false, "in"},
		{"", nil, false, "out"},
		{"2026-Q1", nil, false, "in"},
		{"2025", nil, false, "out"},
		{"2026", nil, false, "only partly"},
		{"2026", nil, true, "out"},
		{"2026-W01", nil, false, "only partly"},
		{"2021-W53", unread, true, "out"},
		{"2012-13", unread, true, "out"},
		{"2012-13", unread, false, "no date"},
		{"2026-02-30", unread, true, "no date"},
	} {
		holds, err := Dates{Periods: []calendar.Period{quarter}, Codes: c.codes}.Hold(c.value, c.fault)
		got := map[bool]string{true: "in", false: "out"}[holds]
		if err != nil {
			got = err.Error()
		}
		if got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// isSlip is the rule as it is written, tried at each position.
func isSlip(a, b []rune) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	for i := 0; i < len(a) && letters(string(a)) >= 5 && !slices.Equal(a, b); i++ {
		if unicode.IsLetter(a[i]) && slices.Equal(slices.Concat(a[:i], a[i+1:]), b) {
			return true
		}
		if i > 0 && unicode.IsLetter(a[i-1]) && unicode.IsLetter(a[i]) && slices.Equal(slices.Concat(a[:i-1], []rune{a[i], a[i-1]}, a[i+1:]), b) {
			return true
		}
	}
	return false
}

func TestWatchAgreesWithTheRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		runes := []rune("x")
		for range 3 + random.IntN(3) {
			runes = append(runes, []rune("aaaaAéé1")[random.IntN(8)])
		}
		return string(runes)
	}
	errs := 0
	for range 5000 {
		typed, excused := word(), word()
		values := []string{word(), word(), word(), excused}
		random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		w := NewWatch([]Text{{Value: typed}}, nil)
		want := false
		for line, value := range values {
			if w.Concerns(value) {
				w.Note(value, source.Place{File: "f", Line: int64(line + 1)})
			}
			slip := !slices.Contains(values, typed) && isSlip([]rune(strings.ToLower(typed)), []rune(strings.ToLower(value)))
			want = want || value != typed && value != excused && (slip || strings.EqualFold(value, typed))
		}
		if got := w.Err(func(value string) bool { return value == excused }); (got != nil) != want {
			t.Fatalf("%s among %v, with %s excused: got %v", typed, values, excused, got)
		}
		errs += oneIf(want)
	}
	if errs < 500 || errs > 4500 {
		t.Errorf("%d of 5000 cases were errors", errs)
	}
}

func TestWatchNamesTheFirstRow(t *testing.T) {
	w := NewWatch([]Text{{Value: "Budget", In: "where version"}}, nil)
	w.Note("BUDGET", source.Place{File: "f.csv", Line: 9})
	w.Note("Budget", source.Place{File: "f.csv", Line: 2})
	w.Note("budget", source.Place{File: "f.csv", Line: 3})
	if err := w.Err(func(string) bool { return false }); err == nil || !strings.Contains(err.Error(), `where version: "Budget" also occurs as "budget", at f.csv:3`) {
		t.Errorf("got %v", err)
	}
}

func FuzzYearOf(f *testing.F) {
	f.Add("31/03/2026 10:00")
	f.Add("2026-Q1")
	f.Fuzz(func(t *testing.T, value string) {
		year, isDate, _ := YearOf("c", value)
		if days := year.Last - year.First + 1; isDate && days != 365 && days != 366 {
			t.Errorf("the year of %q has %d days", value, days)
		}
	})
}
