package csv_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/sourcetest"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/csv"
)

func published(t *testing.T, content string, o csv.Options) source.Source {
	return csv.New(sourcetest.File(t, "f.csv", content), o)
}

func TestPublishedHeaders(t *testing.T) {
	flags := csv.Options{Spelling: source.Spelling{Flags: true, Missing: []string{":", "NA"}}}
	for _, c := range []struct {
		options                csv.Options
		content, columns, want string
	}{
		{csv.Options{}, "Title\n,v\na,1\n", "column_1 #v", "a|1"},
		{csv.Options{}, ",v\na,1\n", "column_1", "a"},
		{csv.Options{}, "k,v,\r\na,1,x\r\n", "k column_3", "a|x"},
		{csv.Options{}, "k,v,\na,1\n", "k v", "a|1"},
		{csv.Options{}, "k,v\na,1\n", "k column_3", "!no column"},
		{csv.Options{Header: 1, HeaderEnd: 2}, "k;;\n;a;b\nx;1;2\n", "k", "x"},
		{csv.Options{Header: 2, HeaderEnd: 1}, "k\n", "k", "!the first and the last"},
		{flags, "k;v\na;1.250 p\nb;2,5be\nc;: c\nd;NA e\ne;1e3\n", "#v", "1250 2.5   1000"},
		{flags, "v\nNAP\n", "#v", "!not a number"},
		{csv.Options{}, "v\n12 p\n", "#v", "!flags: true"},
	} {
		sourcetest.Expect(t, published(t, c.content, c.options), c.columns, c.want)
	}
	rows, err := sourcetest.Rows(t.Context(), published(t, "Title\n\"net\n  sales\",k\n5,a\n", csv.Options{}), sourcetest.Request(1, "Net sales"))
	if err != nil || len(rows) != 1 || rows[0].Cells[0] != "5" {
		t.Errorf("a heading of two lines gives %v, %v", rows, err)
	}
}

func TestUnpivotUnderSeveralRows(t *testing.T) {
	for _, content := range []string{",Jan,,,Feb,,\nk,in,out,,in,,\na,1,2,,3,,\n", ",\"Jan\n\",,Feb\nk,in,out,in\na,1,2,3\n"} {
		wide := published(t, content, csv.Options{Header: 1, HeaderEnd: 2})
		sourcetest.Expect(t, combine.Unpivot(wide, combine.Unpivoting{From: "Jan in", Names: []string{"month", "side"}}),
			"k month side #value", "a|Jan|in|1 a|Jan|out|2 a|Feb|in|3")
		sourcetest.Expect(t, combine.Unpivot(wide, combine.Unpivoting{From: "Jan in", Names: []string{"a", "b", "c"}}), "k", "!has 3 names")
	}
}

// A randomTable has a label with an indent, a group that may be empty, and a value.
type randomTable struct {
	lines []string
	// want has the rows as a naive reader would fill and outline them.
	want []string
}

func newRandomTable(r *rand.Rand) randomTable {
	table := randomTable{lines: []string{"k,g,v"}}
	var path []string
	group := ""
	for i := range r.IntN(40) {
		if r.IntN(6) == 0 {
			table.lines = append(table.lines, []string{"", ",,"}[r.IntN(2)])
		}
		label, written, value := fmt.Sprint("r", i), "", fmt.Sprint(i)
		if r.IntN(3) == 0 {
			written = fmt.Sprint(r.IntN(9))
			group = written
		} else if r.IntN(3) == 0 {
			value = "" // it looks like a note, but facts follow
		}
		path = append(path[:r.IntN(len(path)+1)], label)
		table.lines = append(table.lines, strings.Repeat("  ", len(path)-1)+label+","+written+","+value)
		table.want = append(table.want, strings.Join([]string{strings.Join(path, " > "), group, group, value}, "|"))
	}
	table.lines = append(table.lines, "last,1,1", []string{"", ",,", "_____"}[r.IntN(3)], "\"Note:\nsee \"\"x\"\", y\"", "", "Source,,")
	table.want = append(table.want, "last|1|1|1")
	return table
}

func TestOrderedWorkIsTheSameInAnyChunks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		table := newRandomTable(r)
		content := strings.Join(table.lines, []string{"\n", "\r\n", "\r"}[r.IntN(3)]) + []string{"", "\n"}[r.IntN(2)]
		file := csv.New("-", csv.Options{ChunkSize: 1 + r.IntN(200), Stdin: strings.NewReader(content)})
		src, columns := combine.Fill(combine.Outline(file, "k"), "g"), []string{"k", "g", "#g", "#v"}
		isPlain := r.IntN(2) == 0
		if isPlain { // notes alone leave the file to all the workers
			src = published(t, content, csv.Options{ChunkSize: 1 + r.IntN(200)})
		}
		request := sourcetest.Request(1+r.IntN(4), columns...)
		var told []source.Omission
		request.LeftOut = func(omission source.Omission) { told = append(told, omission) }
		rows, err := sourcetest.Rows(t.Context(), src, request)
		same := func(row sourcetest.Row, want string) bool {
			return isPlain && strings.HasSuffix(want, "|"+row.Cells[3]) || strings.Join(row.Cells, "|") == want
		}
		if err != nil || !slices.EqualFunc(rows, table.want, same) || len(told) != 1 || told[0].Rows != 2 || !strings.Contains(told[0].Reason, `"Note:"`) {
			t.Fatalf("%q\ngives %v, %v, %v\nwant %q", content, rows, told, err, table.want)
		}
	}
}

func TestWhatIsNoNote(t *testing.T) {
	for _, c := range [][3]string{
		{"v,k\n1,a\n\n5,\n", "#v k", "1|a 5|"},
		{"k,v\na,1\nb,\n", "k #v", "a|1 b|"},
		{"k,v\na,1\n\nb,\n", "k v", "a|1 b|"},
		{"k,v\na,1\n\nNote\nb,2\n", "k #v", "!f.csv:4"},
	} {
		sourcetest.Expect(t, published(t, c[0], csv.Options{}), c[1], c[2])
	}
}

func FuzzLayout(f *testing.F) {
	f.Add(",a,\nk,x,y\n r,1 p,2\n\n\"note\n\"\n___", uint8(3))
	f.Fuzz(func(t *testing.T, content string, chunkSize uint8) {
		read := func(size int) string {
			o := csv.Options{Header: 1, HeaderEnd: 2, ChunkSize: size, Spelling: source.Spelling{Flags: true}, Stdin: strings.NewReader(content)}
			long := combine.Unpivot(combine.Fill(combine.Outline(csv.New("-", o), "k"), "k"), combine.Unpivoting{From: "a x", Names: []string{"upper", "lower"}})
			rows, err := sourcetest.Rows(t.Context(), long, sourcetest.Request(2, "k", "upper", "lower", "#value"))
			return fmt.Sprint(rows, err)
		}
		if whole, cut := read(0), read(int(chunkSize)); whole != cut {
			t.Errorf("in one chunk: %s\nin chunks of %d: %s", whole, chunkSize, cut)
		}
	})
}
