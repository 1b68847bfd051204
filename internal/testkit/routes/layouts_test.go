package routes

import (
	"bytes"
	"fmt"
	"maps"
	"strings"

	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/expr"
	toparquet "github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/memory"
	"github.com/marrow-olap/marrow/source/parquet"
)

// A wrapper stores a table by way of a format, and gives its rows back through
// something else. The format may itself be a wrapped or a joined one.
type wrapper func(table, format) input

// layouts returns ways to store the facts, which all hold the same rows.
func (s *store) layouts(facts table) (inputs []input) {
	for _, format := range s.formats() {
		inputs = append(inputs, format(facts.shuffled(s.dice)), s.lookUp(facts, format), s.many(facts, format))
	}
	inputs = append(inputs, s.lookUp(facts, s.anyFormat), s.many(facts, s.anyFormat), s.withRecords(facts))
	for _, wrap := range []wrapper{s.concatenated, s.unpivoted, s.derived} {
		wrapped := func(t table) input { return wrap(t, s.anyFormat) }
		joined := func(t table) input { return pick(s.dice, s.lookUp, s.many)(t, s.anyFormat) }
		inputs = append(inputs, wrapped(facts), wrap(facts, joined), pick(s.dice, s.lookUp, s.many)(facts, wrapped))
	}
	// Copies come last, since reading takes a snapshot of the database, and later tables would be empty in it.
	details, groups := facts.split(s.someColumns(facts)...)
	whole, parts := s.anyFormat(facts), []input{s.anyFormat(details), s.anyFormat(groups)}
	for _, copied := range []func(input) input{s.loaded, s.converted} {
		inputs = append(inputs, copied(whole), copied(pick(s.dice, inputs...)), s.join("look-up", copied(parts[0]), copied(parts[1]), false))
	}
	return inputs
}

// wrapped names a wrapper's input, and adds a key to it if a job can say so.
func (in input) wrapped(name, key string, value object) input {
	outer := input{name: name + "(" + in.name + ")", isJoined: in.isJoined}
	keys, ok := in.keys.(object)
	if ok && in.joins == nil && key != "" {
		keys = maps.Clone(keys)
		if earlier, ok := keys[key].(object); ok {
			maps.Copy(value, earlier)
		}
		keys[key] = value
		outer.keys = keys
	}
	return outer
}

func (s *store) derive(in input, name, formula string) input {
	outer := in.wrapped("derive "+name, "columns", object{name: formula})
	var err error
	outer.source, err = expr.Derive(in.source, []expr.Definition{{Name: name, Formula: formula}})
	must(s.t, err)
	return outer
}

// derived stores a text and a number in disguise.
func (s *store) derived(t table, save format) input {
	formulas := map[string]string{}
	if t.index("channel") >= 0 {
		formulas["channel"] = "split(tagged, '|', 2)"
		t = t.with(column{"tagged", text}, func(row int) string { return "tag|" + t.value(row, "channel") }).without("channel")
	}
	if t.index("qty") >= 0 {
		formulas["qty"] = "more - 1"
		t = t.with(column{"more", integer}, func(row int) string { return fmt.Sprint(asDigits(t.value(row, "qty")) + 1) }).without("qty")
	}
	in := save(t)
	for _, name := range []string{"channel", "qty"} {
		if formulas[name] != "" {
			in = s.derive(in, name, formulas[name])
		}
	}
	return in
}

func (s *store) concatenated(t table, save format) input {
	cut := s.IntN(len(t.rows) + 1)
	a, b := save(table{t.columns, t.rows[:cut]}), save(table{t.columns, t.rows[cut:]})
	both := input{name: "concat(" + a.name + ", " + b.name + ")", source: combine.Concat(a.source, b.source), isJoined: a.isJoined || b.isJoined}
	if a.keys != nil && b.keys != nil && !both.isJoined {
		both.keys = []any{a.keys, b.keys}
	}
	return both
}

// unpivoted stores each price in the column of its side, if the table has both.
func (s *store) unpivoted(t table, save format) input {
	if t.index("side") < 0 || t.index("price") < 0 {
		return save(t)
	}
	wide := t.without("side", "price")
	for _, side := range []string{"debit", "credit"} {
		wide = wide.with(column{side, cents}, func(row int) string {
			if t.value(row, "side") != side {
				return ""
			}
			return t.value(row, "price")
		})
	}
	in := save(wide)
	outer := in.wrapped("unpivot", "unpivot", object{"from": "debit", "to": "credit", "name": "side", "value": "price"})
	outer.source = combine.Unpivot(in.source, combine.Unpivoting{From: "debit", To: "credit", Name: "side", Value: "price"})
	return outer
}

// loaded copies an input to memory.
func (s *store) loaded(in input) input {
	outer := input{name: "load(" + in.name + ")"}
	var err error
	outer.source, err = memory.Load(s.t.Context(), in.source)
	must(s.t, err)
	return outer
}

// converted copies an input to a Parquet file.
func (s *store) converted(in input) input {
	var out bytes.Buffer
	must(s.t, toparquet.Convert(s.t.Context(), &out, in.source))
	path := save(s.t, "converted.parquet", out.Bytes())
	return input{name: "convert(" + in.name + ")", source: parquet.New(path, parquet.Options{}), keys: object{"path": path}}
}

// someColumns leaves at least one. It keeps together the two that are unpivoted.
func (s *store) someColumns(t table) (names []string) {
	share := pick(s.dice, 0.15, 0.5, 0.85)
	for _, name := range t.without("debit", "credit").names()[1:] {
		if s.Float64() < share || name == "account" && names == nil {
			names = append(names, name)
		}
	}
	return names
}

func (s *store) lookUp(t table, save format) input {
	details, groups := t.split(s.someColumns(t)...)
	return s.join("look-up of "+strings.Join(groups.names(), " "), save(details), save(groups), false)
}

func (s *store) many(t table, save format) input {
	details, groups := t.split(s.someColumns(t)...)
	return s.join("many from "+strings.Join(groups.names(), " "), save(groups), save(details), true)
}

// withRecords puts the columns that records can hold on either side of a join.
func (s *store) withRecords(t table) input {
	names := []string{"qty"}
	if t.columns[t.index("ratio")].kind == float {
		names = append(names, "ratio")
	}
	details, groups := t.split(names...)
	if s.IntN(2) == 0 {
		return s.join("look-up", s.anyFormat(details), s.records(groups), false)
	}
	return s.join("many", s.records(groups), s.anyFormat(details), true)
}

func (s *store) join(name string, facts, other input, many bool) input {
	j := join.Join{Name: "other", Source: other.source, On: []join.Equality{{Left: "group_id", Right: "id"}}, Many: many,
		Unmatched: pick(s.dice, "", join.Drop, join.Keep)}
	joined := input{name: fmt.Sprintf("%s %s(%s, %s)", name, j.Unmatched, facts.name, other.name), isJoined: true}
	var err error
	joined.source, err = engine.Join(&join.Cache{}, facts.source, []join.Join{j})
	must(s.t, err)
	if keys, ok := other.keys.(object); ok && facts.keys != nil {
		keys = maps.Clone(keys)
		maps.Copy(keys, object{"on": "group_id = id", "many": many})
		if j.Unmatched != "" {
			keys["unmatched"] = j.Unmatched
		}
		joined.keys = facts.keys
		joined.joins = object{"other": keys}
	}
	return joined
}
