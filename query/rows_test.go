package query_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source/csv"
)

func ExampleResult_Rows() {
	places := []factory.Link{{ID: "FR", Label: "France"}, {ID: "69", Parent: "FR", Label: "Rhône"}, {ID: "75", Parent: "FR", Label: "Paris"}}
	geo, err := factory.FromParents("geo", places, func(l factory.Link) factory.Link { return l }, factory.MatchLabels())
	if err != nil {
		log.Fatal(err)
	}
	sales := strings.NewReader("place,amount\nParis,12.50\nRhône,3\nParis,4.50\n")

	ctx := context.Background()
	outcome, err := query.Run(ctx, &query.Plan{
		Facts:      csv.New("-", csv.Options{Stdin: sales}),
		Dimensions: []query.Dimension{{Name: "geo", Column: "place", Frame: geo}},
		Measures:   []query.Measure{{Name: "revenue", Formula: "sum(amount)"}, {Name: "orders", Formula: "count()"}},
		Tables:     []query.Table{{Name: "sales", By: []query.By{{Dimension: "geo"}}}},
	}, query.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer outcome.Close()
	table, _ := outcome.Table("sales")
	for row, err := range table.Result.Rows(ctx) {
		if err != nil {
			log.Print(err)
			return
		}
		place, _ := row.Key("geo")
		revenue, _ := row.Value("revenue")
		fmt.Println(place.Label(), revenue, row.Values[1].Float64())
	}
	// Output:
	// France 20.00 3
	// Rhône 3.00 1
	// Paris 17.00 2
}

func TestRowsGiveNoNumberUnderAWord(t *testing.T) {
	result := query.Result{Columns: []query.Column{{Scale: 1, Words: []string{"x"}}}}
	result.Stream = func(_ context.Context, newPart func() query.Part) error {
		numbers := &decimal.Vector{Scale: 1, Ints: []int64{15, 25, decimal.EmptyInt}}
		part := newPart()
		return errors.Join(part.Add(&query.Block{Len: 3, Values: []query.Values{{Numbers: numbers, Marks: []uint8{0, 1, 0}}}}), part.Flush())
	}
	var got []string
	for row, err := range result.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		number, exact := row.Values[0].Decimal()
		got = append(got, fmt.Sprintf("%q %v %v %v", row.Values[0], number, exact, row.Values[0].Float64()))
	}
	if want := []string{`"1.5" 1.5 true 1.5`, `"x" 0 false NaN`, `"" 0 false NaN`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
