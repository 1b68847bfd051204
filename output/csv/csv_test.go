package csv

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/output/internal/resulttest"
	"github.com/marrow-olap/marrow/query"
)

func written(t *testing.T, result *query.Result, options Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(t.Context(), &out, result, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTexts(t *testing.T) {
	key := resulttest.Key(t, "@k", "-||=a", "-5|-|+1.5e3", "-a|-|a,b", `say "hi"|-|`+"a\tb", "+1-1|-|a\nb")
	key.ShowLabel, key.ShowLevel = true, true
	result := resulttest.New(t, "t", []query.Key{key}, []query.Column{{Name: "-v", Words: []string{"=w"}}},
		"-|-1", "-5|", "-a|=w", `say "hi"|2`, "+1-1|3")
	for options, want := range map[Options]string{
		{}: "'@k,'@k_label,'@k_level,'-v\n-,'=a,0,-1\n-5,+1.5e3,1,\n'-a,\"a,b\",1,'=w\n" +
			"\"say \"\"hi\"\"\",a\tb,1,2\n'+1-1,\"a\nb\",1,3\n",
		{Tabs: true, Raw: true}: "@k\t@k_label\t@k_level\t-v\n-\t=a\t0\t-1\n-5\t+1.5e3\t1\t\n-a\ta,b\t1\t=w\n" +
			"\"say \"\"hi\"\"\"\t\"a\tb\"\t1\t2\n+1-1\t\"a\nb\"\t1\t3\n",
	} {
		if got := written(t, result, options); got != want {
			t.Errorf("%+v: got\n%s\nwant\n%s", options, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	wide := strings.Repeat("9", 30) + ".5"
	for _, c := range []struct {
		column query.Column
		rows   []string
		want   string
	}{
		{query.Column{}, nil, ""},
		{query.Column{}, []string{"", "1"}, "\"\"\n1\n"},
		{query.Column{Scale: 2}, []string{"1", "-0.5", "0", wide}, "1.00\n-0.50\n0.00\n" + wide + "0\n"},
		{query.Column{Scale: 1, Finer: true}, []string{"1.250", "2.000"}, "1.25\n2.0\n"},
		{query.Column{Float: true}, []string{"1e21", "-0", "1e-7"}, "1000000000000000000000\n0\n0.0000001\n"},
	} {
		c.column.Name = "v"
		result := resulttest.New(t, "t", nil, []query.Column{c.column}, c.rows...)
		if got := written(t, result, Options{}); got != "v\n"+c.want {
			t.Errorf("%q: got %q", c.rows, got)
		}
	}
}

func randomBlock(random *rand.Rand, result *query.Result, rows int) *query.Block {
	block := &query.Block{Len: rows}
	for _, key := range result.Keys {
		members := make([]uint32, rows)
		run := 1 + random.IntN(10)*random.IntN(10)
		for row := range members {
			if members[row] = members[max(0, row-1)]; random.IntN(run) == 0 {
				members[row] = uint32((random.IntN(5) + random.IntN(2)*manyMembers) % key.Frame.Len())
			}
		}
		block.Members = append(block.Members, members)
	}
	for _, column := range result.Columns {
		numbers := new(decimal.Vector)
		numbers.Shape(decimal.Narrow, max(0, column.Scale+random.IntN(5)/2-1), rows)
		for row := range rows {
			if numbers.Ints[row] = int64(random.Uint64()) >> random.IntN(64); random.IntN(9) == 0 {
				numbers.SetEmpty(row)
			}
		}
		block.Values = append(block.Values, query.Values{Numbers: numbers})
	}
	return block
}

func TestRandomResultsReadBack(t *testing.T) {
	keys := []query.Key{
		resulttest.Flat(t, "large", manyMembers+9),
		resulttest.Flat(t, "small", 3),
		resulttest.Key(t, "odd", "a,b", `"|a,b`, strings.Repeat("é", 40)+"|a,b", strings.Repeat("x", chunkSize-1)+"|a,b"),
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		result := new(query.Result)
		for range random.IntN(6) {
			result.Keys = append(result.Keys, keys[random.IntN(len(keys))])
		}
		for range max(random.IntN(4), 1-len(result.Keys)) {
			result.Columns = append(result.Columns, query.Column{Name: "v", Scale: random.IntN(10)})
		}
		var blocks []*query.Block
		var want [][]string
		for range 5 {
			block := randomBlock(random, result, random.IntN(200))
			blocks, want = append(blocks, block), append(want, plainRows(result, block)...)
		}
		result.Stream = resulttest.Stream(blocks...)
		got, err := csv.NewReader(strings.NewReader(written(t, result, Options{}))).ReadAll()
		if err != nil || !slices.EqualFunc(got[1:], want, slices.Equal) {
			t.Fatalf("seed %d: %v\n%q", seed, err, got)
		}
	}
}

func plainRows(result *query.Result, block *query.Block) [][]string {
	rows := make([][]string, block.Len)
	for row := range rows {
		for i, key := range result.Keys {
			rows[row] = append(rows[row], (*graph.Graph)(key.Frame).ID(block.Members[i][row]))
		}
		for i, column := range result.Columns {
			rows[row] = append(rows[row], string(block.Values[i].Numbers.Append(nil, row, column.Scale)))
		}
	}
	return rows
}

func TestWriteErrorIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	err := Write(t.Context(), writer, resulttest.Cube("t", resulttest.Flat(t, "k", 3)), Options{})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestRowsAllocateNothing(t *testing.T) {
	part, block := sparseRows(t, decimal.Narrow, 2)
	if count := testing.AllocsPerRun(3, func() { _, _ = part.Add(block), part.Flush() }); count > 0 {
		t.Errorf("%v allocations per block", count)
	}
}

// sparseRows has five keys that change about as often as in a sparse cube.
func sparseRows(t testing.TB, form decimal.Form, scale int) (query.Part, *query.Block) {
	const rows = 8192
	random := rand.New(rand.NewPCG(1, 2))
	result := &query.Result{Columns: []query.Column{{Name: "v", Scale: scale}}}
	numbers := &decimal.Vector{Scale: scale, Ints: make([]int64, rows)}
	block := &query.Block{Len: rows, Values: []query.Values{{Numbers: numbers}}}
	for _, run := range []int{8192, 700, 45, 4, 1} {
		members := make([]uint32, rows)
		for row := range members {
			if members[row] = members[max(0, row-1)]; row%run == 0 {
				members[row] = random.Uint32N(251)
			}
			numbers.Ints[row] = random.Int64N(200) * int64(math.Pow(7, float64(scale)))
		}
		result.Keys, block.Members = append(result.Keys, resulttest.Flat(t, "k", 250)), append(block.Members, members)
	}
	numbers.Widen(form)
	return (&file{w: io.Discard, result: result, dialect: dialect{separator: ','}}).newPart(), block
}

func BenchmarkRows(b *testing.B) {
	for form, name := range []string{"narrow", "wide", "float"} {
		for _, scale := range []int{0, 2, 10} {
			b.Run(name+"/scale="+strconv.Itoa(scale), func(b *testing.B) {
				part, block := sparseRows(b, decimal.Form(form), scale)
				for b.Loop() {
					_, _ = part.Add(block), part.Flush()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*block.Len), "ns/row")
			})
		}
	}
}

// manyMembers are too many to have their texts prepared from the start.
const manyMembers = 1 << 15
