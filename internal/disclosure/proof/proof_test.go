package proof

import (
	"fmt"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// The problem is a total of five atoms, of which the first must be free to move by 10.
func TestOnlyTrueWitnessesConvince(t *testing.T) {
	p := &model.Problem{Cells: []model.Cell{{Atoms: []int32{0, 1, 2, 3, 4}, Row: 5}}}
	for id, room := range []int64{100, 10, 9, 50, 0} {
		p.Atoms = append(p.Atoms, model.Atom{Room: exact.Int(room), Owner: model.Nobody})
		p.Cells = append(p.Cells, model.Cell{Atoms: []int32{int32(id)}, Row: int32(id), Sensitive: id == 0, Level: exact.Int(10)})
	}
	p.Atoms[3].Owner = 7
	witness := func(moves ...int64) (w model.Witness) {
		for atom, by := range moves {
			w = append(w, exact.Term{Index: int32(atom), Value: exact.Int(by)})
		}
		return w
	}
	gap := func(kind model.Kind, owner int32) string {
		return fmt.Sprint([]model.Gap{{Cell: 1, Kind: kind, Owner: owner}})
	}
	for name, test := range map[string]struct {
		published int
		witnesses []model.Witness
		want      string
	}{
		"just enough room":         {5, []model.Witness{witness(1, -1)}, "[]"},
		"room that adds up":        {5, []model.Witness{witness(-2, 1, 1)}, "[]"},
		"none":                     {5, nil, gap(model.Exact, model.Nobody)},
		"a little short":           {5, []model.Witness{witness(1, 0, -1)}, gap(model.Above, model.Nobody)},
		"a published secret":       {0, nil, gap(model.Shown, model.Nobody)},
		"through an atom at 0":     {5, []model.Witness{witness(1, -2, 0, 0, 1)}, gap(model.Above, model.Nobody)},
		"not downward":             {5, []model.Witness{witness(9, -9, -1, 0, 1)}, gap(model.Below, model.Nobody)},
		"known to an owner":        {5, []model.Witness{witness(1, 0, 0, -1)}, gap(model.Insider, 7)},
		"and one that avoids them": {5, []model.Witness{witness(1, 0, 0, -1), witness(1, 0, -1)}, "[]"},
		"changes the total":        {5, []model.Witness{witness(1, -2)}, "witness 0 changes a published cell"},
		"changes a part":           {1, []model.Witness{witness(1, -1)}, "witness 0 changes a published cell"},
	} {
		hidden := []bool{true, true, true, true, true, false}
		hidden[test.published] = false
		gaps, err := Check(t.Context(), p, hidden, test.witnesses)
		if got := fmt.Sprint(gaps); err == nil && got != test.want || err != nil && err.Error() != test.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, test.want)
		}
	}
}
