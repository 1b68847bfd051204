package engine

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// A sum is rounded only once, after the rollup. So a group's sum must arrive
// exactly, even where no single number holds it. It then comes as several terms:
// 1e16 + 1 as those two floats, and a decimal of 45 digits as its whole part and
// its fraction.

// A server would round as it added floats. So it cuts each into limbs, which are
// integers, and adds those: the whole part, and then so many bits of the fraction
// at a time. That leaves nothing over of a plain float.
const (
	limbs    = 3
	limbBits = 62
)

// floatSum is SQL for the sums of the limbs, with spaces between them. Each step
// is exact, whether the server's cast rounds or truncates.
func (s *statement) floatSum(value string) string {
	var sums []string
	for range limbs {
		limb := cast(value, "bigint")
		sums = append(sums, s.integerSum(limb, 20))
		value = fmt.Sprintf("(%s - %s) * %s", value, cast(limb, s.Float), cast(fmt.Sprint(int64(1)<<limbBits), s.Float))
	}
	return "concat_ws(' ',\n    " + strings.Join(sums, ",\n    ") + ")"
}

// integerSum is SQL for a sum that cannot overflow 64 bits.
func (s *statement) integerSum(value string, digits int) string {
	if digits > 10 && !s.SumsWiden {
		value = cast(value, s.Decimal(digits, 0))
	}
	return "sum(" + value + ")"
}

// limbTerms reads the result of [statement.floatSum].
func limbTerms(printed string) ([]term, error) {
	sum, limb := new(big.Int), new(big.Int)
	for field := range strings.FieldsSeq(printed) {
		if _, ok := limb.SetString(field, 10); !ok {
			return nil, fmt.Errorf("the server gave %q for a sum", printed)
		}
		sum.Lsh(sum, limbBits).Add(sum, limb)
	}
	whole := new(big.Float).SetInt(sum)
	return floatTerms(whole.SetMantExp(whole, -limbBits*(limbs-1)))
}

// A term is a part of a sum.
type term struct {
	exact   decimal.Decimal
	float   float64
	isFloat bool
}

func (t term) store(v *decimal.Vector, row int) {
	if t.isFloat {
		v.SetFloat(row, t.float)
	} else {
		v.Set(row, t.exact)
	}
}

// floatTerms takes the nearest float off a sum until nothing is left.
func floatTerms(sum *big.Float) (terms []term, err error) {
	for terms == nil || sum.Sign() != 0 {
		nearest, _ := sum.Float64()
		if math.IsInf(nearest, 0) {
			return nil, errors.New("the number outgrows what a float can hold")
		}
		terms = append(terms, term{float: nearest, isFloat: true})
		sum.Sub(sum, big.NewFloat(nearest))
	}
	return terms, nil
}

// exactTerms splits a sum that is too long to be one number: into its fraction,
// and its whole part in pieces of 38 digits, which other groups may yet cancel.
func exactTerms(printed string) ([]term, error) {
	sum, err := decimal.Parse(printed)
	if !errors.Is(err, decimal.ErrOverflow) {
		return []term{{exact: sum}}, err
	}
	digits, isNegative := strings.CutPrefix(printed, "-")
	digits, fraction, _ := strings.Cut(digits, ".")
	whole, _ := new(big.Int).SetString(digits, 10)
	largest, _ := new(big.Int).SetString(strings.Repeat("9", decimal.MaxDigits), 10)
	var pieces []string
	for ; whole.Cmp(largest) > 0; whole.Sub(whole, largest) {
		pieces = append(pieces, largest.String())
	}
	pieces = append(pieces, whole.String())
	if fraction != "" {
		pieces = append(pieces, "0."+fraction)
	}
	terms := make([]term, len(pieces))
	for i, piece := range pieces {
		if terms[i].exact, err = decimal.Parse(piece); err != nil {
			return nil, err
		}
		if isNegative {
			terms[i].exact = terms[i].exact.Neg()
		}
	}
	return terms, nil
}

// repeatedTerms gives the sum of so many facts that all have the value in one row.
func repeatedTerms(values source.Numbers, row int, facts decimal.Decimal) ([]term, error) {
	count, _ := facts.Scaled(0)
	value, isExact := values.Exact(row)
	if !isExact {
		sum := big.NewFloat(values.Floats[row]).SetPrec(53 + 64)
		return floatTerms(sum.Mul(sum, new(big.Float).SetInt64(count)))
	}
	value = value.Trim(0)
	if sum, err := value.Mul(facts); err == nil {
		return []term{{exact: sum}}, nil
	}
	sum, _ := new(big.Rat).SetString(value.String())
	return exactTerms(sum.Mul(sum, big.NewRat(count, 1)).FloatString(value.Scale()))
}
