package confidentiality_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/skeleton"
)

// regions has one firm in North, three small ones in East and three large ones in West.
func regions() (facts []fact, at func(region string) skeleton.Skeleton) {
	links := []factory.Link{{ID: "East", Parent: "All"}, {ID: "North", Parent: "All"}, {ID: "West", Parent: "All"}}
	space := must(skeleton.NewSpace(must(factory.FromParents("region", links, func(l factory.Link) factory.Link { return l }))))
	at = func(region string) skeleton.Skeleton { return must(space.Find(region)) }
	for firm, region := range strings.Fields("North East East East West West West") {
		value := map[string]int64{"North": 50, "East": 10, "West": 100}[region]
		facts = append(facts, fact{Key: at(region), Value: confidentiality.Fact{Contributor: fmt.Sprint("f", firm), Value: decimal.New(value, 0)}})
	}
	return facts, at
}

// statusesOf lists those of the last table, or else gives the error.
func statusesOf(t *testing.T, facts []fact, tables ...confidentiality.Table) string {
	results, err := confidentiality.Protect(t.Context(), skeleton.Values(facts), worldRules[:1], tables...)
	if err != nil {
		return err.Error()
	}
	var statuses []string
	for _, cell := range results[len(results)-1].Review() {
		statuses = append(statuses, cell.Status)
	}
	return strings.Join(statuses, " ")
}

func TestReleasesAndDecisions(t *testing.T) {
	type (
		tables = []confidentiality.Table
		keys   = []skeleton.Skeleton
		values = map[skeleton.Skeleton]decimal.Decimal
	)
	facts, at := regions()
	for _, test := range []struct {
		tables
		want string
	}{
		{tables{{}}, "safe secondary frequency safe"},
		{tables{{Publish: keys{at("East")}}}, "safe safe frequency secondary"},
		{tables{{Hide: keys{at("West")}}}, "safe safe frequency secondary"},
		{tables{{Publish: keys{at("All"), at("East"), at("West")}}}, "region=North: the sum can be computed"},
		{tables{{Publish: keys{at("North")}}}, "region=North: the sum is published"},
		{tables{{Publish: keys{at("East")}, Hide: keys{at("East")}}}, "both"},
		{tables{{Publish: keys{at("East")}, Targets: keys{at("West")}}}, "not among the targets"},
		{tables{{Released: values{at("All"): decimal.New(380, 0), at("East"): decimal.New(30, 0)}}, {}}, "safe safe frequency secondary"},
		{tables{{Released: values{at("East"): decimal.New(31, 0)}}, {}}, "released as 31, but it is now 30"},
	} {
		if got := statusesOf(t, facts, test.tables...); !strings.Contains(got, test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestTwoSpellingsOfAContributor(t *testing.T) {
	for _, spelling := range []string{"F1", "00f1"} {
		facts, _ := regions()
		facts[2].Value.Contributor = spelling
		if got := statusesOf(t, facts); !strings.Contains(got, "letter case or leading zeros") {
			t.Errorf("%s gives %s", spelling, got)
		}
		facts[1].Value.Exact, facts[2].Value.Exact = true, true
		if got := statusesOf(t, facts); got != "safe secondary frequency safe" {
			t.Errorf("%s, meant exactly, gives %s", spelling, got)
		}
	}
}
