package join

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	library "github.com/parquet-go/parquet-go"

	tocsv "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/parquet"
)

// manyKeys is enough for CSV and Parquet to do without their dictionaries.
const manyKeys = 45_000

// stored has the same keys in a CSV file and in a Parquet file.
type stored struct {
	texts   []string
	formats [2]source.Source
}

func storeKeys[Row any](t *testing.T, row func(i uint64) (Row, string)) (s stored) {
	rows := make([]Row, manyKeys)
	s.texts = make([]string, manyKeys)
	for i, n := range rand.Perm(manyKeys) {
		rows[i], s.texts[i] = row(uint64(n))
	}
	path := filepath.Join(t.TempDir(), "keys.parquet")
	if err := library.WriteFile(path, rows); err != nil {
		t.Fatal(err)
	}
	s.formats[0] = parquet.New(path, parquet.Options{})
	s.formats[1] = newFile(t, "keys.csv", "k\n"+strings.Join(s.texts, "\n")+"\n")
	return s
}

// scattered gives numbers all over 64 bits, and some at either end of the signed ones.
func scattered(i uint64) uint64 {
	if i%100 == 1 {
		return math.MaxInt64 + i - 400
	}
	return i * spice
}

func TestKeysMatchByTheirTextsInEveryFormat(t *testing.T) {
	type (
		signedRow struct {
			K int64 `parquet:"k"`
		}
		unsignedRow struct {
			K uint64 `parquet:"k"`
		}
		uuidRow struct {
			K [16]byte `parquet:"k,uuid"`
		}
		textRow struct {
			K string `parquet:"k,plain"`
		}
	)
	signed := storeKeys(t, func(i uint64) (signedRow, string) {
		return signedRow{int64(scattered(i))}, fmt.Sprint(int64(scattered(i)))
	})
	unsigned := storeKeys(t, func(i uint64) (unsignedRow, string) { return unsignedRow{scattered(i)}, fmt.Sprint(scattered(i)) })
	named := func(i uint64) uuid.UUID { return uuid.NewMD5(uuid.Nil, fmt.Append(nil, i)) }
	uuids := storeKeys(t, func(i uint64) (uuidRow, string) { return uuidRow{named(i)}, named(i).String() })
	texts := storeKeys(t, func(i uint64) (textRow, string) {
		text := []string{named(i).String(), fmt.Sprint(scattered(i)), fmt.Sprint(int64(scattered(i))), fmt.Sprint("0", scattered(i)), fmt.Sprint(strings.Repeat("é/", int(i%70)), i)}[i%5]
		return textRow{text}, text
	})
	for n, pair := range [][2]stored{{signed, signed}, {signed, unsigned}, {unsigned, signed}, {unsigned, texts}, {texts, signed}, {uuids, texts}, {texts, texts}} {
		facts, table := pair[0], pair[1]
		has := map[string]bool{}
		for _, text := range table.texts {
			has[text] = true
		}
		var want []string
		for _, text := range facts.texts {
			if has[text] {
				want = append(want, text)
			}
		}
		for format := range 2 {
			j := mustJoin(t, facts.formats[format], Join{Name: "t", Source: table.formats[(format+n)%2], On: on("facts.k = t.k"), Unmatched: Drop})
			wantLines(t, j, needs("t.k"), want...)
		}
	}
}

func TestADistinctCountOfAJoinedColumnSkipsEmptyTexts(t *testing.T) {
	table := newFile(t, "t.csv", "id,town\n1,Lyon\n2,Lyon\n3,\n4,7\n5,Nice\n")
	facts := mustJoin(t, newFile(t, "facts.csv", "k\n1\n2\n3\n4\n9\n"), Join{Name: "t", Source: table, On: on("k = id"), Unmatched: Keep})
	outcome, err := query.Run(t.Context(), &query.Plan{
		Facts:    facts,
		Measures: []query.Measure{{Name: "towns", Formula: "distinct(town)"}, {Name: "ids", Formula: "distinct(id)"}},
		Tables:   []query.Table{{Name: "t"}},
	}, query.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer outcome.Close()
	var got strings.Builder
	if err := tocsv.Write(t.Context(), &got, outcome.Tables[0].Result, tocsv.Options{}); err != nil || got.String() != "towns,ids\n2,4\n" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
