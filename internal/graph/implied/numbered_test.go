package implied

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

func describe(g *graph.Graph) (members []string) {
	for c := range uint32(g.Len()) {
		spans, _ := g.Under(c, nil)
		members = append(members, fmt.Sprint(g.ID(c), g.Level(c), g.IsLeaf(c), g.Upward().Of(c), spans[0].To))
	}
	return members
}

// sealsAlike seals facts both ways, and reports whether SealNumbered took them on.
func sealsAlike(t *testing.T, s Shape, facts [][]string) bool {
	t.Helper()
	given := Numbered{Table: new(lexicon.Table)}
	var ofKeys [][]string
	for _, values := range facts {
		path, _, err := s.Path(values)
		id := strings.Join(values, s.Joiner())
		switch {
		case err != nil:
		case !s.IsOwnPath(id):
			given.Paths = append(given.Paths, path)
		case !slices.Equal(s.OwnPath(id), path):
			t.Fatalf("%+v: the own path of %q is %q, want %q", s, id, s.OwnPath(id), path)
		default:
			if given.Table.Find(id) == lexicon.Absent {
				given.Keys = append(given.Keys, given.Table.Add(id))
				ofKeys = append(ofKeys, path)
			}
		}
	}
	got, codes, ok := s.SealNumbered("d", given, 3)
	if !ok {
		return false
	}
	codes = append(mem.Gather(nil, codes, given.Keys), codes[given.Table.Limit():]...)
	want, wantedCodes, err := s.Seal("d", append(ofKeys, given.Paths...))
	if err != nil {
		t.Fatalf("%+v: %.99q is sealed in spite of: %v", s, facts, err)
	}
	if !slices.Equal(describe(got), describe(want)) || !slices.Equal(codes, wantedCodes) {
		t.Fatalf("%+v gives %.999s, want %.999s", s, fmt.Sprint(describe(got), codes), fmt.Sprint(describe(want), wantedCodes))
	}
	return true
}

func TestSealNumberedAgreesWithSeal(t *testing.T) {
	words := []string{"a", "b", "B", "", "10", "9", "09", "1.5", Blank, "(BLANK)", "Total", "all", "ALL", "é", "É", "x y", "a >", "> b", "a > b", ":", "a long step of a path"}
	shapes := []Shape{{}, {Levels: 1}, {Levels: 3}, {Separator: ":"}, {Separator: "::"}, {Separator: " "}, {Prefixes: []int{1, 3}}, {Prefixes: []int{2}, Pad: 4, Ragged: true}}
	sealed := 0
	for seed := range uint64(1600) {
		r := rand.New(rand.NewPCG(seed, 1))
		s := shapes[r.IntN(len(shapes))]
		s.Case = []Case{"", Fold, Keep}[r.IntN(3)]
		s.Total = []string{"", "All", "10"}[r.IntN(3)]
		some := r.Perm(len(words))[:1+r.IntN(5)]
		facts := make([][]string, r.IntN(20))
		for i := range facts {
			steps := make([]string, max(s.Levels, (1+r.IntN(3))*(1-min(1, s.Levels))))
			for j := range steps {
				steps[j] = words[some[r.IntN(len(some))]]
			}
			facts[i] = steps
			if s.Levels == 0 {
				facts[i] = []string{strings.TrimSpace(strings.Join(steps, s.Separator))}
			}
		}
		if sealsAlike(t, s, facts) {
			sealed++
		}
	}
	if sealed < 1000 {
		t.Errorf("only %d were sealed", sealed)
	}
}

func TestSealNumberedOnSeveralWorkers(t *testing.T) {
	for _, format := range []string{"%d", "one long stem:%d", "Mixed member %x"} {
		facts := [][]string{{""}}
		for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(2*pieceSize + 100) {
			facts = append(facts, []string{fmt.Sprintf(format, n)})
		}
		if !sealsAlike(t, Shape{Separator: ":"}, facts) {
			t.Errorf("%s was declined", format)
		}
		if sealsAlike(t, Shape{}, append(facts, []string{"web"}, []string{"Web"})) {
			t.Errorf("%s was sealed with two spellings of a member", format)
		}
	}
}
