package formula_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// definitions reads lines of "name: formula", and places each at its line.
func definitions(lines ...string) []formula.Definition {
	var all []formula.Definition
	for i, line := range lines {
		name, written, _ := strings.Cut(line, ": ")
		all = append(all, formula.Definition{Name: name, Formula: written, At: source.Place{File: "job.yaml", Line: int64(i + 1)}})
	}
	return all
}

func derive(t *testing.T, src source.Source, lines ...string) source.Source {
	t.Helper()
	derived, err := formula.Derive(src, definitions(lines...))
	if err != nil {
		t.Fatal(err)
	}
	return derived
}

func spelled(texts source.Texts) []string {
	var rows []string
	for _, code := range texts.Codes {
		if err := texts.Dict.Fault(code); err != nil {
			rows = append(rows, "!"+err.Error())
		} else {
			rows = append(rows, texts.Dict.Text(code))
		}
	}
	return rows
}

func column(t *testing.T, src source.Source, name string, kind source.Kind) (rows []string, err error) {
	t.Helper()
	request := source.Request{Needs: []source.Need{{Column: name, Kind: kind}}, Workers: 1}
	err = src.Scan(t.Context(), request, func(_ int, batch source.Batch) error {
		if kind == source.Number {
			rows = append(rows, printed(batch.Numbers(0, nil))...)
		} else {
			rows = append(rows, spelled(batch.Texts(0, nil))...)
		}
		return nil
	})
	return rows, err
}

func TestDerivedColumns(t *testing.T) {
	const people = "key,cell,age,born\n\"F, AT\",100.5,17,25/03/2007\n\"M,BE\",23 e,,\nÉÉÉ,:,70,x\n"
	for _, c := range []struct {
		columns string
		kind    source.Kind
		want    string
	}{
		{"c: split(key, ',', 2)", source.Text, "AT|BE|"},
		{"c: left(key, 2)", source.Text, "F,|M,|ÉÉ"},
		{"c: split(cell, ' ', 1)", source.Number, "100.5|23.0|"},
		{"c: left(key, 1)", source.Number, `!column "c": "F"|!"M"|!"É"`},
		{"c: ' Budget '", source.Text, "Budget|Budget|Budget"},
		{"c: '2.50'", source.Number, "2.50|2.50|2.50"},
		{"c: concat('20', left(age, 2), '-01')", source.Date, "2017-01|!not a date|2070-01"},
		{"c: month(born)", source.Text, "2007-03||!not a date"},
		{"c: born", source.Date, "2007-03-25||!not a date"},
		{"c: if(age < 18, 'child', if(age < 65, 'adult', month(born)))", source.Text, "child||!not a date"},
		{"c: age >= 18", source.Text, "false||true"},
		{"c: age * 0.50", source.Text, "8.5||35"},
		{"c: round(age / 3, 1)", source.Text, "5.7||23.3"},
		{"c: coalesce(age, 'unknown')", source.Text, "17|unknown|70"},
		{"c: concat(age, if(age > 20, ' ', '-'), left(key, 1))", source.Text, "17-F|M|70 É"},
		{"age: age + 1; c: age * 2", source.Number, "36||142"},
		{"Age: age + 1; c: age * Age", source.Number, "306||4970"},
		{"C: age + 1", source.Number, "18||71"},
	} {
		rows, err := column(t, derive(t, table(people, 0), strings.Split(c.columns, "; ")...), "c", c.kind)
		if err != nil {
			t.Errorf("%s: %v", c.columns, err)
		}
		wantRows(t, c.columns, rows, c.want)
	}
}

func TestDerivedNumbersHaveOneCurrency(t *testing.T) {
	_, err := column(t, derive(t, table("v\n$1 a\n€2 b\n", 0), "c: split(v, ' ', 1)"), "c", source.Number)
	wantError(t, err, "currencies", "second currency")
}

func TestDerivedColumnsAreListed(t *testing.T) {
	columns, err := derive(t, table("a,b\n1,2\n", 0), "a: a * 2", "c: b").Columns(t.Context(), []string{"c"})
	if want := []string{"b", "a", "c"}; err != nil || !slices.Equal(columns, want) {
		t.Errorf("got %v and %v, want %v", columns, err, want)
	}
}

func TestDerivedColumnKeepsItsDictionary(t *testing.T) {
	src := derive(t, table("a\n"+strings.Repeat("xy\nxz\n", 200), 64), "c: left(a, 1)")
	dicts := map[*source.Dict]int{}
	err := src.Scan(t.Context(), source.Request{Needs: []source.Need{{Column: "c"}}, Workers: 1}, func(_ int, batch source.Batch) error {
		dicts[batch.Texts(0, nil).Dict]++
		return nil
	})
	if err != nil || len(dicts) != 1 {
		t.Errorf("got %d dictionaries and error %v", len(dicts), err)
	}
}

// spy records what it is asked.
type spy struct {
	source.Source
	request  source.Request
	partials []formula.Aggregate
}

func (s *spy) Fold(_ context.Context, request source.Request, partials []formula.Aggregate, _ source.Visit) error {
	s.request, s.partials = request, partials
	return nil
}

func (s *spy) Explain(context.Context, source.Request, []formula.Aggregate) (string, error) {
	return "", nil
}

func TestDerivePassesWorkDown(t *testing.T) {
	inner := &spy{}
	derived := derive(t, inner, "geo: left(key, 2)", "kind: type", "net: gross - tax").(interface {
		Fold(context.Context, source.Request, []formula.Aggregate, source.Visit) error
	})
	request := source.Request{
		Needs:  []source.Need{{Column: "kind"}, {Column: "geo"}},
		Wanted: [][]source.Condition{{{Need: 1, Values: []string{"FR"}}, {Need: 0, Values: []string{"web"}}}},
	}
	if err := derived.Fold(t.Context(), request, []formula.Aggregate{aggregate(t, "sum(net * 2)")}, nil); err != nil {
		t.Fatal(err)
	}
	want := source.Request{
		Needs:  []source.Need{{Column: "type"}, {Column: "key"}},
		Wanted: [][]source.Condition{{{Need: 0, Values: []string{"web"}}}},
	}
	if !reflect.DeepEqual(inner.request, want) || inner.partials[0].String() != "sum((gross - tax) * 2)" {
		t.Errorf("the source was asked for %+v and %v", inner.request, inner.partials)
	}
}

func TestDeriveErrors(t *testing.T) {
	doubling := []string{"c0: a"}
	for i := range 60 {
		doubling = append(doubling, fmt.Sprintf("c%d: c%d + c%[2]d", i+1, i))
	}
	for words, lines := range map[string][]string{
		`job.yaml:2: column "b": sum is an aggregate`: {"a: 1", "b: sum(a)"},
		`job.yaml:1: column "a": "'x'" is a text`:     {"a: 'x' + 1"},
		"two columns":   {"a: 1", "a: 2"},
		"job.yaml:13: ": doubling,
	} {
		_, err := formula.Derive(table("", 0), definitions(lines...))
		wantError(t, err, lines[0], words)
	}
}
