package graph_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
)

// links reads rows of id,parent,label,weight that are set apart by spaces.
func links(rows string) (links []graph.Link) {
	for row := range strings.FieldsSeq(rows) {
		fields := strings.Split(row+",,,", ",")
		link := graph.Link{ID: fields[0], Parent: fields[1], Label: fields[2]}
		if weight, err := decimal.Parse(fields[3]); err == nil {
			link.Weight = &weight
		}
		links = append(links, link)
	}
	return links
}

func build(t *testing.T, rows string) *graph.Graph {
	t.Helper()
	g, err := graph.Build("d", links(rows), graph.Options{ManyRoots: true})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func outline(g *graph.Graph) string {
	var members []string
	for c := range uint32(g.Len()) {
		members = append(members, strings.Repeat(".", g.Level(c))+g.ID(c))
	}
	return strings.Join(members, " ")
}

func TestOrder(t *testing.T) {
	for rows, want := range map[string]string{
		"a1,a a,A b1,B":                            "A .a ..a1 B .b1",
		"x,B A,A B":                                "A B .x",
		"All EU,All G7,All FR,G7 JP,G7 FR,EU":      "All .EU ..FR .G7 ..JP",
		"T a,T,,1.0 a,T a":                         "T .a",
		"e\u0301 x,\u00e9":                         "\u00e9 .x",
		"T A,T B,T x,A,,0 x,B,,0.5 y,A,,-1 y,U":    "T .A ..x ..y .B U",
		"T A,T,,0 B,T x,A,,0.25 x,B,,0.75 z,T,,-1": "T .A ..x .B .z",
	} {
		if got := outline(build(t, rows)); got != want {
			t.Errorf("%s gives %s, want %s", rows, got, want)
		}
	}
}

func chain(prefix, top string, length int) string {
	rows := prefix + "1," + top
	for i := 2; i <= length; i++ {
		rows += fmt.Sprintf(" %s%d,%[1]s%[3]d", prefix, i, i-1)
	}
	return rows + " "
}

func TestFaultsNameTheirLink(t *testing.T) {
	for _, c := range []struct {
		rows    string
		overlap graph.Overlap
		index   int
		want    string
	}{
		{"World Europe,World FR,Eurpoe", "", 2, `did you mean "Europe"`},
		{"Europe,World FR,Europe DE,Erope", "", 2, "roots: many"},
		{"DE,Erope Europe,World FR,Europe", "", 0, `did you mean "Europe"`},
		{"top leaf,top tail,a a,c b,a c,b", "", 5, `cycle: "c" under "b" under "a" under "c"`},
		{"top a,top b,a a,b", "", 3, `cycle: "a" under "b" under "a"`},
		{chain("a", "a5000", 5000), "", 1, "4950 more"},
		{"T a,T,One a,T,Two", "", 2, "two labels"},
		{"T a,T,,2 a,T", "", 2, "two weights, 2 and 1"},
		{"T ,T", "", 1, "no id"},
		{"T A,T B,T x,A,,0.5 x,B,,0.5", "", 4, "overlap: once"},
		{"T A,T B,T x,A,,0.25 x,B,,0.75", graph.OverlapOnce, 4, `0.25 through "A" and 0.75 through "B"`},
		{chain("a", "T", 1001), "", 1000, "1,000"},
		{chain("a", "T", 600) + chain("b", "T", 600) + "a1,b600", "", 1200, "1,000"},
	} {
		_, err := graph.Build("d", links(c.rows), graph.Options{Overlap: c.overlap})
		fault, ok := errors.AsType[*graph.LinkError](err)
		if !ok || fault.Index != c.index || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50s: got %#v: %v; want link %d and %s", c.rows, fault, err, c.index, c.want)
		}
	}
	if g := build(t, chain("a", "T", graph.MaxDepth)); g.Level(graph.MaxDepth) != graph.MaxDepth {
		t.Error("the deepest allowed hierarchy is cut short")
	}
}

func TestMatch(t *testing.T) {
	g := build(t, "T ab,T,Twin AB,T,Twin fr,T,France")
	for _, c := range []struct {
		name    string
		byLabel bool
		want    []uint32
	}{
		{"AB", false, []uint32{2}}, {"Ab", false, nil}, {" FR", false, []uint32{3}}, {"", false, nil},
		{"France", false, nil}, {"twin", true, []uint32{1, 2}}, {"T", true, []uint32{0}}, {"fr", true, nil},
	} {
		if got := g.Match(c.name, c.byLabel); !slices.Equal(got, c.want) {
			t.Errorf("Match(%q, %v) = %v, want %v", c.name, c.byLabel, got, c.want)
		}
	}
}

func TestAddedLeaves(t *testing.T) {
	g, err := build(t, "A a,A,Twin B b,B,Twin").WithSharedLabels()
	if err != nil {
		t.Fatal(err)
	}
	g = g.WithUnknown().WithUnknown()
	if got, want := outline(g), "A .a ..Twin .(unknown) B .b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if c, ok := g.Find("twin", true); !ok || !g.Hidden(c) || !g.IsLeaf(1) || g.Match("Twin", false) != nil {
		t.Errorf("the repeated label leads to %d, %v", c, ok)
	}
}
