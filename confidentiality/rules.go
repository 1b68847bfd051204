package confidentiality

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"reflect"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/disclosure/exact"
)

// Contributions is what a [Rule] sees of one sum in one cell. The values are
// first added up by contributor, and each such sum then loses its sign.
//
//	Contributors int               // how many gave a value: at least 1
//	Largest      []decimal.Decimal // the greatest sums, descending, without sampling weights
//	Total        decimal.Decimal   // of all the sums, with sampling weights
//	NonZero      int               // how many of the sums are not 0
//
// Largest has at least as many as the rule looks at, if there are so many.
type Contributions = disclosure.Contributions

// ranks adds up the largest sums from one rank up to another, counting from 0.
func ranks(c *Contributions, from, to int) (sum exact.Number) {
	for rank := from; rank < min(to, len(c.Largest)); rank++ {
		sum = sum.Add(exact.Decimal(c.Largest[rank]))
	}
	return sum
}

// roughRanks adds up so many of the largest sums as floats.
func roughRanks(c *Contributions, count int) (sum float64) {
	for _, size := range c.Largest[:min(count, len(c.Largest))] {
		sum += size.Float64()
	}
	return sum
}

// clearlyBelow compares sums and products of floats that are not negative, with a
// margin far wider than their rounding. It spares most safe cells the fractions.
func clearlyBelow(a, b float64) bool { return b > 1e-200 && a < b*(1-1e-6) }

// A Rule says which cells would reveal a respondent. Its methods are called
// from several goroutines at once, and must not keep their argument.
type Rule interface {
	// Name is the status of the cells that the rule finds sensitive.
	Name() string
	// Looks is how many of the largest contributions the rule needs.
	Looks() int
	// Sensitive reports whether the cell must be hidden.
	Sensitive(c *Contributions) bool
	// Level is how far from a sensitive cell's value a reader's bounds must stay.
	// At 0, it is enough that the value cannot be computed.
	Level(c *Contributions) *big.Rat
}

var hundred = exact.Int(100)

// Frequency finds the cells with fewer than Min contributors. It is the only
// rule that applies to counts.
type Frequency struct {
	Min int
	// Margin is the protection level in percent of the total, for cells that no
	// other rule finds sensitive. Nil is 10.
	Margin *decimal.Decimal
}

// Name is "frequency".
func (Frequency) Name() string { return disclosure.Frequency }

// Looks is 0.
func (Frequency) Looks() int { return 0 }

// Sensitive reports whether the contributors are too few. Zeros are no cover: where
// just one firm exports, the others know it. So they count only if all sums are 0.
func (f Frequency) Sensitive(c *Contributions) bool { return cmp.Or(c.NonZero, c.Contributors) < f.Min }

// Level is the margin's share of the total.
func (f Frequency) Level(c *Contributions) *big.Rat {
	margin := exact.Int(10)
	if f.Margin != nil {
		margin = exact.Decimal(*f.Margin)
	}
	return exact.Decimal(c.Total).Mul(margin).Div(hundred).Rat()
}

func (f Frequency) validate() error {
	if f.Min < 2 {
		return fmt.Errorf("min_contributors is %d, which would protect nothing: it must be at least 2", f.Min)
	}
	if f.Margin != nil && f.Margin.Sign() < 0 {
		return fmt.Errorf("margin is %v, but it is a percentage and cannot be negative", f.Margin)
	}
	return nil
}

// Dominance finds the cells of which the N largest contributors make up more
// than K percent.
type Dominance struct {
	N int
	K decimal.Decimal
}

// Name is "dominance".
func (Dominance) Name() string { return "dominance" }

// Looks is N.
func (d Dominance) Looks() int { return d.N }

// Sensitive reports whether the largest contributors dominate.
func (d Dominance) Sensitive(c *Contributions) bool {
	switch largest, bound := 100*roughRanks(c, d.N), c.Total.Float64()*d.K.Float64(); {
	case clearlyBelow(largest, bound):
		return false
	case clearlyBelow(bound, largest):
		return true
	}
	return d.excess(c).Sign() > 0
}

// Level is how much larger the total would have to be for them not to.
func (d Dominance) Level(c *Contributions) *big.Rat { return d.excess(c).Div(exact.Decimal(d.K)).Rat() }

func (d Dominance) excess(c *Contributions) exact.Number {
	return ranks(c, 0, d.N).Mul(hundred).Sub(exact.Decimal(c.Total).Mul(exact.Decimal(d.K)))
}

func (d Dominance) validate() error {
	if d.N < 1 {
		return fmt.Errorf("dominance has n = %d, but it counts contributors and must be at least 1", d.N)
	}
	if d.K.Sign() <= 0 || d.K.Cmp(decimal.New(100, 0)) >= 0 {
		return fmt.Errorf("dominance has k = %v, but it is a percentage and must lie between 0 and 100", d.K)
	}
	return nil
}

// PPercent finds the cells from which the second largest contributor could
// estimate the largest to within P percent.
type PPercent struct {
	P decimal.Decimal
}

// Name is "p_percent".
func (PPercent) Name() string { return "p_percent" }

// Looks is 2.
func (PPercent) Looks() int { return 2 }

// Sensitive reports whether the other contributors add up to too little.
func (p PPercent) Sensitive(c *Contributions) bool {
	if clearlyBelow(roughRanks(c, 1)*p.P.Float64()+100*roughRanks(c, 2), 100*c.Total.Float64()) {
		return false
	}
	return p.shortfall(c).Sign() > 0
}

// Level is how much more they would have to add up to.
func (p PPercent) Level(c *Contributions) *big.Rat { return p.shortfall(c).Div(hundred).Rat() }

func (p PPercent) shortfall(c *Contributions) exact.Number {
	others := exact.Decimal(c.Total).Sub(ranks(c, 0, 2))
	return ranks(c, 0, 1).Mul(exact.Decimal(p.P)).Sub(others.Mul(hundred))
}

func (p PPercent) validate() error {
	if p.P.Sign() <= 0 {
		return fmt.Errorf("p_percent is %v, which would protect nothing: it must be above 0", p.P)
	}
	return nil
}

// Rules are the rules in force. A cell is sensitive if any of them says so, and
// the first that does names its status.
type Rules []Rule

// Validate reports rules that are missing or that make no sense.
func (rules Rules) Validate() error {
	if len(rules) == 0 {
		return errors.New("confidentiality needs a rule: min_contributors, dominance or p_percent")
	}
	if len(rules) > disclosure.MaxRules {
		return fmt.Errorf("%d confidentiality rules are more than the limit of %d", len(rules), disclosure.MaxRules)
	}
	for _, rule := range rules {
		if isNil(rule) {
			return errors.New("a confidentiality rule is nil")
		}
		if own, ok := rule.(interface{ validate() error }); ok {
			if err := own.validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

// isNil also knows a nil *Frequency, which is not a nil Rule.
func isNil(rule Rule) bool {
	value := reflect.ValueOf(rule)
	return rule == nil || value.Kind() == reflect.Pointer && value.IsNil()
}
