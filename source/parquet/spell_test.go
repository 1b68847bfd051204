package parquet

import (
	"fmt"
	"math/rand/v2"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

func TestSpellGivesWhatTextsWould(t *testing.T) {
	for name, column := range map[string]struct {
		node  library.Node
		value func(i int) any
	}{
		"text":     {library.String(), func(i int) any { return fmt.Sprintf([]string{"name %d", " Mu\u0308ller %d "}[i%5000/4999], i) }},
		"signed":   {library.Int(64), func(i int) any { return int64(uint64(i) * 0x9e3779b97f4a7c15) }},
		"unsigned": {library.Uint(64), func(i int) any { return uint64(i) * 0x9e3779b97f4a7c15 }},
		"uuid":     {library.UUID(), func(i int) any { return [16]byte{0: byte(i), 7: byte(i >> 8), 15: byte(i >> 16)} }},
	} {
		t.Run(name, func(t *testing.T) {
			values := make([]any, 6*ability.ManyTexts)
			for i := range values {
				if i%100 > 0 {
					values[i] = column.value(i)
				}
			}
			random, spelled := rand.New(rand.NewPCG(1, 2)), 0
			request := source.Request{Needs: []source.Need{{Column: "x"}}, Workers: 1}
			err := open(t, oneColumn(t, column.node, values)).Scan(t.Context(), request, func(_ int, b source.Batch) error {
				rows := pickSome(random, b.Len())
				keys, _ := ability.Spell(b, 0, rows)
				var got []string
				for i := range keys.Spans {
					got = append(got, fmt.Sprintf("%q", keys.At(i)))
				}
				spelled += len(got)
				texts := b.Texts(0, rows)
				for i, text := range got {
					if want := fmt.Sprintf("%q", texts.Dict.Text(texts.Codes[i])); text != want {
						return fmt.Errorf("spelled %s, want %s", text, want)
					}
				}
				b.Texts(0, nil)
				return nil
			})
			if err != nil || spelled == 0 {
				t.Errorf("%d values were spelled, with the error %v", spelled, err)
			}
		})
	}
}
