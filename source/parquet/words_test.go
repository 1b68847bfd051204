package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

func TestWordsGiveWhatTextsWould(t *testing.T) {
	for name, column := range map[string]struct {
		node     library.Node
		values   []any
		declines bool
	}{
		"signed":   {library.Int(64), []any{int64(math.MaxInt64), nil, int64(-math.MaxInt64), int64(0)}, false},
		"unsigned": {library.Uint(64), []any{uint64(math.MaxUint64), nil, uint64(7)}, false},
		"least":    {library.Int(64), []any{int64(math.MinInt64)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			values := make([]any, 1000)
			for i := range values {
				values[i] = column.values[random.IntN(len(column.values))]
			}
			request := source.Request{Needs: []source.Need{{Column: "x"}}, Workers: 1}
			err := open(t, oneColumn(t, column.node, values)).Scan(t.Context(), request, func(_ int, b source.Batch) error {
				words, unsigned, ok := ability.Words(b, 0, nil)
				if ok == column.declines {
					return fmt.Errorf("it gave %d words", len(words))
				}
				var got []string
				for _, word := range words {
					switch {
					case word == decimal.EmptyInt:
						got = append(got, "")
					case unsigned:
						got = append(got, fmt.Sprint(uint64(word)))
					default:
						got = append(got, fmt.Sprint(word))
					}
				}
				texts := b.Texts(0, nil)
				for i, text := range got {
					if want := texts.Dict.Text(texts.Codes[i]); text != want {
						return fmt.Errorf("got %q, want %q", text, want)
					}
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}
