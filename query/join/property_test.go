package join

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

func TestRandomJoinsAgreeWithNestedLoopsInEveryOrder(t *testing.T) {
	var withRows, folded, handedDown int
	for seed := range uint64(600) {
		s := randomScenario(t, rand.New(rand.NewPCG(seed, 0)))
		want := s.answer(s.nestedLoops(), func(r row) []*int { return partialsOf(s.partials, r) })
		if want != nil {
			withRows++
		}
		remote := &server{Source: s.tables[0].Source, t: t, content: s.contents[0]}
		var cache Cache
		for _, facts := range []source.Source{s.tables[0].Source, remote} {
			src, err := cache.New(facts, s.tables[1:])
			if err != nil {
				t.Fatal(err)
			}
			for order := range everyOrder(src.(*joined), facts == remote) {
				got, err := s.scan(t, src)
				if err != nil || !slices.Equal(got, want) {
					t.Fatalf("seed %d, order %d: scanning gives %q, %v; want %q\n%+v", seed, order, got, err, want, s)
				}
				if got, err = s.fold(t, src.(formula.Folder)); errors.Is(err, errors.ErrUnsupported) {
					continue
				}
				if folded++; err != nil || !slices.Equal(got, want) {
					t.Fatalf("seed %d, order %d: folding gives %q, %v; want %q\n%+v", seed, order, got, err, want, s)
				}
			}
		}
		handedDown += remote.folds
	}
	if withRows < 200 || handedDown < 200 || folded-handedDown < 200 {
		t.Errorf("too little was tested: %d joins with rows, %d folds, %d of them handed down", withRows, folded, handedDown)
	}
}

// everyOrder makes the join take the order that it would choose, and then each
// other one in which every table is linked to an earlier one.
func everyOrder(j *joined, onlyChosen bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		count := 0
		j.reorder = func(chosen relations) relations {
			count = len(linkedOrders(nil, chosen))
			return chosen
		}
		for n := 0; yield(n) && n < count && !onlyChosen; n++ {
			j.reorder = func(chosen relations) relations { return linkedOrders(nil, chosen)[n] }
		}
	}
}

func linkedOrders(done, waiting relations) (orders []relations) {
	if len(waiting) == 0 {
		return []relations{done}
	}
	for i, m := range waiting {
		if _, linked := (estimator{}).growth(m, func(other *relation) bool { return !slices.Contains(waiting, other) }); linked {
			orders = append(orders, linkedOrders(slices.Concat(done, relations{m}), slices.Concat(waiting[:i], waiting[i+1:]))...)
		}
	}
	return orders
}

func (s *scenario) scan(t *testing.T, src source.Source) ([]string, error) {
	request := s.request()
	request.Tested = nil
	for _, a := range s.partials {
		for _, name := range a.Value.Columns() {
			request.Need(name, source.Number)
		}
	}
	rows, err := collect(t, request.Needs, func(visit source.Visit) error { return src.Scan(t.Context(), request, visit) })
	return s.answer(rows, func(r row) []*int { return partialsOf(s.partials, r) }), err
}

func (s *scenario) fold(t *testing.T, src formula.Folder) ([]string, error) {
	request := s.request()
	needs := slices.Clone(request.Needs)
	for i := range s.partials {
		needs = append(needs, source.Need{Column: fmt.Sprint(i), Kind: source.Number})
	}
	rows, err := collect(t, needs, func(visit source.Visit) error { return src.Fold(t.Context(), request, s.partials, visit) })
	return s.answer(rows, func(r row) (values []*int) {
		for i := range s.partials {
			values = append(values, number(r[fmt.Sprint(i)]))
		}
		return values
	}), err
}

func newTable(t *testing.T, content [][]string) source.Source {
	text := strings.Join(header, ",") + "\n"
	for _, values := range content {
		text += strings.Join(values, ",") + "\n"
	}
	return newFile(t, "table.csv", text)
}
