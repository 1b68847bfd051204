// Package confidentiality makes tables safe to publish.
//
// A cell is sensitive if it would reveal a respondent: because it has too few
// contributors ([Frequency]), or because one or two of them make up most of it
// ([Dominance], [PPercent]). Hiding such a cell is not enough, since a reader can
// subtract its neighbours from their total. [Protect] hides further cells, of as
// little value as it can find, until a reader who knows the hierarchies, the empty
// cells and that no value is negative
//
//   - cannot compute a sensitive cell, nor bound it closer than its protection level,
//   - cannot, even as the only contributor to some cells, compute another, and
//   - gets no sensitive sum by taking the published parts from a published total.
//
// Facts are keyed as for package rollup, and say who gave them:
//
//	facts := factory.Facts(space, returns, func(r Return) ([]string, confidentiality.Fact) {
//		return []string{r.Town, r.Sector}, confidentiality.Fact{Contributor: r.Firm, Value: r.Turnover}
//	})
//	rules := confidentiality.Rules{confidentiality.Frequency{Min: 3}}
//	results, err := confidentiality.Protect(ctx, facts, rules, confidentiality.Table{})
//	for key, value := range results[0].Published() {
//		fmt.Println(key, value)
//	}
//
// Tables of the same facts protect each other's cells only if they are given to
// one call, the earlier ones as [Table.Released]. [Audit] judges a pattern that was made elsewhere. To add a rule of
// your own, implement [Rule]. For several measures and for counts, see package query.
package confidentiality
