package confidentiality_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/skeleton"
)

func number(text string) decimal.Decimal { return must(decimal.Parse(text)) }

func cellOf(values string) *confidentiality.Contributions {
	c := &confidentiality.Contributions{}
	for value := range strings.FieldsSeq(values) {
		c.Contributors, c.Largest, c.Total = c.Contributors+1, append(c.Largest, number(value)), must(c.Total.Add(number(value)))
	}
	return c
}

func TestRules(t *testing.T) {
	huge := strings.Repeat("0", 35)
	for _, test := range []struct {
		rule          confidentiality.Rule
		values, level string // no level if the cell is safe
	}{
		{confidentiality.Frequency{Min: 3}, "5 5 5", ""},
		{confidentiality.Frequency{Min: 3}, "30 5", "7/2"},
		{confidentiality.Frequency{Min: 3, Margin: new(number("0"))}, "30 5", "0"},
		{confidentiality.Dominance{N: 2, K: number("85")}, "0.5 0.35 0.15", ""},
		{confidentiality.Dominance{N: 2, K: number("85")}, "50 36 14", "20/17"},
		{confidentiality.Dominance{N: 3, K: number("50")}, "7", "7"},
		{confidentiality.Dominance{N: 1, K: number("80")}, "8" + huge + " 2" + huge, ""},
		{confidentiality.Dominance{N: 1, K: number("80")}, "8" + huge[1:] + "1 2" + huge, "1/4"},
		{confidentiality.PPercent{P: number("10")}, "1.0 0.5 0.1", ""},
		{confidentiality.PPercent{P: number("12.5")}, "100 50 9", "7/2"},
		{confidentiality.PPercent{P: number("10")}, "0 0", ""},
	} {
		cell, level := cellOf(test.values), ""
		if test.rule.Sensitive(cell) {
			level = test.rule.Level(cell).RatString()
		}
		if level != test.level {
			t.Errorf("%+v on %s gives the level %q, want %q", test.rule, test.values, level, test.level)
		}
	}
}

func TestRulesDoNotAllocate(t *testing.T) {
	cell := cellOf("123456789.12 4567.5 3.25")
	for _, rule := range (confidentiality.Rules{confidentiality.Dominance{N: 2, K: number("85.5")}, confidentiality.PPercent{P: number("10")}}) {
		if count := testing.AllocsPerRun(10, func() { rule.Sensitive(cell) }); count > 0 {
			t.Errorf("%s allocates %v times", rule.Name(), count)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	good, first := confidentiality.Rules{confidentiality.Frequency{Min: 3}}, must(returns().Collect())[0]
	one := func(key skeleton.Skeleton, f confidentiality.Fact) skeleton.Stream[confidentiality.Fact] {
		return skeleton.Values([]fact{{Key: key, Value: f}})
	}
	for want, test := range map[string]struct {
		facts skeleton.Stream[confidentiality.Fact]
		rules confidentiality.Rules
		table confidentiality.Table
	}{
		"needs a rule":      {facts: returns()},
		"at least 2":        {facts: returns(), rules: confidentiality.Rules{confidentiality.Frequency{}}},
		"between 0 and 100": {facts: returns(), rules: confidentiality.Rules{confidentiality.Dominance{N: 1}}},
		"above 0":           {facts: returns(), rules: confidentiality.Rules{confidentiality.PPercent{}}},
		"no contributor":    {facts: one(first.Key, confidentiality.Fact{}), rules: good},
		"zero Skeleton":     {facts: one(skeleton.Skeleton{}, first.Value), rules: good},
		"negative":          {facts: one(first.Key, confidentiality.Fact{Contributor: "A", Weight: new(number("-1"))}), rules: good},
		"region":            {returns(), good, confidentiality.Table{By: []string{"region"}}},
		"table 0":           {returns(), good, confidentiality.Table{Targets: []skeleton.Skeleton{first.Key}}},
	} {
		if _, err := confidentiality.Protect(t.Context(), test.facts, test.rules, test.table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := confidentiality.Protect(cancelled, returns(), good); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
