package confidentiality_test

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/skeleton"
)

type Return struct {
	Firm, Sector string
	Turnover     int64
}

func returns() skeleton.Stream[confidentiality.Fact] {
	rows := []Return{
		{"A", "Bakeries", 40}, {"B", "Bakeries", 35}, {"C", "Bakeries", 30},
		{"D", "Dairies", 300}, {"E", "Dairies", 280}, {"F", "Dairies", 250}, {"G", "Dairies", 90},
		{"H", "Mills", 500},
	}
	sector, err := factory.FromLabels("sector", rows, func(r Return) string { return r.Sector })
	if err != nil {
		log.Fatal(err)
	}
	space, err := skeleton.NewSpace(sector)
	if err != nil {
		log.Fatal(err)
	}
	return factory.Facts(space, rows, func(r Return) ([]string, confidentiality.Fact) {
		return []string{r.Sector}, confidentiality.Fact{Contributor: r.Firm, Value: decimal.New(r.Turnover, 0)}
	})
}

// There is one mill. The total less the others would give it away, so the bakeries are hidden too.
func ExampleProtect() {
	rules := confidentiality.Rules{confidentiality.Frequency{Min: 3}}
	results, err := confidentiality.Protect(context.Background(), returns(), rules)
	if err != nil {
		log.Fatal(err)
	}
	for key, value := range results[0].Published() {
		fmt.Println(key, value)
	}
	// Output:
	// Total 1525
	// Dairies 920
}

func ExampleAudit() {
	rules := confidentiality.Rules{confidentiality.Frequency{Min: 3}}
	allButMills := func(_ int, key skeleton.Skeleton) bool { return key.String() != "Mills" }
	findings, err := confidentiality.Audit(context.Background(), returns(), rules, allButMills)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range findings {
		fmt.Println(f.Key, f.Problem)
	}
	// Output: Mills can be computed
}

// Small is a rule that keeps totals under a threshold from being computed.
type Small struct{ Below decimal.Decimal }

func (Small) Name() string                                      { return "small" }
func (Small) Looks() int                                        { return 0 }
func (s Small) Sensitive(c *confidentiality.Contributions) bool { return c.Total.Cmp(s.Below) < 0 }
func (Small) Level(*confidentiality.Contributions) *big.Rat     { return new(big.Rat) }

func ExampleRule() {
	results, err := confidentiality.Protect(context.Background(), returns(), confidentiality.Rules{Small{decimal.New(200, 0)}})
	if err != nil {
		log.Fatal(err)
	}
	for key, cell := range results[0].Review() {
		fmt.Println(key, cell.Value, cell.Status)
	}
	// Output:
	// Total 1525 safe
	// Bakeries 105 small
	// Dairies 920 secondary
	// Mills 500 safe
}
