// Package resulttest makes results from literals, for the tests of the formats.
package resulttest

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query"
)

// Key makes a key from links written as "id|parent|label|weight", which may stop early.
func Key(t testing.TB, name string, lines ...string) query.Key {
	t.Helper()
	var links []graph.Link
	for _, line := range lines {
		fields := strings.Split(line+"|||", "|")
		link := graph.Link{ID: fields[0], Parent: fields[1], Label: fields[2]}
		if weight, err := decimal.Parse(fields[3]); err == nil {
			link.Weight = &weight
		}
		links = append(links, link)
	}
	members, err := graph.Build(name, links, graph.Options{Overlap: graph.OverlapSum})
	if err != nil {
		t.Fatal(err)
	}
	return query.Key{Name: name, Frame: (*frame.Frame)(members)}
}

// Flat makes a key with the members "Total", then m1, m2 and so on.
func Flat(t testing.TB, name string, leaves int) query.Key {
	t.Helper()
	lines := []string{"Total"}
	for i := range leaves {
		lines = append(lines, "m"+strconv.Itoa(i+1)+"|Total")
	}
	return Key(t, name, lines...)
}

// New makes a result from rows of ids and values, separated by "|".
func New(t testing.TB, name string, keys []query.Key, columns []query.Column, rows ...string) *query.Result {
	t.Helper()
	made := &query.Result{Name: name, Keys: keys, Columns: columns}
	var blocks []*query.Block
	for some := range slices.Chunk(rows, 3) {
		blocks = append(blocks, parse(t, made, some))
	}
	made.Stream = Stream(blocks...)
	return made
}

func parse(t testing.TB, made *query.Result, rows []string) *query.Block {
	t.Helper()
	block := &query.Block{Len: len(rows), Members: make([][]uint32, len(made.Keys))}
	texts := make([][]string, len(made.Columns))
	for _, row := range rows {
		fields := strings.Split(row, "|")
		for i, key := range made.Keys {
			member, ok := (*graph.Graph)(key.Frame).Find(fields[i], false)
			if !ok {
				t.Fatalf("%s has no member %q", key.Name, fields[i])
			}
			block.Members[i] = append(block.Members[i], member)
		}
		for i, field := range fields[len(made.Keys):] {
			texts[i] = append(texts[i], field)
		}
	}
	for i, column := range made.Columns {
		block.Values = append(block.Values, parseValues(column, texts[i]))
	}
	return block
}

func parseValues(column query.Column, texts []string) query.Values {
	values := query.Values{Numbers: new(decimal.Vector)}
	values.Numbers.Reset(len(texts))
	for row, text := range texts {
		if len(column.Words) > 0 {
			values.Marks = append(values.Marks, uint8(slices.Index(column.Words, text)+1))
		}
		if float, err := strconv.ParseFloat(text, 64); err == nil && column.Float {
			values.Numbers.SetFloat(row, float)
		} else if exact, err := decimal.Parse(text); err == nil {
			values.Numbers.Set(row, exact)
		}
	}
	if column.OnlyWords {
		values.Numbers = nil
	}
	return values
}

// Cube makes a result with every cell of the keys, and one column of row numbers.
func Cube(name string, keys ...query.Key) *query.Result {
	rows := 1
	for _, key := range keys {
		rows *= key.Frame.Len()
	}
	var blocks []*query.Block
	for row := range rows {
		if row%1024 == 0 {
			values := []query.Values{{Numbers: new(decimal.Vector)}}
			blocks = append(blocks, &query.Block{Members: make([][]uint32, len(keys)), Values: values})
		}
		block, rest := blocks[len(blocks)-1], row
		for i, key := range slices.Backward(keys) {
			block.Members[i] = append(block.Members[i], uint32(rest%key.Frame.Len()))
			rest /= key.Frame.Len()
		}
		numbers := block.Values[0].Numbers
		numbers.Ints = append(numbers.Ints, int64(row))
		block.Len++
	}
	return &query.Result{Name: name, Keys: keys, Columns: []query.Column{{Name: "n"}}, Stream: Stream(blocks...)}
}

// Stream delivers a block per stretch to two parts, which both add before either flushes.
func Stream(blocks ...*query.Block) func(context.Context, func() query.Part) error {
	return func(ctx context.Context, newPart func() query.Part) error {
		parts := []query.Part{newPart(), newPart()}
		for pair := range slices.Chunk(blocks, len(parts)) {
			for i, block := range slices.Backward(pair) {
				if err := parts[i].Add(block); err != nil {
					return err
				}
			}
			for i := range pair {
				if err := parts[i].Flush(); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
}

// Sales is a small result over two keys, with a label, a shared member, a weight and a gap.
func Sales(t testing.TB) *query.Result {
	t.Helper()
	geo := Key(t, "geo", "World", "Europe|World", "FR|Europe|France", "TR|Europe|Türkiye", "Asia|World", "TR|Asia", "Returns|World||-1")
	year := Key(t, "year", "Total", "2023|Total", "2024|Total")
	return New(t, "sales", []query.Key{geo, year}, []query.Column{{Name: "amount", Scale: 2}, {Name: "share", Float: true}},
		"World|Total|1290.5|1", "World|2023|1000|0.75", "World|2024|290.5|0.25",
		"Europe|Total|1200.5|0.5", "Europe|2023|1000|", "Europe|2024|200.5|0.125",
		"FR|Total|1100.5|0.00001", "FR|2023|1000|", "FR|2024|100.5|",
		"TR|Total|100|", "TR|2024|100|",
		"Asia|Total|100|", "Asia|2024|100|",
		"Returns|Total|10|-2", "Returns|2024|10|")
}

// Pivot makes columns of the members of a result's last key.
func Pivot(t testing.TB, long *query.Result) *query.Result {
	t.Helper()
	wide, err := result.Pivot{MaxCells: 1 << 20}.Apply(t.Context(), long)
	if err != nil {
		t.Fatal(err)
	}
	return wide
}

// Derived is a result with a calculated row, (other), and a dimension without a total.
func Derived(t testing.TB) *query.Result {
	t.Helper()
	customer := Key(t, "customer", "Total", "Ada|Total", "(other)|Total", "Share|Total||0")
	customer.Derived = map[uint32]result.Derivation{2: result.Other, 3: result.Calculated}
	return New(t, "top", []query.Key{customer, Flat(t, "unit", 2)}, []query.Column{{Name: "v"}},
		"Total|m1|10", "Total|m2|4", "Ada|m1|8", "Ada|m2|1", "(other)|m1|2", "(other)|m2|3", "Share|m1|80", "Share|m2|25")
}

// Endless repeats a key's first member until a part refuses it.
func Endless(key query.Key) *query.Result {
	block := &query.Block{Len: 4096, Members: [][]uint32{make([]uint32, 4096)}}
	stream := func(ctx context.Context, newPart func() query.Part) (err error) {
		for err == nil {
			err = Stream(block)(ctx, newPart)
		}
		return err
	}
	return &query.Result{Name: "endless", Keys: []query.Key{key}, Stream: stream}
}
